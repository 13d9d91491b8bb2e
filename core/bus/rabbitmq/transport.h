#pragma once

#include "core/bus/transport.h"

namespace weir::rabbitmq {

/// RabbitMQ 4. It speaks AMQP 1.0, and AMQP 0-9-1 for the messages that were published so.
const bus::Transport &transport();
/// The same, but its stages never leave AMQP 1.0.
const bus::Transport &overAmqp10();
/// It speaks AMQP 0-9-1 alone.
const bus::Transport &version3();

// Its larger parts.
std::unique_ptr<bus::Catalog> makeCatalog(const bus::Catalog::Access &access);
Result<std::unique_ptr<bus::Sender>> openRabbitSender(bus::Connection &connection,
                                                      const std::string &address);
Result<std::vector<bus::Transport::Baton>> boundBatons(bus::Connection &connection,
                                                       const std::string &address);
Result<> bindBaton(bus::Connection &connection, const std::string &address,
                   const bus::Transport::Baton &baton);

} // namespace weir::rabbitmq
