#pragma once

#include "core/bus/endpoint.h"
#include "core/support/threads/guarded.h"

#include <functional>

namespace weir::bus {

/// Where a person must go to sign in.
struct Invitation
{
    std::string url;
    std::string code; ///< To type in there. Without one, the page is for this machine's browser.
};
/// Called on the thread that signs in.
using Invite = std::function<void(const Invitation &)>;

struct Login
{
    std::string refreshToken; ///< A secret. Empty while nobody is signed in.
    std::string user;         ///< For people; empty if it is not known.
};

/// A person's sign-in, which all connections of the process share. They renew it silently, and
/// never prompt: only `signIn` does. Any thread may call it, and only `signIn` waits.
class Account
{
public:
    struct State
    {
        Login login;
        int generation = 0;  ///< Counts sign-ins and sign-outs, but no renewals.
        std::string refusal; ///< Why the issuer ended the sign-in, if it did.
    };

    /// There is one for each profile, bus, tenant and application, until the process ends.
    static Account &of(const Endpoint &endpoint);

    State state() const { return m_state.copy(); }
    bool isSignedIn() const { return !state().login.refreshToken.empty(); }

    /// Blocks until the person has signed in. A call during another waits, and shares its success.
    Result<> signIn(const Endpoint &endpoint, const Invite &invite, const std::stop_token &stop);
    void adopt(Login login);
    void signOut() { adopt({}); }

    // What came of using a refresh token. They do nothing if it has been replaced meanwhile.
    void rotate(const std::string &used, const std::string &next);
    void revoke(const std::string &used, const std::string &refusal);

private:
    Guarded<State> m_state;
    Guarded<bool> m_isPrompting;
};

/// Says that nobody is signed in, why, and how to sign in.
Failure notSignedIn(const Endpoint &endpoint);

} // namespace weir::bus
