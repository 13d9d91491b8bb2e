#include "tests/support/fake_entra.h"

#include "core/support/http/client.h"
#include "core/support/json/node.h"
#include "core/support/threads/event_loop.h"
#include "tests/support/testing.h"

#include <QMessageAuthenticationCode>
#include <QUrlQuery>

namespace weir::testing {
namespace {

std::map<std::string, std::string> formFields(const std::string &form)
{
    std::map<std::string, std::string> fields;
    for (const auto &[name, value] :
         QUrlQuery(QString::fromStdString(form)).queryItems(QUrl::FullyDecoded))
        fields[name.toStdString()] = value.toStdString();
    return fields;
}

FakeEntra::Call entraCallOf(const WebServer::Request &request)
{
    const QString target = QString::fromStdString(request.line).section(' ', 1, 1);
    return {target.section('?', 0, 0).toStdString(),
            formFields(request.body.empty() ? target.section('?', 1).toStdString() : request.body),
            request.headers};
}

QByteArray urlSafe(const QByteArray &bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
}

std::string signedJwt(const json::Node &claims, const std::string &key)
{
    const QByteArray text = "eyhush." + urlSafe(QByteArray::fromStdString(json::compact(claims)));
    const QByteArray signature = QMessageAuthenticationCode::hash(
        text, QByteArray::fromStdString(key), QCryptographicHash::Sha256);
    return QByteArray(text + '.' + urlSafe(signature)).toStdString();
}

/// It quotes the request's secrets, as a careless service might.
WebServer::Response entraRefusal(int status, const std::string &error, FakeEntra::Call &call)
{
    const std::string words =
        fmt::format("AADSTS1: {} {}{}{}{}", error, call.fields["refresh_token"],
                    call.fields["client_assertion"], call.fields["device_code"],
                    call.headers["x-identity-header"]);
    return {status, json::compact(
                        json::Node::object().add("error", error).add("error_description", words))};
}

http::Answer browseTo(const std::string &address)
{
    const QUrl target(QString::fromStdString(address));
    if (target.host() != "127.0.0.1" && target.host() != "localhost")
        giveUp("a sign-in leads away from this machine");
    return must(http::Client(http::Client::Options{}).send({"GET", QNetworkRequest(target)}, {}));
}

} // namespace

FakeEntra::FakeEntra(std::string busKey)
    : m_busKey(std::move(busKey)), m_server("entra", [this](const std::stop_token &stop) {
          QEventLoop loop;
          const WebServer server([this](const WebServer::Request &request) {
              return m_ledger.update(
                  [&](Ledger &ledger) { return answer(entraCallOf(request), ledger); });
          });
          m_url.set(server.url().substr(0, server.url().rfind('/')));
          runUnlessStopped(loop, stop);
      })
{
    waitUntil([this] { return !url().empty(); });
    for (const char *name : {"AZURE_AUTHORITY_HOST", "AZURE_POD_IDENTITY_AUTHORITY_HOST"})
        qputenv(name, QByteArray::fromStdString(url()));
    for (const char *name : {"AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET",
                             "AZURE_FEDERATED_TOKEN_FILE", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"})
        qunsetenv(name);
    qputenv("BROWSER", "true");
}

std::vector<FakeEntra::Call> FakeEntra::calls(const std::string &kind) const
{
    std::vector<Call> all = m_ledger.copy().calls;
    std::erase_if(all, [&kind](const Call &call) {
        const auto type = call.fields.find("grant_type");
        return !call.path.ends_with(kind)
               && (type == call.fields.end() || !type->second.ends_with(kind));
    });
    return all;
}

void FakeEntra::refuseNext(const std::vector<std::string> &errors, int status)
{
    m_ledger.update([&](Ledger &ledger) {
        for (const std::string &error : errors)
            ledger.refusals.emplace_back(status, error);
    });
}

void FakeEntra::revokeAll()
{
    m_ledger.update([](Ledger &ledger) { ledger.refreshTokens.clear(); });
}

int FakeEntra::signInAt(const std::string &page) const
{
    if (!page.starts_with(url() + '/'))
        giveUp("that is not the stand-in's page: " + page);
    return visit(browseTo(page).header("location"));
}

std::string FakeEntra::redirectOf(const std::string &page)
{
    return formFields(page.substr(page.find('?') + 1))["redirect_uri"];
}

std::string FakeEntra::stateOf(const std::string &page)
{
    return formFields(page.substr(page.find('?') + 1))["state"];
}

int FakeEntra::visit(const std::string &address)
{
    return browseTo(address).status;
}

WebServer::Response FakeEntra::answer(Call call, Ledger &ledger) const
{
    ledger.calls.push_back(call);
    if (call.path.ends_with("/oauth2/v2.0/authorize")) {
        ledger.authorization = call;
        return {302, "",
                fmt::format("Location: {}/?code=hush-code&state={}", call.fields["redirect_uri"],
                            call.fields["state"])};
    }
    if (call.path.ends_with("/oauth2/v2.0/devicecode"))
        return {200, json::compact(json::Node::object()
                                       .add("device_code", "hush-device")
                                       .add("user_code", "WXYZ1234")
                                       .add("verification_uri", url() + "/device")
                                       .add("expires_in", 900)
                                       .add("interval", 1))};
    if (ledger.refusals.empty())
        return grant(call, ledger);
    const auto [status, error] = ledger.refusals.front();
    ledger.refusals.pop_front();
    return error.empty() ? grant(call, ledger) : entraRefusal(status, error, call);
}

WebServer::Response FakeEntra::grant(Call &call, Ledger &ledger) const
{
    auto &fields = call.fields;
    auto &authorized = ledger.authorization.fields;
    const std::string type = fields["grant_type"];
    const QByteArray challenge = urlSafe(QCryptographicHash::hash(
        QByteArray::fromStdString(fields["code_verifier"]), QCryptographicHash::Sha256));
    const bool isPerson =
        (type == "authorization_code" && fields["code"] == "hush-code"
         && authorized["code_challenge_method"] == "S256"
         && authorized["code_challenge"] == challenge.toStdString()
         && authorized["redirect_uri"] == fields["redirect_uri"])
        || (type == "urn:ietf:params:oauth:grant-type:device_code"
            && fields["device_code"] == "hush-device")
        || (type == "refresh_token" && ledger.refreshTokens.contains(fields["refresh_token"]));
    const bool isMachine = fields["resource"] == "https://servicebus.azure.net/";
    if (!isPerson && !isMachine && type != "client_credentials")
        return entraRefusal(400, "invalid_grant", call);

    const std::int64_t expiry = toUnixMs(now()) / 1000 + 3600;
    const std::string serial = std::to_string(++ledger.issued);
    json::Node tokens = json::Node::object().add(
        "access_token",
        signedJwt(json::Node::object().add("exp", expiry).add("jti", serial), m_busKey));
    if (isMachine)
        tokens.add("expires_on", std::to_string(expiry));
    else
        tokens.add("expires_in", 3600);
    if (isPerson) {
        // Stricter than Entra ID, so that a rotation that was not kept shows.
        ledger.refreshTokens.erase(fields["refresh_token"]);
        ledger.refreshTokens.insert("hush-refresh-" + serial);
        tokens.add("refresh_token", "hush-refresh-" + serial)
            .add("id_token",
                 signedJwt(json::Node::object().add("preferred_username", "ada@contoso.example"),
                           "none"));
    }
    return {200, json::compact(tokens)};
}

std::string keylessConnection(std::uint16_t port, const std::string &settings)
{
    return fmt::format("Endpoint=sb://127.0.0.1:{};{};UseDevelopmentEmulator=true", port, settings);
}

} // namespace weir::testing
