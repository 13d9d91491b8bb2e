#pragma once

#include "core/bus/account.h"
#include "core/bus/servicebus/entra.h"

namespace weir::servicebus {

/// Through the browser or with a device code, as the endpoint says. It blocks for minutes.
Result<bus::Login> askPerson(const bus::Endpoint &endpoint, const bus::Invite &invite,
                             const std::stop_token &stop);

/// With the refresh token of the endpoint's account, and never with a prompt. It blocks.
Result<EntraToken> renewForPerson(const bus::Endpoint &endpoint, const std::stop_token &stop);

} // namespace weir::servicebus
