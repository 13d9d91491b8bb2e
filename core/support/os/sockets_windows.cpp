#include "core/support/os/sockets.h"

#include <winsock2.h>

namespace weir::os {

bool resetDropsInput()
{
    return true;
}

bool isReadable(qintptr socket)
{
    char next = 0;
    const int size = recv(SOCKET(socket), &next, 1, MSG_PEEK);
    return size >= 0 || WSAGetLastError() != WSAEWOULDBLOCK;
}

} // namespace weir::os
