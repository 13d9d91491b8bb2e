#pragma once

#include "core/base/result.h"

#include <cstdint>
#include <string_view>

namespace weir::dialect {

/// A sandbox's key name starts with this and ends in the sandbox's own id.
constexpr std::string_view sandboxKeyPrefix = "weir-sandbox-";

/// What a connection string says. `key` and `signature` are secrets.
struct Endpoint
{
    std::string host;
    std::uint16_t port = 0; ///< 0 means the protocol's usual one.
    bool useTls = true;
    std::string keyName;
    std::string key;
    std::string signature; ///< A finished token, in place of a key.
    std::string entityPath;

    /// Errors never repeat any part of the text.
    static Result<Endpoint> parse(std::string_view connectionString);
    std::string connectionString() const;

    /// "host" or "host:port"
    std::string authority() const;
    bool isSandbox() const { return keyName.starts_with(sandboxKeyPrefix); }
    /// Names the bus whichever key reaches it, and a sandbox whichever port it has today.
    std::string identity() const;
};

} // namespace weir::dialect
