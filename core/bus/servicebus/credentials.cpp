#include "core/bus/servicebus/credentials.h"

#include "core/bus/account.h"
#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/entra.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

#include <map>

namespace weir::servicebus {
namespace {

struct Cached
{
    EntraToken token;
    Timestamp renewAt;
    int generation = 0; ///< Of the account that the token is from.
};

Result<Credential> renewIfDue(Cached &cached, const bus::Endpoint &endpoint,
                              const std::stop_token &stop)
{
    const int generation =
        endpoint.isPersonal() ? bus::Account::of(endpoint).state().generation : 0;
    if (generation != cached.generation)
        cached = {.generation = generation};
    if (now() >= cached.renewAt) {
        Result<EntraToken> fresh;
        { // On a thread of its own, since the caller may be in the middle of its event loop.
            const Worker signIn(
                "sign-in", [&](const std::stop_token &) { fresh = signInToEntra(endpoint, stop); });
        }
        if (!fresh && now() >= cached.token.expiry)
            return Failure(fresh.error());
        cached.token = fresh.value_or(cached.token);
        cached.renewAt = now() + (cached.token.expiry - now()) / (fresh ? 2 : 8);
    }
    return Credential{dialect::entraTokenType, cached.token.text, cached.renewAt};
}

} // namespace

std::string Credential::forHttp() const
{
    return type == std::string_view(dialect::entraTokenType) ? "Bearer " + token : token;
}

Result<Credential> credentialFor(const bus::Endpoint &endpoint, const std::string &audience,
                                 Milliseconds lifetime, const std::stop_token &stop)
{
    if (endpoint.signIn != bus::Endpoint::SignIn::Key) {
        static Guarded<std::map<std::string, Cached>> cache;
        return cache.update([&](auto &tokens) {
            return renewIfDue(tokens[endpoint.profileName + ';' + endpoint.connectionString()],
                              endpoint, stop);
        });
    }
    if (const auto expiry = expiryOfSasToken(endpoint.signature); expiry && *expiry <= now())
        return fail(ErrorKind::Denied,
                    "The token expired at {}. A ready-made token cannot be renewed; get a new one.",
                    isoText(*expiry));
    return Credential{dialect::sasTokenType, sasToken(endpoint, audience, now() + lifetime),
                      now() + lifetime / 2};
}

} // namespace weir::servicebus
