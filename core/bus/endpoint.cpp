#include "core/bus/endpoint.h"

#include "core/support/text.h"

#include <QUrl>

namespace weir::dialect {
namespace {

constexpr std::uint16_t plainPort = 5672;
constexpr std::uint16_t tlsPort = 5671;
constexpr std::uint16_t emulatorWebPort = 5300;

} // namespace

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
        return keyName.substr(0, keyName.find('.')); // What follows names a right.
    if (!isServiceBus()) {
        const bool isUsualPort = port == plainPort || port == tlsPort;
        return fmt::format("amqp-{}-{}", caseFolded(isUsualPort ? host : authority()), virtualHost);
    }
    // A namespace is one bus on all its ports; emulators on one machine differ only by port.
    return caseFolded(useTls ? host : authority());
}

std::uint16_t Endpoint::amqpPort() const
{
    if (usesWebSockets)
        return std::uint16_t(QUrl(QString::fromStdString(webUrl())).port(useTls ? 443 : 80));
    return port != 0 ? port : useTls ? tlsPort : plainPort;
}

// Azure and Microsoft's emulator have AMQP and HTTP on ports of their own. The sandbox or a gateway
// has one for both.
std::string Endpoint::webUrl() const
{
    Endpoint web = *this;
    if (useTls && port == tlsPort)
        web.port = 0;
    if (!useTls && !isSandbox() && !usesWebSockets && (port == 0 || port == plainPort))
        web.port = emulatorWebPort;
    return (useTls ? "https://" : "http://") + web.authority();
}

Result<> Endpoint::checkWritable() const
{
    if (isReadOnly)
        return fail(
            ErrorKind::Denied,
            "This profile is read-only, so nothing is sent, consumed or changed through it.");
    return {};
}

Result<> checkProxy(const std::string &url)
{
    const QUrl proxy(QString::fromStdString(url));
    if (!url.empty() && (proxy.scheme() != "http" || proxy.host().isEmpty()))
        return fail(ErrorKind::BadInput, "A proxy is given as http://HOST:PORT.");
    return {};
}

} // namespace weir::dialect
