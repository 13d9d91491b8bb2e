#include "core/project/profiles/sign_in.h"

#include "core/bus/account.h"
#include "core/project/profiles/keychain.h"

#include <map>

namespace weir::profiles {
namespace {

struct KeptSignIn
{
    Profile profile;
    std::string refreshToken;             ///< As this process last saw it in the keychain.
    std::optional<std::string> failedFor; ///< The newer one that could not be saved.
};

std::map<bus::Account *, KeptSignIn> &keptSignIns()
{
    static std::map<bus::Account *, KeptSignIn> all;
    return all;
}

bus::Account &accountOf(const Profile &profile)
{
    return bus::Account::of(profile.endpoint({}).value_or(bus::Endpoint()));
}

Result<> keepRenewed(bus::Account &account, const KeptSignIn &kept)
{
    // After a failure it tries again at the next rotation, and not at every call.
    keptSignIns()[&account].failedFor = account.state().login.refreshToken;
    const Result<std::string> current = keychain::read(kept.profile);
    if (!current && current.error().kind != ErrorKind::NotFound)
        return Failure(current.error());
    // Another process has signed out or saved a token of its own, and that stands.
    const bool isOurs = current && *current == kept.refreshToken;
    if (isOurs && account.isSignedIn())
        return keepSignIn(kept.profile);
    keptSignIns().erase(&account);
    return isOurs ? keychain::remove(kept.profile) : Result<>();
}

} // namespace

void resumeSignIn(const Profile &profile)
{
    bus::Account &account = accountOf(profile);
    if (account.isSignedIn())
        return;
    const std::string refreshToken = keychain::read(profile).value_or("");
    if (refreshToken.empty() || account.isSignedIn())
        return;
    account.adopt({refreshToken});
    keptSignIns()[&account] = {profile, refreshToken};
}

Result<> keepSignIn(const Profile &profile)
{
    bus::Account &account = accountOf(profile);
    const std::string refreshToken = account.state().login.refreshToken;
    if (refreshToken.empty())
        return {};
    WEIR_TRY(keychain::write(profile, refreshToken));
    keptSignIns()[&account] = {profile, refreshToken};
    return {};
}

Result<> signOut(const Profile &profile)
{
    bus::Account &account = accountOf(profile);
    account.signOut();
    keptSignIns().erase(&account);
    // Not every keychain says whether there was anything to remove.
    WEIR_TRY(keychain::read(profile));
    return keychain::remove(profile);
}

Result<> keepRenewedSignIns()
{
    const auto all = keptSignIns(); // The event loop runs meanwhile, and may change them.
    for (const auto &[account, kept] : all) {
        if (const std::string token = account->state().login.refreshToken;
            token == kept.refreshToken || token == kept.failedFor)
            continue;
        if (const Result<> outcome = keepRenewed(*account, kept); !outcome)
            return fail(ErrorKind::Storage,
                        "The renewed sign-in of '{}' was not saved, so you may have to sign in "
                        "again next time. {}",
                        kept.profile.name, outcome.error().message);
    }
    return {};
}

} // namespace weir::profiles
