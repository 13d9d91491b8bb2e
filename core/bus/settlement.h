#pragma once

#include "core/bus/amqp/outcome.h"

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

} // namespace weir::bus::settlement
