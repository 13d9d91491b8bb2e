// A stage's baton is in the arguments of a binding to its input that no message takes. That needs
// no entity, shows in no count, and goes when the queue does.

#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/transport.h"
#include <algorithm>

namespace weir::rabbitmq {
namespace {

RabbitNode::Binding batonBinding(const bus::Connection &connection, const std::string &address)
{
    return {"amq.direct", connection.nodeOf(address), "weir.baton"};
}

bus::Transport::Baton batonIn(const RabbitNode::Binding &binding)
{
    return {valueIn(binding.arguments, "token").toText(),
            valueIn(binding.arguments, "holder").toText()};
}

} // namespace

Result<std::vector<bus::Transport::Baton>> boundBatons(bus::Connection &connection,
                                                       const std::string &address)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const auto bindings, node->bindings(batonBinding(connection, address)));
    std::vector<bus::Transport::Baton> batons;
    std::ranges::transform(bindings, std::back_inserter(batons), batonIn);
    return batons;
}

Result<> bindBaton(bus::Connection &connection, const std::string &address,
                   const bus::Transport::Baton &baton)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    RabbitNode::Binding binding = batonBinding(connection, address);
    WEIR_ASSIGN(const auto earlier, node->bindings(binding));
    binding.arguments = {{"holder", Value::text(baton.holder)},
                         {"token", Value::text(baton.token)}};
    WEIR_TRY(node->bind(binding));
    for (const RabbitNode::Binding &other : earlier) {
        if (batonIn(other).token != baton.token || batonIn(other).holder != baton.holder)
            WEIR_TRY(node->unbind(other));
    }
    return {};
}

} // namespace weir::rabbitmq
