#pragma once

#include "core/bus/capabilities.h"
#include "core/support/result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir::dialect {

/// A sandbox's key name starts with this and ends in the sandbox's own id.
constexpr std::string_view sandboxKeyPrefix = "weir-sandbox-";

/// What a connection string or an AMQP URL says. `key`, `signature` and `proxy` hold secrets.
struct Endpoint
{
    enum class SignIn { Key, AzureCli, ServicePrincipal };

    std::string host;
    std::uint16_t port = 0; ///< 0 means the protocol's usual one.
    bool useTls = true;
    std::string keyName;   ///< Or a user name, or a service principal's client id.
    std::string key;       ///< Or a password, or a client secret.
    std::string signature; ///< A finished token, in place of a key.
    std::string entityPath;

    /// Empty for a URL, until the broker has said what it is.
    std::optional<BusKind> kind = BusKind::ServiceBus;
    std::string virtualHost;
    SignIn signIn = SignIn::Key;
    std::string tenant;
    bool usesWebSockets = false;
    std::string caFile;      ///< Certificates to trust besides the system's.
    std::string proxy;       ///< A URL; empty leaves the choice to the system.
    bool isReadOnly = false; ///< Every client of this endpoint then refuses to change the bus.

    /// Errors never repeat any part of the text.
    static Result<Endpoint> parse(std::string_view connectionString);
    std::string connectionString() const;

    /// "host" or "host:port"
    std::string authority() const;
    bool isServiceBus() const { return kind == BusKind::ServiceBus; }
    bool isSandbox() const { return isServiceBus() && keyName.starts_with(sandboxKeyPrefix); }
    /// Names the bus whichever key reaches it, and a sandbox whichever port it has today.
    std::string identity() const;

    std::uint16_t amqpPort() const;
    /// Of the Atom API, without a slash at its end.
    std::string webUrl() const;

    /// The key, password or token; empty if the sign-in needs none.
    std::string &secret() { return signature.empty() ? key : signature; }
    /// Fails if it is read-only.
    Result<> checkWritable() const;
};

/// Fails unless it is empty or the URL of an HTTP proxy.
Result<> checkProxy(const std::string &url);

} // namespace weir::dialect
