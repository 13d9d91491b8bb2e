#include "core/bus/endpoint.h"
#include "core/support/text.h"

#include <QMap>
#include <QRegularExpression>
#include <QUrl>
#include <QUrlQuery>

namespace weir::dialect {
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
                "or Authentication=AzureCli");
        return {};
    }
    if (hasKey || !endpoint.signature.empty())
        return invalid("has both a key and an Authentication; give one of them");
    if (way == "azurecli")
        endpoint.signIn = SignIn::AzureCli;
    else if (way == "serviceprincipal" || way.isEmpty())
        endpoint.signIn = SignIn::ServicePrincipal;
    else
        return invalid(fmt::format("asks for {}; Weir signs in with Authentication=AzureCli or "
                                   "Authentication=ServicePrincipal",
                                   way == "managedidentity" ? "a managed identity"
                                                            : "an unknown Authentication"));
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
                      .usesWebSockets = parts["transporttype"].toLower() == "amqpwebsockets",
                      .caFile = parts["cafile"].toStdString(),
                      .proxy = parts["proxy"].toStdString()};
    WEIR_TRY(readSignIn(parts, endpoint));
    return endpoint;
}

Result<Endpoint> fromUrl(const QString &text)
{
    const QUrl url(text, QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || url.hasFragment() || url.path().contains('@'))
        return invalid("is not a valid URL. Characters such as @, / and # in a password must be "
                       "percent-encoded");
    const QUrlQuery query(url);
    const auto option = [&query](const char *name) {
        return query.queryItemValue(name, QUrl::FullyDecoded).toStdString();
    };
    const QString path = url.path().mid(1);
    Endpoint endpoint{.host = url.host().toStdString(),
                      .port = std::uint16_t(url.port(0)),
                      .useTls = url.scheme() == "amqps",
                      .keyName = url.userName().toStdString(),
                      .key = url.password().toStdString(),
                      .kind = std::nullopt,
                      .virtualHost = path == "/" ? "" : path.toStdString(),
                      .caFile = option("ca_file"),
                      .proxy = option("proxy")};
    if (option("dialect") == "plain") {
        endpoint.kind = BusKind::Plain;
    } else if (!option("dialect").empty()) {
        return invalid("has an unknown dialect. Leave it out, or write dialect=plain");
    } else if (isNamespace(url.host()) && endpoint.useTls && !endpoint.key.empty()) {
        endpoint.kind = BusKind::ServiceBus;
        endpoint.entityPath = std::exchange(endpoint.virtualHost, {});
    }
    return endpoint;
}

std::string urlOf(const Endpoint &endpoint)
{
    const auto encoded = [](const std::string &text) {
        return QByteArray::fromStdString(text).toPercentEncoding("*").toStdString();
    };
    std::string url = endpoint.useTls ? "amqps://" : "amqp://";
    if (!endpoint.keyName.empty())
        url += fmt::format("{}:{}@", encoded(endpoint.keyName), encoded(endpoint.key));
    url += endpoint.authority()
           + (endpoint.virtualHost.empty() ? "" : '/' + encoded(endpoint.virtualHost));
    std::vector<std::string> options;
    for (const auto &[name, value] :
         {std::pair("dialect", std::string(endpoint.kind == BusKind::Plain ? "plain" : "")),
          std::pair("ca_file", endpoint.caFile), std::pair("proxy", endpoint.proxy)}) {
        if (!value.empty())
            options.push_back(fmt::format("{}={}", name, encoded(value)));
    }
    return options.empty() ? url : url + '?' + joined(options, "&");
}

Result<Endpoint> fromAnyForm(QString text)
{
    // As it is copied out of a settings file.
    if (text.size() > 1 && text.front() == text.back()
        && QStringLiteral("\"'").contains(text.front()))
        text = text.mid(1, text.size() - 2).trimmed();
    static const QRegularExpression url("^amqps?://", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression bareName(R"(^((sb|https)://)?[\w.:-]+/?$)");
    if (text.contains(url))
        return fromUrl(text);
    if (text.contains(bareName) && (isNamespace(text) || text.startsWith("sb://")))
        return fromParts({{"endpoint", text},
                          {"authentication", qEnvironmentVariableIsEmpty("AZURE_CLIENT_SECRET")
                                                 ? "AzureCli"
                                                 : "ServicePrincipal"}});
    return split(text).and_then(fromParts);
}

} // namespace

Result<Endpoint> Endpoint::parse(std::string_view connectionString)
{
    WEIR_ASSIGN(Endpoint endpoint, fromAnyForm(QString::fromUtf8(connectionString).trimmed()));
    WEIR_TRY(checkProxy(endpoint.proxy));
    return endpoint;
}

std::string Endpoint::connectionString() const
{
    if (!isServiceBus())
        return urlOf(*this);
    std::string text = "Endpoint=sb://" + authority();
    const auto add = [&text](const char *name, const std::string &value) {
        if (!value.empty())
            text += fmt::format(";{}={}", name, value);
    };
    const bool usesKey = signIn == SignIn::Key;
    add("Authentication", std::array{"", "AzureCli", "ServicePrincipal"}.at(std::size_t(signIn)));
    add("TenantId", tenant);
    add(usesKey ? "SharedAccessKeyName" : "ClientId", keyName);
    add(usesKey ? "SharedAccessKey" : "ClientSecret", key);
    add("SharedAccessSignature", signature);
    add("EntityPath", entityPath);
    add("TransportType", usesWebSockets ? "AmqpWebSockets" : "");
    add("CaFile", caFile);
    add("Proxy", proxy);
    add("UseDevelopmentEmulator", useTls ? "" : "true");
    return text;
}

} // namespace weir::dialect
