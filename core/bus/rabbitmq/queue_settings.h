#pragma once

#include "core/bus/catalog.h"
#include "core/bus/rabbitmq/survey.h"

// A queue's arguments and policy, as a project's settings. Arguments cannot change, so a change
// gives the queue a policy of its own.
namespace weir::rabbitmq {

/// Fails, and says what to do, if the management API does not answer.
Result<const Survey *> neededSurvey(bus::Connection &connection, Milliseconds maxAge);
/// The queue, once the API shows its policy or has had its time to.
Result<Survey::Queue> queueWithPolicy(bus::Connection &connection, const std::string &name);
std::string ownPolicyOf(const std::string &name);

/// Sets its deliveries and its time to live to those that hold on the broker.
void noteSettings(const bus::Connection &connection, const Survey::Queue &queue,
                  dialect::EntitySettings &settings);
Result<bus::Catalog::Definition> readDefinition(bus::Connection &connection,
                                                const dialect::EntitySettings &entity);

/// As `Catalog::planUpdate` and `Catalog::update`.
Result<std::vector<std::string>> planPolicy(bus::Connection &connection,
                                            const dialect::EntitySettings &to,
                                            const std::vector<std::string> &keys);
Result<> applyPolicy(bus::Connection &connection, const dialect::EntitySettings &from,
                     const dialect::EntitySettings &to);

} // namespace weir::rabbitmq
