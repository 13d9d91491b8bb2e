#pragma once

#include "app/weirctl/command.h"
#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/browse/cache.h"

// What the dlq commands share.
namespace weir::app {

dialect::Address queueOf(const DeadLetterArguments &arguments);
/// It refuses what the bus cannot select by.
Result<deadletters::Query> queryOf(const Invocation &invocation,
                                   const DeadLetterArguments &arguments);
/// Scans the queue into its cache, and gives what the arguments select.
Result<deadletters::Listing> scanAndList(const Invocation &invocation,
                                         const DeadLetterArguments &arguments);
/// Says so on standard error if a job was killed before its end.
void mentionInterruptedJobs(const Invocation &invocation);

} // namespace weir::app
