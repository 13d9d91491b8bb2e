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

/// In the way that the endpoint names. It blocks, but never prompts.
Result<EntraToken> signInToEntra(const bus::Endpoint &endpoint, const std::stop_token &stop);

} // namespace weir::servicebus
