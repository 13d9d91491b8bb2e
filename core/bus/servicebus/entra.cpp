#include "core/bus/servicebus/entra.h"

#include "core/support/http/client.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QHostAddress>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QStandardPaths>

namespace weir::bus {
namespace {

constexpr const char *resource = "https://servicebus.azure.net/";

QString givenOr(const std::string &given, const char *variable)
{
    return given.empty() ? qEnvironmentVariable(variable) : QString::fromStdString(given);
}

Result<EntraToken> tokenFrom(const QJsonValue &text, Timestamp expiry, const char *issuer)
{
    if (text.toString().isEmpty())
        return fail(ErrorKind::Denied, "{} gave no token.", issuer);
    if (expiry <= now())
        return fail(ErrorKind::Denied,
                    "{} gave a token that expired at {}. Is this machine's clock right?", issuer,
                    isoText(expiry));
    return EntraToken{text.toString().toStdString(), expiry};
}

Result<EntraToken> askAzureCli(const dialect::Endpoint &endpoint, const std::stop_token &stop)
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

    const QJsonObject answer = QJsonDocument::fromJson(cli.readAllStandardOutput()).object();
    // Before version 2.54 it gave only local time, without a zone.
    const qint64 seconds = answer["expires_on"].toInteger(
        QDateTime::fromString(answer["expiresOn"].toString().left(19), "yyyy-MM-dd HH:mm:ss")
            .toSecsSinceEpoch());
    return tokenFrom(answer["accessToken"], fromUnixMs(1000 * seconds), "The Azure CLI");
}

Result<EntraToken> askAsServicePrincipal(const dialect::Endpoint &endpoint,
                                         const std::stop_token &stop)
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
    WEIR_ASSIGN(const Web::Answer reply,
                Web(stop).send("POST", request, form,
                               {.caFile = endpoint.caFile, .proxy = endpoint.proxy}));

    const QJsonObject answer =
        QJsonDocument::fromJson(QByteArray::fromStdString(reply.body)).object();
    if (reply.status != 200)
        return fail(
            reply.status >= 500 || reply.status == 429 ? ErrorKind::Transient : ErrorKind::Denied,
            "Entra ID refused the service principal (HTTP {}). {}", reply.status,
            oneLine(answer["error_description"].toString().replace(secret, "***").toStdString(),
                    400));
    return tokenFrom(answer["access_token"],
                     asked + std::chrono::seconds(answer["expires_in"].toVariant().toInt()),
                     "Entra ID");
}

} // namespace

Result<EntraToken> signInToEntra(const dialect::Endpoint &endpoint, const std::stop_token &stop)
{
    return endpoint.signIn == dialect::Endpoint::SignIn::AzureCli
               ? askAzureCli(endpoint, stop)
               : askAsServicePrincipal(endpoint, stop);
}

} // namespace weir::bus
