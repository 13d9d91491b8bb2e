#pragma once

#include "core/bus/amqp/wire.h"
#include "core/bus/endpoint.h"

#include <QNetworkProxy>
#include <QSslConfiguration>

// The way to a bus below AMQP and HTTP: TLS, a proxy, perhaps a WebSocket.
namespace weir::bus {

/// It always verifies the peer. Fails if the endpoint's CA file has no certificate.
Result<QSslConfiguration> tlsFor(const dialect::Endpoint &endpoint);
QNetworkProxy proxyFor(const dialect::Endpoint &endpoint);

/// Starts to connect, and does not wait.
Result<std::unique_ptr<amqp::Wire>> dial(const dialect::Endpoint &endpoint);

/// A failure of the wire, with the next step where there is one.
Error wireError(const amqp::Condition &problem);

} // namespace weir::bus
