#pragma once

#include "core/bus/endpoint.h"
#include "core/bus/rabbitmq/survey.h"
#include "core/support/json/node.h"

#include <stop_token>

// The HTTP API of RabbitMQ's management plug-in. AMQP can neither list queues nor show policies.
namespace weir::rabbitmq {

/// Empty if the endpoint names none, and its port is not the usual one that would suggest it.
std::string managementUrlOf(const bus::Endpoint &endpoint);

Result<Survey> readSurvey(const bus::Endpoint &endpoint, const std::stop_token &stop);
/// The arguments of each binding from an exchange to a node that has this key.
Result<std::vector<Properties>> readBindings(const bus::Endpoint &endpoint,
                                             const std::string &exchange, const std::string &target,
                                             const std::string &key, const std::stop_token &stop);

/// Its pattern, priority and definition; null if there is none of that name.
Result<json::Node> readPolicy(const bus::Endpoint &endpoint, const std::string &name,
                              const std::stop_token &stop);
Result<> putPolicy(const bus::Endpoint &endpoint, const std::string &name, const json::Node &policy,
                   const std::stop_token &stop);
Result<> removePolicy(const bus::Endpoint &endpoint, const std::string &name,
                      const std::stop_token &stop);

} // namespace weir::rabbitmq
