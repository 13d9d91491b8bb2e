#include "core/support/os/sockets.h"

namespace weir::os {

bool resetDropsInput()
{
    return false;
}

bool isReadable(qintptr)
{
    return false;
}

} // namespace weir::os
