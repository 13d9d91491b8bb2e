#pragma once

#include "core/bus/endpoint.h"
#include "core/support/result.h"
#include "core/support/time.h"
#include <optional>

namespace weir::servicebus {

/// A sandbox's key name starts with this and ends in the sandbox's own id.
constexpr std::string_view sandboxKeyPrefix = "weir-sandbox-";

/// The endpoint's ready-made token, or one signed with its key.
std::string sasToken(const bus::Endpoint &endpoint, std::string_view audience, Timestamp expiry);

/// Of a ready-made token.
std::optional<Timestamp> expiryOfSasToken(std::string_view token);

/// Manage includes the other two.
enum class Right { Manage, Listen, Send };
/// "Manage"
std::string nameOf(Right right);
/// A sandbox has a key for each right, derived from its main one.
bus::Endpoint limitedTo(Right right, bus::Endpoint sandbox);

/// The right to use a path and all below it.
struct Grant
{
    std::string path;
    Timestamp expiry;
    Right right = Right::Manage;

    bool allows(Right wanted) const { return right == Right::Manage || right == wanted; }
    bool covers(std::string_view address, Timestamp time) const;
};

/// Checks the signature and the expiry. The host in the token is not compared.
Result<Grant> verifySasToken(std::string_view token, const bus::Endpoint &endpoint, Timestamp time);

/// A sandbox stands in for Entra ID too: it takes a JWT that is signed with its key (HS256).
Result<Grant> verifyJwt(std::string_view token, const bus::Endpoint &endpoint, Timestamp time);

/// Compares in a time that says nothing about where two secrets differ.
bool sameSecret(std::string_view a, std::string_view b);

} // namespace weir::servicebus
