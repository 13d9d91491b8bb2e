#include "core/bus/sandbox/access.h"

#include "core/bus/dialect/names.h"
#include "core/support/text.h"

#include <QByteArrayList>
#include <proton/sasl.h>
#include <proton/sasl_plugin.h>

#include <algorithm>

namespace weir::sandbox {
namespace {

void authenticate(pn_transport_t *transport, const char *mechanism, const pn_bytes_t *response)
{
    const std::string_view name = mechanism;
    bool succeeded = name == "ANONYMOUS" || name == "MSSBCBS"; // These sign in later, with a token.
    if (name == "PLAIN") {
        const QByteArrayList parts =
            QByteArray(response->start, qsizetype(response->size)).split('\0');
        auto *access = static_cast<Access *>(pnx_sasl_get_context(transport));
        succeeded =
            parts.size() == 3 && access->signIn(parts[1].toStdString(), parts[2].toStdString());
    }
    if (succeeded)
        pnx_sasl_set_succeeded(transport, "anonymous", nullptr);
    else
        pnx_sasl_set_failed(transport);
    pnx_sasl_set_desired_state(transport, SASL_POSTED_OUTCOME);
}

// Proton's own server knows neither MSSBCBS, the only mechanism of the .NET SDK, nor our key.
constexpr pnx_sasl_implementation serviceBusSasl{
    .free = [](pn_transport_t *) {},
    .list_mechanisms = [](pn_transport_t *) { return "MSSBCBS ANONYMOUS PLAIN"; },
    .init_server =
        [](pn_transport_t *transport) {
            pnx_sasl_set_desired_state(transport, SASL_POSTED_MECHANISMS);
            return true;
        },
    .init_client = [](pn_transport_t *) { return false; },
    .prepare_write = [](pn_transport_t *) {},
    .process_init = authenticate,
    .process_response = [](pn_transport_t *, const pn_bytes_t *) {},
    .process_mechanisms = [](pn_transport_t *, const char *) { return false; },
    .process_challenge = [](pn_transport_t *, const pn_bytes_t *) {},
    .process_outcome = [](pn_transport_t *, const pn_bytes_t *) {},
    .can_encrypt = [](pn_transport_t *) { return false; },
};

} // namespace

void Access::guard(pn_transport_t *transport)
{
    pn_sasl_set_allow_insecure_mechs(pn_sasl(transport), true);
    pnx_sasl_set_implementation(transport, &serviceBusSasl, this);
}

bool Access::signIn(std::string_view user, std::string_view password)
{
    if (user != m_identity.keyName || !servicebus::sameSecret(password, m_identity.key))
        return false;
    m_grants[""] = {"", Timestamp::max()};
    return true;
}

Ruling<> Access::putToken(std::string_view token)
{
    const auto verify =
        token.starts_with("ey") ? servicebus::verifyJwt : servicebus::verifySasToken;
    WEIR_ASSIGN(const servicebus::Grant grant,
                orRefuse(verify(token, m_identity, now()), dialect::condition::unauthorized));
    m_grants[grant.path] = grant;
    return {};
}

Ruling<> Access::check(std::string_view address, std::optional<servicebus::Right> right) const
{
    const auto covers = [&](const auto &entry) { return entry.second.covers(address, now()); };
    if (std::ranges::none_of(m_grants, covers))
        return refuse(dialect::condition::unauthorized, "There is no valid token for '{}'.",
                      oneLine(address, dialect::limit::pathLength));
    const auto allows = [&](const auto &entry) {
        return covers(entry) && entry.second.allows(*right);
    };
    if (right && std::ranges::none_of(m_grants, allows))
        return refuse(dialect::condition::unauthorized, "This needs the {} right on '{}'.",
                      nameOf(*right), oneLine(address, dialect::limit::pathLength));
    return {};
}

bus::Endpoint endpointWith(std::string_view right, const bus::Endpoint &endpoint)
{
    using enum servicebus::Right;
    return limitedTo(right == "Listen" ? Listen : right == "Send" ? Send : Manage, endpoint);
}

} // namespace weir::sandbox
