#include "core/bus/servicebus/connection_string.h"

#include "core/bus/servicebus/transport.h"
#include "core/support/text.h"

#include <QMap>
#include <QRegularExpression>
#include <QUrl>

#include <array>

namespace weir::servicebus {
namespace {

using Parts = QMap<QString, QString>;
using SignIn = Endpoint::SignIn;

Failure invalid(std::string_view problem)
{
    return fail(ErrorKind::BadInput, "The connection string {}.", problem);
}

bool isNamespace(const QString &host)
{
    return host.contains(".servicebus.", Qt::CaseInsensitive);
}

Result<Parts> split(const QString &text)
{
    Parts parts;
    for (const QString &part : text.split(';')) {
        const qsizetype equals = part.indexOf('=');
        if (equals > 0)
            parts[part.left(equals).trimmed().toLower()] = part.mid(equals + 1).trimmed();
        else if (!part.trimmed().isEmpty())
            return invalid(
                "must look like Endpoint=sb://NAME.servicebus.windows.net/;"
                "SharedAccessKeyName=...;SharedAccessKey=..., or like amqp://USER:PASSWORD@HOST");
    }
    return parts;
}

/// In the order of `SignIn`.
constexpr std::array signInNames{"",           "AzureCli",        "ServicePrincipal", "Browser",
                                 "DeviceCode", "ManagedIdentity", "WorkloadIdentity"};

/// Also as the old Service Bus SDKs, Azure.Identity and SqlClient spell it.
std::optional<SignIn> signInNamed(QString name)
{
    static const QRegularExpression decoration("^activedirectory|(credential|flow)$");
    static const QMap<QString, SignIn> synonyms{{"interactive", SignIn::Browser},
                                                {"interactivebrowser", SignIn::Browser},
                                                {"msi", SignIn::ManagedIdentity}};
    name.remove(decoration);
    for (std::size_t index = 1; index < signInNames.size(); ++index) {
        if (name.compare(QLatin1String(signInNames.at(index)), Qt::CaseInsensitive) == 0)
            return SignIn(index);
    }
    return synonyms.contains(name) ? std::optional(synonyms.value(name)) : std::nullopt;
}

Result<> readSignIn(const Parts &parts, Endpoint &endpoint)
{
    const QString way = parts["authentication"].toLower().remove(' ');
    const bool hasKey = !endpoint.keyName.empty() || !endpoint.key.empty();
    if (!endpoint.signature.empty() && hasKey)
        return invalid("has both a SharedAccessSignature and a key; give one of them");
    if (way.isEmpty() && !parts.contains("clientid")) {
        if (endpoint.signature.empty() && (endpoint.keyName.empty() || endpoint.key.empty()))
            return invalid(
                "needs SharedAccessKeyName and SharedAccessKey, or a SharedAccessSignature, "
                "or an Authentication such as Browser");
        return {};
    }
    if (hasKey || !endpoint.signature.empty())
        return invalid("has both a key and an Authentication; give one of them");
    const std::optional<SignIn> named = signInNamed(way.isEmpty() ? "serviceprincipal" : way);
    if (!named)
        return invalid("has an unknown Authentication; Weir knows "
                       + joined({signInNames.begin() + 1, signInNames.end()}, ", "));
    endpoint.signIn = *named;
    if (!parts["clientsecret"].isEmpty() && *named != SignIn::ServicePrincipal
        && *named != SignIn::AzureCli)
        return invalid("has a ClientSecret, which is only for Authentication=ServicePrincipal");
    endpoint.tenant = parts["tenantid"].toStdString();
    endpoint.keyName = parts["clientid"].toStdString();
    endpoint.key = parts["clientsecret"].toStdString();
    return {};
}

Result<Endpoint> fromParts(const Parts &parts)
{
    if (parts.contains("accountname") || parts.contains("usedevelopmentstorage")
        || parts.contains("blobendpoint"))
        return invalid("is for an Azure Storage account, not for Service Bus");
    const QUrl url(parts["endpoint"].contains("://") ? parts["endpoint"]
                                                     : "sb://" + parts["endpoint"]);
    if (!QStringList{"sb", "amqps", "https"}.contains(url.scheme()) || url.host().isEmpty())
        return invalid("needs an Endpoint such as sb://NAME.servicebus.windows.net/");
    Endpoint endpoint{.host = url.host().toStdString(),
                      .port = std::uint16_t(url.port(0)),
                      .useTls = parts["usedevelopmentemulator"].toLower() != "true",
                      .keyName = parts["sharedaccesskeyname"].toStdString(),
                      .key = parts["sharedaccesskey"].toStdString(),
                      .signature = parts["sharedaccesssignature"].toStdString(),
                      .entityPath = parts["entitypath"].toStdString(),
                      .transport = &transport(),
                      .usesWebSockets = parts["transporttype"].toLower() == "amqpwebsockets",
                      .caFile = parts["cafile"].toStdString(),
                      .proxy = parts["proxy"].toStdString()};
    WEIR_TRY(readSignIn(parts, endpoint));
    return endpoint;
}

} // namespace

Result<std::optional<Endpoint>> readConnectionString(const QString &text)
{
    static const QRegularExpression url("^amqps?://", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression bareName(R"(^((sb|https)://)?[\w.:-]+/?$)");
    if (text.contains(url)) {
        WEIR_ASSIGN(Endpoint endpoint, Endpoint::fromUrl(text));
        if (endpoint.transport || !isNamespace(QUrl(text).host()) || !endpoint.useTls
            || endpoint.key.empty())
            return std::nullopt;
        endpoint.transport = &transport();
        endpoint.entityPath = std::exchange(endpoint.virtualHost, {});
        return endpoint;
    }
    if (text.contains(bareName) && (isNamespace(text) || text.startsWith("sb://")))
        return fromParts({{"endpoint", text},
                          {"authentication", qEnvironmentVariableIsEmpty("AZURE_CLIENT_SECRET")
                                                 ? "AzureCli"
                                                 : "ServicePrincipal"}});
    return split(text).and_then(fromParts);
}

std::string connectionStringOf(const Endpoint &endpoint)
{
    std::string text = "Endpoint=sb://" + endpoint.authority();
    const auto add = [&text](const char *name, const std::string &value) {
        if (!value.empty())
            text += fmt::format(";{}={}", name, value);
    };
    const bool usesKey = endpoint.signIn == SignIn::Key;
    add("Authentication", signInNames.at(std::size_t(endpoint.signIn)));
    add("TenantId", endpoint.tenant);
    add(usesKey ? "SharedAccessKeyName" : "ClientId", endpoint.keyName);
    add(usesKey ? "SharedAccessKey" : "ClientSecret", endpoint.key);
    add("SharedAccessSignature", endpoint.signature);
    add("EntityPath", endpoint.entityPath);
    add("TransportType", endpoint.usesWebSockets ? "AmqpWebSockets" : "");
    add("CaFile", endpoint.caFile);
    add("Proxy", endpoint.proxy);
    add("UseDevelopmentEmulator", endpoint.useTls ? "" : "true");
    return text;
}

// Azure and Microsoft's emulator have AMQP and HTTP on ports of their own. The sandbox or a gateway
// has one for both.
std::string webUrlOf(Endpoint endpoint)
{
    constexpr std::uint16_t emulatorWebPort = 5300;
    if (endpoint.useTls && endpoint.port == bus::tlsPort)
        endpoint.port = 0;
    if (!endpoint.useTls && !endpoint.isSandbox() && !endpoint.usesWebSockets
        && (endpoint.port == 0 || endpoint.port == bus::plainPort))
        endpoint.port = emulatorWebPort;
    return (endpoint.useTls ? "https://" : "http://") + endpoint.authority();
}

} // namespace weir::servicebus
