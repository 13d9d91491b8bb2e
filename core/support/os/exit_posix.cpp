#include "core/support/os/exit.h"

#include <cstdlib>

namespace weir::os {

void exit(int status)
{
    std::exit(status);
}

} // namespace weir::os
