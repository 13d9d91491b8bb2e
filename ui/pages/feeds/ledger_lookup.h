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

} // namespace weir::ui
