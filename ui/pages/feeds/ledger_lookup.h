#pragma once

#include "core/engine/dedupe/keys/ledger_access.h"
#include "ui/live/key_lookup.h"

namespace weir::ui {

/// A reader serves one thread, and abandoned work runs on, so each task opens its own.
inline Result<std::shared_ptr<ledger::Reader>> openLedger(const KeyLookup &way,
                                                          const std::stop_token &stop)
{
    return keys::reachLedger(*way.workspace, way.crew, way.stage, stop);
}

/// All that the page shows of one process, but for its changes.
struct LedgerReading
{
    std::string stage;
    std::vector<std::string> processes; ///< Also those that only have a watched folder so far.
    std::string process;                ///< The one asked for, if it is there, or else the first.
    std::vector<ledger::Arrival> arrivals;
    std::optional<ledger::Arrival> held;
    std::vector<ledger::Entry> heldKeys;
    std::string origin;
};

/// Of the first stage that has the process, or else of the first. There must be one.
Result<LedgerReading> readLedger(const std::vector<KeyLookup> &ways, const std::string &process,
                                 const std::stop_token &stop);

} // namespace weir::ui
