#pragma once

#include "core/project/profiles/profile.h"

/// Keeps the sign-ins of people (`bus::Account`) in the keychain, and so is for the main thread.
/// All of it is for profiles that are `isPersonal`.
namespace weir::profiles {

/// Gives the process the keychain's sign-in, if that has one and the process has none.
void resumeSignIn(const Profile &profile);
/// Saves the process's sign-in. If that fails, the sign-in lasts as long as the process.
Result<> keepSignIn(const Profile &profile);
/// Ends it in this process and in the keychain. Fails with NotFound if the keychain had none.
Result<> signOut(const Profile &profile);

/// Saves the refresh tokens that renewals have replaced, and removes those that were revoked.
/// It costs nothing while there are none. It fails only once for each sign-in.
Result<> keepRenewedSignIns();

} // namespace weir::profiles
