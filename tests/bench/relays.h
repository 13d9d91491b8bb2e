#pragma once

#include "core/project/workspace/workspace.h"

// What Weir is measured against. Each works on `count` messages through Weir's own client, and
// gives its seconds: for a relay from first receipt to last settlement, and otherwise in all.
namespace weir::testing {

/// Not the stage's own, since it would notice the gaps and let every key through.
constexpr const char *relayInput = "relay-in";
/// `stageProject`, with that queue.
std::string stageAndRelayProject(std::string_view stageSettings = {});

/// It counts what its peeks give, and parses nothing. On a bus without a peek it holds every
/// message, and then closes the connection.
double lookBarely(const workspace::Workspace &workspace, const std::string &address,
                  std::int64_t count, std::size_t pagesAtOnce);

/// As fast as the bus gives credit.
double sendBarely(const workspace::Workspace &workspace, const std::string &entity,
                  std::int64_t count,
                  const std::function<const Message &(std::int64_t)> &messageAt);

/// No store and no comparison. It has as much under way as a dedupe stage, and uses transactions
/// where the bus has them.
double relayBarely(const workspace::Workspace &workspace, const std::string &from,
                   const std::string &to, std::int64_t count);

/// From `relayInput` to "out", one message at a time: a look-up in the SQLite file, a commit for
/// each change, a send, a complete.
double relayAsUsual(const workspace::Workspace &workspace, std::int64_t count,
                    const std::string &statePath);

/// As if `relayAsUsual` had seen these.
void rememberAsUsual(const std::vector<Message> &messages, const std::string &statePath);

} // namespace weir::testing
