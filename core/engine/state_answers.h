#pragma once

#include "core/support/json/node.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::engine {

/// An engine's answer to a desk's question about its keys, its ledger or its read model. The
/// arguments are untrusted. It fails on a verb that it does not know.
Result<json::Node> answerAboutState(const workspace::Workspace &workspace, const std::string &verb,
                                    const json::Node &arguments, const std::stop_token &stop);

} // namespace weir::engine
