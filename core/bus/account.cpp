#include "core/bus/account.h"

#include "core/bus/transport.h"
#include "core/support/text.h"
#include "core/support/time.h"

#include <QScopeGuard>

#include <map>

namespace weir::bus {

Account &Account::of(const Endpoint &endpoint)
{
    static Guarded<std::map<std::string, Account>> accounts;
    const std::string name = caseFolded(
        joined({endpoint.profileName, endpoint.host, endpoint.tenant, endpoint.keyName}, ";"));
    return *accounts.update([&name](auto &all) { return &all[name]; });
}

Result<> Account::signIn(const Endpoint &endpoint, const Invite &invite,
                         const std::stop_token &stop)
{
    const int before = state().generation;
    while (m_isPrompting.update([](bool &isTaken) { return std::exchange(isTaken, true); })) {
        m_isPrompting.waitUntil([](bool isTaken) { return !isTaken; }, stop);
        WEIR_TRY(unlessStopped(stop));
    }
    const auto release = qScopeGuard([this] { m_isPrompting.set(false); });
    if (state().generation != before && isSignedIn())
        return {};
    WEIR_ASSIGN(Login login, endpoint.transport->signInPerson(endpoint, invite, stop));
    adopt(std::move(login));
    return {};
}

void Account::adopt(Login login)
{
    m_state.update([&login](State &own) { own = {std::move(login), own.generation + 1}; });
}

void Account::rotate(const std::string &used, const std::string &next)
{
    m_state.update([&](State &own) {
        if (own.login.refreshToken == used && !next.empty())
            own.login.refreshToken = next;
    });
}

void Account::revoke(const std::string &used, const std::string &refusal)
{
    m_state.update([&](State &own) {
        if (own.login.refreshToken == used)
            own = {{}, own.generation, refusal};
    });
}

Failure notSignedIn(const Endpoint &endpoint)
{
    const std::string refusal = Account::of(endpoint).state().refusal;
    return fail(ErrorKind::Denied, "{} {}{}{}",
                refusal.empty() ? fmt::format("You are not signed in to {}.", endpoint.host)
                                : fmt::format("Your sign-in to {} has ended.", endpoint.host),
                endpoint.transport->signInAdvice(endpoint),
                refusal.empty() ? "" : " Entra ID said: ", refusal);
}

} // namespace weir::bus
