#include "core/bus/servicebus/personal_sign_in.h"

#include "core/bus/servicebus/redirect_listener.h"
#include "core/bus/servicebus/token_service.h"
#include "core/support/retry.h"
#include "core/support/text.h"

#include <QCryptographicHash>
#include <QRandomGenerator>

#include <array>

namespace weir::servicebus {
namespace {

/// The public client that Microsoft's SDKs sign people in with, unless they are given another.
constexpr const char *developerClient = "04b07795-8ddb-461a-bbee-02f9e1bf7b46";
constexpr std::chrono::minutes timeToSignIn(15);

/// The application that a person signs in to, and where.
struct PublicClient
{
    // AZURE_CLIENT_ID is not read: it names a server's identity, to which nobody can sign in.
    explicit PublicClient(const bus::Endpoint &endpoint)
        : authority(endpoint, givenOr(endpoint.tenant, "AZURE_TENANT_ID", "organizations")),
          id(endpoint.keyName.empty() ? developerClient : endpoint.keyName)
    {}

    Form with(Form form) const
    {
        form.emplace_back("client_id", id);
        form.emplace_back("scope", fmt::format("{} offline_access openid profile", busScope));
        return form;
    }

    Authority authority;
    std::string id;
};

std::string inBase64Url(const QByteArray &bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
        .toStdString();
}

std::string unguessableText()
{
    std::array<quint32, 8> words{};
    QRandomGenerator::system()->generate(words.begin(), words.end());
    return inBase64Url(QByteArray(reinterpret_cast<const char *>(words.data()), sizeof words));
}

Failure refusedSignIn(const TokenAnswer &answer)
{
    return fail(answer.refusalKind(), "Entra ID refused the sign-in (HTTP {}). {}", answer.status,
                answer.reason());
}

Result<bus::Login> loginFrom(const TokenAnswer &answer)
{
    if (answer.status != 200)
        return refusedSignIn(answer);
    if (answer["refresh_token"].empty())
        return fail(ErrorKind::Denied, "Entra ID gave no refresh token. The application needs the "
                                       "permission offline_access.");
    // The name is only shown, so the token's signature does not matter.
    const QByteArray claims =
        QByteArray::fromBase64(QByteArray::fromStdString(answer["id_token"]).split('.').value(1),
                               QByteArray::Base64UrlEncoding);
    return bus::Login{
        answer["refresh_token"],
        oneLine(TokenAnswer::of(200, claims.toStdString(), {})["preferred_username"], 200)};
}

Result<bus::Login> askInBrowser(const PublicClient &client, const bus::Invite &invite,
                                const std::stop_token &stop)
{
    const std::string state = unguessableText();
    const std::string verifier = unguessableText();
    const std::string challenge = inBase64Url(
        QCryptographicHash::hash(QByteArray::fromStdString(verifier), QCryptographicHash::Sha256));
    RedirectListener listener(state);
    WEIR_ASSIGN(const std::string redirect, listener.listen());
    invite({client.authority.url("authorize").toEncoded().toStdString() + '?'
            + encodedForm(client.with({{"response_type", "code"},
                                       {"response_mode", "query"},
                                       {"redirect_uri", redirect},
                                       {"state", state},
                                       {"code_challenge", challenge},
                                       {"code_challenge_method", "S256"},
                                       {"prompt", "select_account"}}))});
    WEIR_ASSIGN(const std::string code, listener.awaitCode(timeToSignIn, stop));
    const Form form = client.with({{"grant_type", "authorization_code"},
                                   {"code", code},
                                   {"redirect_uri", redirect},
                                   {"code_verifier", verifier}});
    return client.authority.post("token", form, stop).and_then(loginFrom);
}

/// By the clock that a test can move.
Result<> pauseBetweenPolls(std::chrono::seconds interval, const std::stop_token &stop)
{
    const auto due = SteadyClock::now() + interval;
    while (SteadyClock::now() < due && !stop.stop_requested())
        sleepFor(Milliseconds(50), stop);
    return unlessStopped(stop);
}

Result<bus::Login> askWithDeviceCode(const PublicClient &client, const bus::Invite &invite,
                                     const std::stop_token &stop)
{
    using std::chrono::seconds;
    WEIR_ASSIGN(const TokenAnswer offer,
                client.authority.post("devicecode", client.with({}), stop));
    if (offer.status != 200)
        return refusedSignIn(offer);
    if (offer["user_code"].empty() || !matches(offer["verification_uri"], R"(https?://\S+)"))
        return fail(ErrorKind::Denied, "Entra ID gave no device code.");
    const auto secondsIn = [&offer](const char *name, seconds usual) {
        return offer.number(name) > 0 ? std::min(seconds(offer.number(name)), seconds(3600))
                                      : usual;
    };
    const auto deadline = SteadyClock::now() + secondsIn("expires_in", timeToSignIn);
    seconds interval = secondsIn("interval", seconds(5));
    invite({oneLine(offer["verification_uri"], 500), oneLine(offer["user_code"], 50)});

    const Form form{{"grant_type", "urn:ietf:params:oauth:grant-type:device_code"},
                    {"client_id", client.id},
                    {"device_code", offer["device_code"]}};
    while (SteadyClock::now() < deadline) {
        WEIR_TRY(pauseBetweenPolls(interval, stop));
        const Result<TokenAnswer> answer = client.authority.post("token", form, stop);
        if (!answer && !mayPass(answer.error()))
            return Failure(answer.error());
        const std::string error = answer ? (*answer)["error"] : std::string();
        if (error == "expired_token")
            break;
        if (error == "authorization_declined" || error == "access_denied")
            return fail(ErrorKind::Denied, "The sign-in was declined. {}", answer->reason());
        // An outage must not waste a code that somebody is typing in.
        if (!answer || error == "slow_down" || answer->refusalKind() == ErrorKind::Transient)
            interval += seconds(5);
        else if (error != "authorization_pending")
            return loginFrom(*answer);
    }
    return fail(ErrorKind::Denied, "The code expired before anybody signed in with it.");
}

} // namespace

Result<bus::Login> askPerson(const bus::Endpoint &endpoint, const bus::Invite &invite,
                             const std::stop_token &stop)
{
    const PublicClient client(endpoint);
    return endpoint.signIn == bus::Endpoint::SignIn::DeviceCode
               ? askWithDeviceCode(client, invite, stop)
               : askInBrowser(client, invite, stop);
}

Result<EntraToken> renewForPerson(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    bus::Account &account = bus::Account::of(endpoint);
    const std::string used = account.state().login.refreshToken;
    if (used.empty())
        return bus::notSignedIn(endpoint);
    const PublicClient client(endpoint);
    const Form form = client.with({{"grant_type", "refresh_token"}, {"refresh_token", used}});
    const Timestamp asked = now();
    WEIR_ASSIGN(const TokenAnswer answer, client.authority.post("token", form, stop));
    if (matches(answer["error"], "invalid_grant|(interaction|consent|login)_required")) {
        account.revoke(used, answer.reason());
        return bus::notSignedIn(endpoint);
    }
    if (answer.status != 200)
        return refusedSignIn(answer);
    account.rotate(used, answer["refresh_token"]);
    return tokenFrom(answer["access_token"],
                     asked + std::chrono::seconds(answer.number("expires_in")), "Entra ID");
}

} // namespace weir::servicebus
