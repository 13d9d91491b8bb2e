#pragma once

#include "core/project/profiles/profile.h"

#include <functional>

/// The system's keychain. Main thread only: each call runs its event loop until the keychain has
/// answered, which may first ask the user to unlock it. There is no fallback to a file.
namespace weir::profiles::keychain {

Result<std::string> read(const Profile &profile);
Result<> write(const Profile &profile, const std::string &secret);
Result<> remove(const Profile &profile);

} // namespace weir::profiles::keychain

namespace weir::profiles {

/// Gives nothing if nobody can be asked, or if they decline.
using SecretPrompt = std::function<std::optional<std::string>(const Profile &)>;

/// Takes the secret from the environment, or else from the keychain, or else from the prompt.
/// A person's sign-in is resumed if the keychain has it, and never prompted for.
Result<bus::Endpoint> unlock(const Profile &profile, const SecretPrompt &prompt);
/// Takes its key or its sign-in out of the keychain.
void forgetSecret(const Profile &profile);

} // namespace weir::profiles
