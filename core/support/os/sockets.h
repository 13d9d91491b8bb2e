#pragma once

#include <QtGlobal>

namespace weir::os {

/// Whether a reset takes with it the bytes that came before, and have not been read.
bool resetDropsInput();
/// Whether a read would return at once, with bytes or with the end. Only where `resetDropsInput`.
bool isReadable(qintptr socket);

} // namespace weir::os
