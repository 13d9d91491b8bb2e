#pragma once

#include "core/bus/dialect/layout.h"
#include "core/support/result.h"

// What a project's entities become on RabbitMQ.
namespace weir::rabbitmq {

/// An exchange answers `released` to a message that it has no queue for. Topics pass those to the
/// exchange of this name, whose queue keeps nothing.
constexpr const char *unmatched = "weir.unmatched";

/// RabbitMQ counts every stop and outage as a delivery. So a stage's input allows this many more
/// than the project says, and the stage counts the failures itself.
constexpr int spareDeliveries = 100;

/// Fails on what RabbitMQ cannot express, and notes what it will ignore.
Result<> check(const dialect::EntitySettings &entity, std::vector<std::string> &notes);

bool hasQueue(const dialect::EntitySettings &entity);
Properties queueArguments(const dialect::Layout &layout, const dialect::EntitySettings &entity);
/// The arguments of each of a subscription's bindings to its topic's headers exchange.
Result<std::vector<Properties>> bindingsOf(const dialect::EntitySettings &subscription);
/// What its delivery limit has beyond the project's.
int spareDeliveriesOf(const dialect::Layout &layout, const dialect::EntitySettings &entity);

} // namespace weir::rabbitmq
