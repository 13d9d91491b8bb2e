#pragma once

#include "core/bus/endpoint.h"
#include "core/support/time.h"

#include <stop_token>

namespace weir::servicebus {

struct EntraToken
{
    std::string text;
    Timestamp expiry;
};

/// Through the Azure CLI's login or as a service principal, as the endpoint says. It blocks.
Result<EntraToken> signInToEntra(const bus::Endpoint &endpoint, const std::stop_token &stop);

} // namespace weir::servicebus
