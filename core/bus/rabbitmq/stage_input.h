#pragma once

#include "core/bus/connection.h"
#include "core/bus/source.h"

// A stage cannot afford to read each message twice, so it reads its input in one protocol. That is
// AMQP 1.0 until it meets a message that RabbitMQ may have converted. The connection then fails,
// and the next one changes over to AMQP 0-9-1, unless that is known to cost other messages a part.
namespace weir::rabbitmq {

/// Fails with `bus::needsConsent` while neither protocol can be exact.
Result<std::unique_ptr<bus::Source>> openForConsuming(bus::Connection &connection,
                                                      const std::string &address,
                                                      const bus::Source::Handlers &handlers);
/// For an operator who has chosen AMQP 1.0. It never changes over.
Result<std::unique_ptr<bus::Source>> openOverAmqp10(bus::Connection &connection,
                                                    const std::string &address,
                                                    const bus::Source::Handlers &handlers);
/// Empty unless the input has been changed over.
std::string caveatOnProtocol(const bus::Connection &connection, const std::string &address);

} // namespace weir::rabbitmq
