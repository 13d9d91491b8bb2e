#pragma once

#include "core/bus/amqp/outcome.h"
#include "core/bus/capabilities.h"

/// What becomes of a locked message.
namespace weir::bus::settlement {

amqp::Outcome complete();
/// Counts as a failed delivery.
amqp::Outcome abandon();
/// Gives the message back without counting a delivery, where the bus can.
amqp::Outcome release();
amqp::Outcome deadLetter(std::string_view reason, std::string_view description);
/// Sets it aside, to be fetched by its sequence number. Only Service Bus does this.
amqp::Outcome defer();

/// These are Service Bus's outcomes. This gives the one that means the same on another bus.
amqp::Outcome translated(amqp::Outcome outcome, dialect::BusKind kind);

} // namespace weir::bus::settlement
