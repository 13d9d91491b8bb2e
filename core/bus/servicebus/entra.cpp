#include "core/bus/servicebus/entra.h"

#include "core/support/http/client.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QHostAddress>
#include <QProcess>
#include <QStandardPaths>

namespace weir::servicebus {
namespace {

constexpr const char *resource = "https://servicebus.azure.net/";

QString givenOr(const std::string &given, const char *variable)
{
    return given.empty() ? qEnvironmentVariable(variable) : QString::fromStdString(given);
}

/// Empty if the answer has no such member.
QString memberOf(const Result<json::Node> &answer, std::string_view name)
{
    const json::Node *member = answer ? answer->find(name) : nullptr;
    return member && member->kind != json::Node::Kind::Null ? QString::fromStdString(member->text)
                                                            : QString();
}

Result<EntraToken> tokenFrom(const QString &text, Timestamp expiry, const char *issuer)
{
    if (text.isEmpty())
        return fail(ErrorKind::Denied, "{} gave no token.", issuer);
    if (expiry <= now())
        return fail(ErrorKind::Denied,
                    "{} gave a token that expired at {}. Is this machine's clock right?", issuer,
                    isoText(expiry));
    return EntraToken{text.toStdString(), expiry};
}

Result<EntraToken> askAzureCli(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const QString program = QStandardPaths::findExecutable("az");
    if (program.isEmpty())
        return fail(ErrorKind::Denied, "The Azure CLI (az) is not on the PATH. Install it and run "
                                       "'az login', or sign in with a key.");
    QStringList arguments{"account", "get-access-token", "--resource",
                          resource,  "--output",         "json"};
    if (!endpoint.tenant.empty())
        arguments << "--tenant=" + QString::fromStdString(endpoint.tenant);

    QProcess cli;
    cli.setStandardInputFile(QProcess::nullDevice());
    cli.start(program, arguments);
    for (const auto deadline = SteadyClock::now() + std::chrono::seconds(20);
         cli.state() != QProcess::NotRunning; cli.waitForFinished(50)) {
        if (stop.stop_requested() || SteadyClock::now() > deadline) {
            cli.kill();
            cli.waitForFinished();
            return fail(stop.stop_requested() ? ErrorKind::Cancelled : ErrorKind::Transient,
                        "The Azure CLI did not answer.");
        }
    }
    if (cli.exitCode() != 0 || cli.exitStatus() != QProcess::NormalExit)
        return fail(ErrorKind::Denied,
                    "The Azure CLI is not signed in; run 'az login'. It said: {}",
                    oneLine(trimmed(cli.readAllStandardError().toStdString()), 400));

    const Result<json::Node> answer = json::parse(cli.readAllStandardOutput().toStdString());
    qint64 seconds = memberOf(answer, "expires_on").toLongLong();
    if (seconds == 0) // Before version 2.54 it gave only local time, without a zone.
        seconds =
            QDateTime::fromString(memberOf(answer, "expiresOn").left(19), "yyyy-MM-dd HH:mm:ss")
                .toSecsSinceEpoch();
    return tokenFrom(memberOf(answer, "accessToken"), fromUnixMs(1000 * seconds), "The Azure CLI");
}

Result<EntraToken> askAsServicePrincipal(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const QString tenant = givenOr(endpoint.tenant, "AZURE_TENANT_ID");
    const QString client = givenOr(endpoint.keyName, "AZURE_CLIENT_ID");
    const QString secret = givenOr(endpoint.key, "AZURE_CLIENT_SECRET");
    if (tenant.isEmpty() || client.isEmpty() || secret.isEmpty())
        return fail(ErrorKind::BadInput,
                    "A service principal needs TenantId, ClientId and ClientSecret, or the "
                    "variables AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.");
    QUrl url = QUrl::fromUserInput(
        qEnvironmentVariable("AZURE_AUTHORITY_HOST", "https://login.microsoftonline.com"));
    if (!QHostAddress(url.host()).isLoopback())
        url.setScheme("https");
    url.setPath('/' + tenant + "/oauth2/v2.0/token");

    QNetworkRequest request(url);
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/x-www-form-urlencoded");
    const auto encoded = [](const QString &text) {
        return QUrl::toPercentEncoding(text).toStdString();
    };
    const std::string form =
        fmt::format("grant_type=client_credentials&client_id={}&client_secret={}&scope={}",
                    encoded(client), encoded(secret), encoded(QString(resource) + "/.default"));
    const Timestamp asked = now();
    WEIR_ASSIGN(const http::Answer reply,
                http::Client({http::Way{endpoint.caFile, endpoint.proxy, true}})
                    .send({"POST", request, form}, stop));
    const Result<json::Node> answer = json::parse(reply.body);
    if (reply.status != 200)
        return fail(
            reply.status >= 500 || reply.status == 429 ? ErrorKind::Transient : ErrorKind::Denied,
            "Entra ID refused the service principal (HTTP {}). {}", reply.status,
            oneLine(memberOf(answer, "error_description").replace(secret, "***").toStdString(),
                    400));
    return tokenFrom(memberOf(answer, "access_token"),
                     asked + std::chrono::seconds(memberOf(answer, "expires_in").toInt()),
                     "Entra ID");
}

} // namespace

Result<EntraToken> signInToEntra(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    return endpoint.signIn == bus::Endpoint::SignIn::AzureCli
               ? askAzureCli(endpoint, stop)
               : askAsServicePrincipal(endpoint, stop);
}

} // namespace weir::servicebus
