#pragma once

#include "core/bus/amqp/wire.h"
#include "core/bus/endpoint.h"

namespace weir::bus {

/// Starts to connect, through TLS, a proxy and a WebSocket as the endpoint says. It does not wait.
Result<std::unique_ptr<amqp::Wire>> dial(const Endpoint &endpoint);

/// Of a socket's problem, or of a condition with which the bus ended something.
Error errorOnTheWay(const amqp::Condition &condition);

} // namespace weir::bus
