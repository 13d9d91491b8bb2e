#pragma once

#include "core/support/result.h"

class QNetworkProxy;
class QSslConfiguration;

namespace weir::http {

// The conditions of failures on the way that no retry can mend.
constexpr const char *tlsFailed = "weir:tls";
constexpr const char *proxyRefused = "weir:proxy";

/// How a server is reached, below HTTP or AMQP.
struct Way
{
    std::string caFile;            ///< Certificates to trust besides the system's.
    std::string proxy;             ///< A URL, which may hold a secret.
    bool takesSystemProxy = false; ///< If it has none of its own.

    /// It always verifies the peer. Fails if the CA file has no certificate.
    Result<QSslConfiguration> tls() const;
    QNetworkProxy networkProxy() const;
};

/// Fails unless it is empty or the URL of an HTTP proxy.
Result<> checkProxy(const std::string &url);

// Each says what to do next.
Error tlsFailure(std::string cause);
Error proxyRefusal();

} // namespace weir::http
