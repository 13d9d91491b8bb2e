#pragma once

#include "core/bus/route.h"
#include "core/operations/deadletters/request.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// A connection for taking letters out of a queue. It has transactions if they are wanted and the
/// bus lets one start there. It locks nothing until it is given credit.
Result<std::unique_ptr<bus::Route>> openSource(const workspace::Workspace &workspace,
                                               const dialect::Address &queue,
                                               bool wantsTransactions, const std::stop_token &stop);

} // namespace weir::deadletters
