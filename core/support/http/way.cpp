#include "core/support/http/way.h"

#include "core/bus/dialect/conditions.h"

#include <QSslSocket>
#include <QWebSocket>
#include <QWebSocketHandshakeOptions>

namespace weir::bus {
namespace {

std::unique_ptr<amqp::Wire> dialWebSocket(const dialect::Endpoint &endpoint,
                                          const QSslConfiguration &tls)
{
    auto socket = std::make_unique<QWebSocket>();
    if (endpoint.useTls)
        socket->setSslConfiguration(tls);
    socket->setProxy(proxyFor(endpoint));
    QUrl url(QString::fromStdString(endpoint.webUrl() + "/$servicebus/websocket"));
    url.setScheme(endpoint.useTls ? "wss" : "ws");
    QWebSocketHandshakeOptions options;
    options.setSubprotocols({"AMQPWSB10"});
    socket->open(url, options);
    return amqp::Wire::over(std::move(socket));
}

} // namespace

Result<QSslConfiguration> tlsFor(const dialect::Endpoint &endpoint)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setProtocol(QSsl::TlsV1_2OrLater);
    tls.setPeerVerifyMode(QSslSocket::VerifyPeer);
    if (endpoint.caFile.empty())
        return tls;
    const QList<QSslCertificate> trusted =
        QSslCertificate::fromPath(QString::fromStdString(endpoint.caFile));
    if (trusted.empty())
        return fail(ErrorKind::BadInput, "{} cannot be read, or holds no certificate in PEM form.",
                    endpoint.caFile);
    static const QList<QSslCertificate> system = QSslConfiguration::systemCaCertificates();
    tls.setCaCertificates(system + trusted);
    return tls;
}

QNetworkProxy proxyFor(const dialect::Endpoint &endpoint)
{
    if (endpoint.proxy.empty()) // Clear text is for brokers close by.
        return endpoint.useTls ? QNetworkProxy::DefaultProxy : QNetworkProxy::NoProxy;
    const QUrl url(QString::fromStdString(endpoint.proxy));
    return {QNetworkProxy::HttpProxy, url.host(), quint16(url.port(80)), url.userName(),
            url.password()};
}

Result<std::unique_ptr<amqp::Wire>> dial(const dialect::Endpoint &endpoint)
{
    std::optional<QSslConfiguration> tls; // Making one loads the TLS library.
    if (endpoint.useTls) {
        WEIR_ASSIGN(tls, tlsFor(endpoint));
    }
    if (endpoint.usesWebSockets)
        return dialWebSocket(endpoint, tls ? *tls : QSslConfiguration());
    const QString host = QString::fromStdString(endpoint.host);
    if (tls) {
        auto socket = std::make_unique<QSslSocket>();
        socket->setSslConfiguration(*tls);
        socket->setProxy(proxyFor(endpoint));
        socket->connectToHostEncrypted(host, endpoint.amqpPort());
        return amqp::Wire::over(std::move(socket));
    }
    auto socket = std::make_unique<QTcpSocket>();
    socket->setProxy(proxyFor(endpoint));
    socket->connectToHost(host, endpoint.amqpPort());
    return amqp::Wire::over(std::move(socket));
}

Error wireError(const amqp::Condition &problem)
{
    const std::string cause =
        problem.description.substr(0, problem.description.find_last_not_of('.') + 1);
    if (problem.name == amqp::proxyRefused)
        return {ErrorKind::Denied,
                "The proxy wants a login. Give it as http://USER:PASSWORD@HOST:PORT.",
                problem.name};
    if (problem.name != amqp::tlsFailed)
        return dialect::errorFrom(problem.name, problem.description);
    const char *advice = cause.find("host name") != std::string::npos
                             ? "Use the name that the certificate was issued for."
                         : cause.find("certificate") != std::string::npos
                             ? "If a private CA issued it, name that CA's file with --ca-file."
                             : "Is that a TLS port?";
    return {ErrorKind::Denied, fmt::format("TLS failed. {}. {}", cause, advice), problem.name};
}

} // namespace weir::bus
