#include "core/dialect/endpoint.h"

#include "core/base/text.h"

#include <QMap>
#include <QUrl>

namespace weir::dialect {
namespace {

using Parts = QMap<QString, QString>;

Failure invalid(std::string_view problem)
{
    return fail(ErrorKind::BadInput, "The connection string {}.", problem);
}

Result<Parts> split(std::string_view text)
{
    Parts parts;
    for (const QString &part : QString::fromStdString(std::string(text)).split(';')) {
        const qsizetype equals = part.indexOf('=');
        if (equals > 0)
            parts[part.left(equals).trimmed().toLower()] = part.mid(equals + 1).trimmed();
        else if (!part.trimmed().isEmpty())
            return invalid("must look like Endpoint=sb://NAME.servicebus.windows.net/;"
                           "SharedAccessKeyName=...;SharedAccessKey=...");
    }
    return parts;
}

} // namespace

Result<Endpoint> Endpoint::parse(std::string_view connectionString)
{
    WEIR_ASSIGN(const Parts parts, split(connectionString));
    if (parts.contains("accountname"))
        return invalid("is for an Azure Storage account, not for Service Bus");
    const QUrl url(parts["endpoint"]);
    if (url.scheme() != "sb" || url.host().isEmpty())
        return invalid("needs an Endpoint such as sb://NAME.servicebus.windows.net/");

    Endpoint endpoint{.host = url.host().toStdString(),
                      .port = std::uint16_t(url.port(0)),
                      .useTls = parts["usedevelopmentemulator"].toLower() != "true",
                      .keyName = parts["sharedaccesskeyname"].toStdString(),
                      .key = parts["sharedaccesskey"].toStdString(),
                      .signature = parts["sharedaccesssignature"].toStdString(),
                      .entityPath = parts["entitypath"].toStdString()};
    if (!endpoint.signature.empty() && !(endpoint.keyName.empty() && endpoint.key.empty()))
        return invalid("has both a SharedAccessSignature and a key; give one of them");
    if (endpoint.signature.empty() && (endpoint.keyName.empty() || endpoint.key.empty()))
        return invalid("needs SharedAccessKeyName and SharedAccessKey, or a SharedAccessSignature");
    return endpoint;
}

std::string Endpoint::connectionString() const
{
    std::string text = fmt::format("Endpoint=sb://{};", authority());
    text += signature.empty()
                ? fmt::format("SharedAccessKeyName={};SharedAccessKey={}", keyName, key)
                : "SharedAccessSignature=" + signature;
    if (!entityPath.empty())
        text += ";EntityPath=" + entityPath;
    return useTls ? text : text + ";UseDevelopmentEmulator=true";
}

std::string Endpoint::authority() const
{
    QUrl url;
    url.setHost(QString::fromStdString(host));
    url.setPort(port == 0 ? -1 : port);
    return url.authority().toStdString();
}

std::string Endpoint::identity() const
{
    if (isSandbox())
        return keyName;
    // A namespace is one bus on all its ports; emulators on one machine differ only by port.
    return caseFolded(useTls ? host : authority());
}

} // namespace weir::dialect
