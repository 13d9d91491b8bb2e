#pragma once

#include "core/bus/sandbox/access.h"

namespace weir::sandbox {

/// An encoded reply, and the link that the client wants it on.
struct Reply
{
    std::string address;
    std::string bytes;
    bool isToPeek = false;
};

Ruling<Reply> answerTokenRequest(std::string_view request, Access &access);
Ruling<Reply> answerManagementRequest(std::string_view request, Broker &broker, Place place,
                                      const Access &access);

} // namespace weir::sandbox
