#pragma once

#include "core/support/http/way.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

class QString;

namespace weir::bus {

class Transport;

/// What a connection string or an AMQP URL says. `key`, `signature` and `proxy` hold secrets.
struct Endpoint
{
    enum class SignIn {
        Key,
        AzureCli,
        ServicePrincipal,
        Browser,
        DeviceCode,
        ManagedIdentity,
        WorkloadIdentity
    };

    std::string host;
    std::uint16_t port = 0; ///< 0 means the protocol's usual one.
    bool useTls = true;
    std::string keyName;   ///< Or a user name, or a client id in Entra ID.
    std::string key;       ///< Or a password, or a client secret.
    std::string signature; ///< A finished token, in place of a key.
    std::string entityPath;

    const Transport *transport = nullptr;
    std::string virtualHost;
    SignIn signIn = SignIn::Key;
    std::string tenant;
    bool usesWebSockets = false;
    std::string caFile;        ///< Certificates to trust besides the system's.
    std::string proxy;         ///< A URL; empty leaves the choice to the system.
    bool isReadOnly = false;   ///< Every client of this endpoint then refuses to change the bus.
    std::string managementUrl; ///< Of a broker's HTTP API, with no slash at its end.
    std::string profileName;   ///< Each profile has a sign-in of its own.

    // Errors never repeat any part of the text.
    static Result<Endpoint> parse(std::string_view connectionString);
    /// Of amqp:// or amqps://. It has a transport only if the URL names a dialect.
    static Result<Endpoint> fromUrl(const QString &text);
    std::string connectionString() const;

    /// "host" or "host:port"
    std::string authority() const;
    bool isSandbox() const;
    /// Whether a person signs in, and so it has an `Account`.
    bool isPersonal() const { return signIn == SignIn::Browser || signIn == SignIn::DeviceCode; }
    /// Names the bus whichever key reaches it, and a sandbox whichever port it has today.
    std::string identity() const;

    std::uint16_t amqpPort() const;
    /// Clear text is for brokers close by, so it passes the system's proxy by.
    http::Way way() const { return {caFile, proxy, useTls}; }
    /// The key, password or token; empty if the sign-in needs none.
    std::string &secret() { return signature.empty() ? key : signature; }
    /// Fails if it is read-only.
    Result<> checkWritable() const;
};

constexpr std::uint16_t plainPort = 5672;
constexpr std::uint16_t tlsPort = 5671;

} // namespace weir::bus
