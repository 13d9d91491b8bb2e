#pragma once

#include "core/support/threads/event_loop.h"

namespace weir::handlers {

/// How a handler waits for Qt's sockets and processes.
using weir::runUnlessStopped;

} // namespace weir::handlers
