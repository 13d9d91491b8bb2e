#pragma once

#include "core/engine/metrics/alerts.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::monitoring {

/// Posts the alert to the project's webhook, as JSON. It blocks, and tries again for a minute
/// unless it is stopped. An error never repeats the address, which may be a secret.
Result<> post(const workspace::Workspace &workspace, const metrics::Alert &alert,
              const std::stop_token &stop);

} // namespace weir::monitoring
