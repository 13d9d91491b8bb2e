#pragma once

#include "core/project/workspace/workspace.h"

// What Weir is measured against. Each moves `count` messages from `relayInput` to the queue
// "out" through Weir's own client, and gives the seconds from first receipt to last settlement.
namespace weir::testing {

/// Not the stage's own, since it would notice the gaps and let every key through.
constexpr const char *relayInput = "relay-in";

/// No store and no comparison. It has as much under way as a dedupe stage, and uses transactions
/// where the bus has them.
double relayBarely(const workspace::Workspace &workspace, std::int64_t count);

/// One message at a time: a look-up in the SQLite file, a commit for each change, a send, a
/// complete.
double relayAsUsual(const workspace::Workspace &workspace, std::int64_t count,
                    const std::string &statePath);

/// As if `relayAsUsual` had seen these.
void rememberAsUsual(const std::vector<Message> &messages, const std::string &statePath);

} // namespace weir::testing
