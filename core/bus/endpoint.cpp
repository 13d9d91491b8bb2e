#include "core/bus/endpoint.h"

#include "core/bus/transport.h"

#include <QUrl>
#include <QUrlQuery>

namespace weir::bus {

Result<Endpoint> Endpoint::fromUrl(const QString &text)
{
    const QUrl url(text, QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || url.hasFragment() || url.path().contains('@'))
        return fail(ErrorKind::BadInput, "The connection string is not a valid URL. Characters "
                                         "such as @, / and # in a password must be "
                                         "percent-encoded.");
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
                      .virtualHost = path == "/" ? "" : path.toStdString(),
                      .caFile = option("ca_file"),
                      .proxy = option("proxy")};
    if (const QUrl api(QString::fromStdString(option("management"))); !api.isEmpty()) {
        // The password goes there too, so TLS to the broker must not be undone by it.
        const bool isSafe = api.scheme() == "https" || (api.scheme() == "http" && !endpoint.useTls);
        if (!isSafe || api.host().isEmpty() || !api.userInfo().isEmpty() || api.hasQuery())
            return fail(
                ErrorKind::BadInput,
                "The option 'management' must be a URL such as {0}://HOST:{1}, without a login.",
                endpoint.useTls ? "https" : "http", endpoint.useTls ? 15671 : 15672);
        endpoint.managementUrl = api.toEncoded(QUrl::StripTrailingSlash).toStdString();
        if (endpoint.managementUrl.ends_with('/'))
            endpoint.managementUrl.pop_back();
    }
    for (const Transport *each : Transport::all()) {
        if (!option("dialect").empty() && option("dialect") == each->dialect())
            endpoint.transport = each;
    }
    if (!option("dialect").empty() && !endpoint.transport)
        return fail(ErrorKind::BadInput,
                    "The connection string has an unknown dialect. Leave it "
                    "out, or write dialect=plain, dialect=0-9-1 or dialect=1.0.");
    return endpoint;
}

Result<Endpoint> Endpoint::parse(std::string_view connectionString)
{
    QString text = QString::fromUtf8(connectionString).trimmed();
    // As it is copied out of a settings file.
    if (text.size() > 1 && text.front() == text.back()
        && QStringLiteral("\"'").contains(text.front()))
        text = text.mid(1, text.size() - 2).trimmed();
    std::optional<Endpoint> found;
    for (const Transport *each : Transport::all()) {
        if (!found) {
            WEIR_ASSIGN(found, each->readEndpoint(text));
        }
    }
    WEIR_TRY(http::checkProxy(found.value().proxy));
    return *found;
}

std::string Endpoint::connectionString() const
{
    return transport->textOf(*this);
}

std::string Endpoint::authority() const
{
    QUrl url;
    url.setHost(QString::fromStdString(host));
    url.setPort(port == 0 ? -1 : port);
    return url.authority().toStdString();
}

bool Endpoint::isSandbox() const
{
    return transport->isSandbox(*this);
}

std::string Endpoint::identity() const
{
    return transport->identityOf(*this);
}

std::uint16_t Endpoint::amqpPort() const
{
    if (usesWebSockets)
        return std::uint16_t(
            transport->webSocketUrl(*this).value_or(QUrl()).port(useTls ? 443 : 80));
    return port != 0 ? port : useTls ? tlsPort : plainPort;
}

Result<> Endpoint::checkWritable() const
{
    if (isReadOnly)
        return fail(
            ErrorKind::Denied,
            "This profile is read-only, so nothing is sent, consumed or changed through it.");
    return {};
}

} // namespace weir::bus
