#pragma once

namespace weir::os {

/// In place of a return from `main`. Static objects are destroyed, and streams flushed.
[[noreturn]] void exit(int status);

} // namespace weir::os
