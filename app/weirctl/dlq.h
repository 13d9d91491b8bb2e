#pragma once

#include "app/weirctl/command.h"
#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/history/team_view.h"

// What the dlq commands share.
namespace weir::app {

dialect::Address queueOf(const DeadLetterArguments &arguments);
/// It refuses what the bus cannot select by.
Result<deadletters::Query> queryOf(const Invocation &invocation,
                                   const DeadLetterArguments &arguments);
/// Scans the queue into its cache, and gives what the arguments select.
Result<deadletters::Listing> scanAndList(const Invocation &invocation,
                                         const DeadLetterArguments &arguments);
/// Warns if it should have been able to read them, and could not.
deadletters::TeamView readCauseNotes(const Invocation &invocation);
/// Null without a note.
json::Node noteJson(const deadletters::CauseNote *note);
/// Says so on standard error if a job was killed before its end.
void mentionInterruptedJobs(const Invocation &invocation);

} // namespace weir::app
