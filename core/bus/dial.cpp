#include "core/bus/dial.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/transport.h"

#include <QNetworkProxy>
#include <QSslSocket>
#include <QWebSocket>
#include <QWebSocketHandshakeOptions>

namespace weir::bus {

Result<std::unique_ptr<amqp::Wire>> dial(const Endpoint &endpoint)
{
    std::optional<QSslConfiguration> tls; // Making one loads the TLS library.
    if (endpoint.useTls) {
        WEIR_ASSIGN(tls, endpoint.way().tls());
    }
    const auto prepared = [&](auto socket) {
        if (tls)
            socket->setSslConfiguration(*tls);
        socket->setProxy(endpoint.way().networkProxy());
        return socket;
    };
    const QString host = QString::fromStdString(endpoint.host);
    if (endpoint.usesWebSockets) {
        WEIR_ASSIGN(const QUrl url, endpoint.transport->webSocketUrl(endpoint));
        auto socket = prepared(std::make_unique<QWebSocket>());
        QWebSocketHandshakeOptions options;
        options.setSubprotocols({"AMQPWSB10"});
        socket->open(url, options);
        return amqp::Wire::over(std::move(socket));
    }
    if (tls) {
        auto socket = prepared(std::make_unique<QSslSocket>());
        socket->connectToHostEncrypted(host, endpoint.amqpPort());
        return amqp::Wire::over(std::move(socket));
    }
    auto socket = std::make_unique<QTcpSocket>();
    socket->setProxy(endpoint.way().networkProxy());
    socket->connectToHost(host, endpoint.amqpPort());
    return amqp::Wire::over(std::move(socket));
}

Error errorOnTheWay(const amqp::Condition &condition)
{
    if (condition.name == http::proxyRefused)
        return http::proxyRefusal();
    return condition.name == http::tlsFailed
               ? http::tlsFailure(condition.description)
               : dialect::errorFrom(condition.name, condition.description);
}

} // namespace weir::bus
