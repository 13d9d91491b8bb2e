#pragma once

#include "core/base/result.h"
#include "core/base/time.h"
#include "core/dialect/endpoint.h"

namespace weir::dialect {

/// The endpoint's ready-made token, or one signed with its key.
std::string sasToken(const Endpoint &endpoint, std::string_view audience, Timestamp expiry);

/// The right to use a path and all below it.
struct Grant
{
    std::string path;
    Timestamp expiry;

    bool covers(std::string_view address, Timestamp time) const;
};

/// Checks the signature and the expiry. The host in the token is not compared.
Result<Grant> verifySasToken(std::string_view token, const Endpoint &endpoint, Timestamp time);

/// Compares in a time that says nothing about where two secrets differ.
bool sameSecret(std::string_view a, std::string_view b);

} // namespace weir::dialect
