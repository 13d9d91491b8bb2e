#include "core/bus/servicebus/entra.h"

#include "core/bus/servicebus/personal_sign_in.h"
#include "core/bus/servicebus/token_service.h"
#include "core/support/error_text.h"
#include "core/support/http/client.h"
#include "core/support/os/child_process.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QFile>
#include <QStandardPaths>

namespace weir::servicebus {
namespace {

constexpr const char *metadataService = "http://169.254.169.254";

Result<EntraToken> askAzureCli(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const QString program = QStandardPaths::findExecutable("az");
    if (program.isEmpty())
        return fail(ErrorKind::Denied, "The Azure CLI (az) is not on the PATH. Install it and run "
                                       "'az login', or sign in with a key.");
    QStringList arguments{"account",   "get-access-token", "--resource",
                          busResource, "--output",         "json"};
    if (!endpoint.tenant.empty())
        arguments << "--tenant=" + QString::fromStdString(endpoint.tenant);

    os::ChildProcess cli;
    cli.setStandardInputFile(QProcess::nullDevice());
    if (!cli.launch(program, arguments))
        return fail(ErrorKind::Denied, "Cannot start the Azure CLI: {}.", errorTextOf(cli));
    for (const auto deadline = SteadyClock::now() + std::chrono::seconds(20);
         cli.state() != QProcess::NotRunning; cli.waitForFinished(50)) {
        if (stop.stop_requested() || SteadyClock::now() > deadline)
            return fail(stop.stop_requested() ? ErrorKind::Cancelled : ErrorKind::Transient,
                        "The Azure CLI did not answer.");
    }
    if (cli.exitCode() != 0 || cli.exitStatus() != QProcess::NormalExit)
        return fail(ErrorKind::Denied,
                    "The Azure CLI is not signed in; run 'az login'. It said: {}",
                    oneLine(trimmed(cli.readAllStandardError().toStdString()), 400));

    const auto answer = TokenAnswer::of(200, cli.readAllStandardOutput().toStdString(), {});
    std::int64_t seconds = answer.number("expires_on");
    if (seconds == 0) // Before version 2.54 it gave only local time, without a zone.
        seconds = QDateTime::fromString(QString::fromStdString(answer["expiresOn"]).left(19),
                                        "yyyy-MM-dd HH:mm:ss")
                      .toSecsSinceEpoch();
    return tokenFrom(answer["accessToken"], fromUnixMs(1000 * seconds), "The Azure CLI");
}

/// `form` says which application asks, and has its proof.
Result<EntraToken> askAsApplication(const Authority &authority, Form form, const char *who,
                                    const std::stop_token &stop)
{
    form.emplace_back("grant_type", "client_credentials");
    form.emplace_back("scope", busScope);
    const Timestamp asked = now();
    WEIR_ASSIGN(const TokenAnswer answer, authority.post("token", form, stop));
    if (answer.status != 200)
        return fail(answer.refusalKind(), "Entra ID refused the {} (HTTP {}). {}", who,
                    answer.status, answer.reason());
    return tokenFrom(answer["access_token"],
                     asked + std::chrono::seconds(answer.number("expires_in")), "Entra ID");
}

Result<EntraToken> askAsServicePrincipal(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const std::string tenant = givenOr(endpoint.tenant, "AZURE_TENANT_ID");
    const std::string client = givenOr(endpoint.keyName, "AZURE_CLIENT_ID");
    const std::string secret = givenOr(endpoint.key, "AZURE_CLIENT_SECRET");
    if (tenant.empty() || client.empty() || secret.empty())
        return fail(ErrorKind::BadInput,
                    "A service principal needs TenantId, ClientId and ClientSecret, or the "
                    "variables AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.");
    return askAsApplication({endpoint, tenant}, {{"client_id", client}, {"client_secret", secret}},
                            "service principal", stop);
}

Result<EntraToken> askAsWorkload(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const std::string tenant = givenOr(endpoint.tenant, "AZURE_TENANT_ID");
    const std::string client = givenOr(endpoint.keyName, "AZURE_CLIENT_ID");
    QFile file(qEnvironmentVariable("AZURE_FEDERATED_TOKEN_FILE"));
    if (tenant.empty() || client.empty() || file.fileName().isEmpty())
        return fail(ErrorKind::BadInput,
                    "A workload identity needs the variable AZURE_FEDERATED_TOKEN_FILE, and "
                    "TenantId and ClientId or the variables AZURE_TENANT_ID and AZURE_CLIENT_ID.");
    // It is read each time, since the platform replaces it. Its name is not repeated: that may be
    // the token, put in the wrong place.
    if (!file.open(QFile::ReadOnly))
        return fail(ErrorKind::Denied, "Cannot read the file in AZURE_FEDERATED_TOKEN_FILE: {}.",
                    errorTextOf(file));
    const std::string assertion = file.read(largestTokenAnswer).trimmed().toStdString();
    if (assertion.empty())
        return fail(ErrorKind::Transient, "The file in AZURE_FEDERATED_TOKEN_FILE is empty.");
    return askAsApplication(
        {endpoint, tenant},
        {{"client_id", client},
         {"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
         {"client_assertion", assertion}},
        "workload identity", stop);
}

/// To App Service's or Container Apps' own endpoint if there is one, or else to a VM's.
QNetworkRequest managedIdentityRequest(const bus::Endpoint &endpoint)
{
    const std::string hosted = givenOr({}, "IDENTITY_ENDPOINT");
    Form query{{"api-version", hosted.empty() ? "2018-02-01" : "2019-08-01"},
               {"resource", busResource}};
    if (const std::string client = givenOr(endpoint.keyName, "AZURE_CLIENT_ID"); !client.empty())
        query.emplace_back("client_id", client);
    QUrl url(QString::fromStdString(
        hosted.empty() ? givenOr({}, "AZURE_POD_IDENTITY_AUTHORITY_HOST", metadataService)
                       : hosted));
    if (hosted.empty())
        url.setPath("/metadata/identity/oauth2/token");
    url.setQuery(QString::fromStdString(encodedForm(query)));
    QNetworkRequest request(url);
    if (hosted.empty())
        request.setRawHeader("Metadata", "true");
    else
        request.setRawHeader("X-IDENTITY-HEADER", qgetenv("IDENTITY_HEADER"));
    return request;
}

Result<EntraToken> askAsManagedIdentity(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    const bool isHosted = !qEnvironmentVariableIsEmpty("IDENTITY_ENDPOINT");
    const std::string secret = givenOr({}, "IDENTITY_HEADER");
    if (isHosted && secret.empty())
        return fail(ErrorKind::BadInput,
                    "IDENTITY_ENDPOINT is set without IDENTITY_HEADER, as on Azure Arc. Weir "
                    "cannot use that kind of managed identity.");
    // As in Microsoft's SDKs. The metadata service would answer for the node, and not for the pod.
    if (!isHosted && !qEnvironmentVariableIsEmpty("AZURE_FEDERATED_TOKEN_FILE"))
        return askAsWorkload(endpoint, stop);

    const Timestamp asked = now();
    // This way has no proxy, not even the system's: one would see the token, or answer for itself.
    Result<http::Answer> reply =
        http::Client({.way = {endpoint.caFile}, .cutsAt = largestTokenAnswer})
            .send({"GET", managedIdentityRequest(endpoint)}, stop);
    if (!reply) {
        if (reply.error().kind == ErrorKind::Transient)
            reply.error().message += " A managed identity works only on a machine in Azure.";
        return Failure(reply.error());
    }
    const auto answer = TokenAnswer::of(reply->status, reply->body, {secret});
    // A VM's service answers so while it is updated.
    const bool isUpdating = !isHosted && (answer.status == 404 || answer.status == 410);
    if (answer.status != 200)
        return fail(isUpdating ? ErrorKind::Transient : answer.refusalKind(),
                    "Azure gave no token for the managed identity (HTTP {}). {}", answer.status,
                    answer.reason());
    const std::int64_t expiresOn = answer.number("expires_on");
    return tokenFrom(answer["access_token"],
                     expiresOn > 0 ? fromUnixMs(1000 * expiresOn)
                                   : asked + std::chrono::seconds(answer.number("expires_in")),
                     "The managed identity");
}

} // namespace

Result<EntraToken> signInToEntra(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    if (endpoint.isPersonal())
        return renewForPerson(endpoint, stop);
    switch (endpoint.signIn) {
    case bus::Endpoint::SignIn::AzureCli:
        return askAzureCli(endpoint, stop);
    case bus::Endpoint::SignIn::ManagedIdentity:
        return askAsManagedIdentity(endpoint, stop);
    case bus::Endpoint::SignIn::WorkloadIdentity:
        return askAsWorkload(endpoint, stop);
    default:
        return askAsServicePrincipal(endpoint, stop);
    }
}

} // namespace weir::servicebus
