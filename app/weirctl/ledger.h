#pragma once

#include "app/weirctl/command.h"
#include "core/engine/dedupe/ledger/ledger.h"

// The commands that read a stage's ledger, and what they share.
namespace weir::app {

struct LedgerArguments
{
    std::string process;
    std::string stage;
    bool local = false;
    std::string feed;
    std::string since;
    std::string search;
    std::string change;
    std::int64_t limit = INT64_MAX;
    std::string file;
    bool force = false;
    bool approves = false;
    bool refuses = false;
    bool yes = false;
    bool dryRun = false;
    std::string pointer;
};

Result<> feedsCommand(const Invocation &invocation, const LedgerArguments &arguments);
Result<> changesCommand(const Invocation &invocation, const LedgerArguments &arguments);
Result<> deletionsCommand(const Invocation &invocation, const LedgerArguments &arguments);
Result<> ignoreCommand(const Invocation &invocation, const LedgerArguments &arguments);

struct StageLedger
{
    project::DedupeSettings stage;
    std::shared_ptr<ledger::Reader> reader;
    std::vector<ledger::Arrival> arrivals; ///< Of the process, if one was named.
    std::vector<std::string> processes;    ///< Otherwise.
};

/// Those out of reach are noted and left out, unless the answer depends on them.
Result<std::vector<StageLedger>> openLedgers(const Invocation &invocation,
                                             const LedgerArguments &arguments);
/// The one that has the process. Fails if several have it; without any, `arrivals` is empty.
Result<StageLedger> ledgerOfProcess(const Invocation &invocation, const LedgerArguments &arguments);

json::Node arrivalJson(const ledger::Arrival &arrival, const std::string &stage);
/// Prints what a query finds, or writes it to the file of --export.
Result<> listEntries(const Invocation &invocation, const LedgerArguments &arguments,
                     const StageLedger &found, ledger::Query query);

} // namespace weir::app
