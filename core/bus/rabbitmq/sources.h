#pragma once

#include "core/bus/connection.h"
#include "core/bus/source.h"

// RabbitMQ keeps a message in the protocol that it was published in, and loses parts of it in
// converting. So these read each in its own. Only AMQP 1.0 shows which that is.
namespace weir::rabbitmq {

/// It ends a connection that has met a message which AMQP 1.0 may not give whole.
Error changeOfProtocol();
bool isChangeOfProtocol(const Error &error);

/// Over AMQP 0-9-1.
Result<std::unique_ptr<bus::Source>> openConsumer(bus::Connection &connection,
                                                  const std::string &address, bus::Source::Use use,
                                                  const bus::Source::Handlers &handlers);
/// It gives back what was converted, and takes that again over AMQP 0-9-1.
Result<std::unique_ptr<bus::Source>> openForHolding(bus::Connection &connection,
                                                    const std::string &address,
                                                    const bus::Source::Handlers &handlers);

/// It gets no message, and is no consumer whose end would delete an auto-delete queue.
Result<> checkMaySubscribe(bus::Connection &connection, const std::string &address);

/// In place of the broker's words when it fails to convert a message.
Error explainedConversionFailure(Error error);

} // namespace weir::rabbitmq
