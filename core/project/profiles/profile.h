#pragma once

#include "core/bus/endpoint.h"

#include <vector>

namespace weir::profiles {

/// A bus under a name. It holds no secret.
struct Profile
{
    std::string name;
    std::string connection; ///< With `***` in the place of the secret.
    bool isReadOnly = false;
    bool isProduction = false;

    /// Leaves the endpoint's secret out.
    static Result<Profile> of(const std::string &name, bus::Endpoint endpoint);
    bool needsSecret() const;
    /// Whether a person signs in to it. The keychain then holds their refresh token.
    bool isPersonal() const;
    Result<bus::Endpoint> endpoint(const std::string &secret) const;

    /// The environment variable that may hold its secret.
    std::string variable() const;
    /// Its name in the keychain. It names the bus too, so that a secret is never sent to another.
    std::string keychainEntry() const;
};

/// Unlike any connection string.
bool isProfileName(std::string_view text);

/// The profiles of a data folder, in the order of their names.
Result<std::vector<Profile>> load(const std::string &dataFolder);
Result<Profile> find(const std::string &dataFolder, const std::string &name);
/// Takes the place of one with the same name.
Result<> save(const std::string &dataFolder, const Profile &profile);
Result<> remove(const std::string &dataFolder, const std::string &name);

} // namespace weir::profiles
