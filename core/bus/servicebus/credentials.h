#pragma once

#include "core/bus/endpoint.h"
#include "core/support/time.h"

#include <stop_token>

namespace weir::servicebus {

struct Credential
{
    const char *type = ""; ///< As `$cbs` calls it.
    std::string token;     ///< A secret.
    Timestamp renewAt;

    /// The value of an Authorization header.
    std::string forHttp() const;
};

/// Signs a token with the endpoint's key, or takes its ready-made one, or gets one from Entra ID.
/// The last may block for seconds, and its tokens are shared by the whole process.
Result<Credential> credentialFor(const bus::Endpoint &endpoint, const std::string &audience,
                                 Milliseconds lifetime, const std::stop_token &stop);

} // namespace weir::servicebus
