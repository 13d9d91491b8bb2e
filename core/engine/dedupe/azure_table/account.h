#pragma once

#include "core/support/result.h"

#include <QNetworkRequest>

namespace weir::tables {

/// What a storage account's connection string says. `key` and `signature` are secrets.
struct Account
{
    std::string url; ///< Of the table service, without a slash at its end.
    std::string name;
    std::string key;       ///< Decoded.
    std::string signature; ///< A shared access signature, in place of a key.

    /// Errors never repeat any part of the text.
    static Result<Account> parse(std::string_view connectionString);
    static Result<Account> fromEnvironment(const std::string &variable);

    /// Signed, and good for some minutes. `path` and `query` are percent-encoded already.
    QNetworkRequest request(const std::string &path, const std::string &query = {}) const;
};

} // namespace weir::tables
