#pragma once

#include "core/bus/transport.h"

namespace weir::plain {

const bus::Transport &transport();
/// For a URL, until the broker behind it has said what it is.
const bus::Transport &unrecognised();

} // namespace weir::plain
