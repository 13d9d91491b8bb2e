#include "core/support/os/exit.h"

#include <process.h>
#include <windows.h>

namespace weir::os {

// The usual way kills the other threads and then unloads the DLLs. GCC's runtime then waits for
// ever on a lock, if a thread was just ending.
void exit(int status)
{
    _cexit();
    for (;;)
        TerminateProcess(GetCurrentProcess(), UINT(status));
}

} // namespace weir::os
