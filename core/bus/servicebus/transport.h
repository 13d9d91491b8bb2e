#pragma once

#include "core/bus/transport.h"

namespace weir::servicebus {

const bus::Transport &transport();

} // namespace weir::servicebus
