// A stage's baton is in the arguments of a binding to its input that no message takes. That needs
// no entity, shows in no count, and goes when the queue does.

#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"

namespace weir::rabbitmq {
namespace {

constexpr const char *batonExchange = "amq.direct";
constexpr const char *bindingKey = "weir.baton";

} // namespace

Result<std::map<std::string, bus::Transport::Baton>> boundBatons(bus::Connection &connection,
                                                                 const std::string &address)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const Value list,
                node->request("GET", fmt::format("/bindings?src={}&dstq={}&key={}", batonExchange,
                                                 percentEncoded(nameAt(connection.nodeOf(address))),
                                                 bindingKey)));
    std::map<std::string, bus::Transport::Baton> batons;
    for (const std::string_view item :
         encoding::itemsOf(list.encoded()).value_or(encoding::Slices())) {
        const Properties binding = propertiesOf(item);
        const Properties arguments = propertiesOf(valueIn(binding, "arguments").encoded());
        batons[valueIn(binding, "location").toText()] = {valueIn(arguments, "token").toText(),
                                                         valueIn(arguments, "holder").toText()};
    }
    return batons;
}

Result<> bindBaton(bus::Connection &connection, const std::string &address,
                   const bus::Transport::Baton &baton)
{
    WEIR_ASSIGN(const auto earlier, boundBatons(connection, address));
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    const Value arguments = mapOf(
        {{"holder", Value::text(baton.holder)}, {"token", Value::text(baton.token)}}, Value::text);
    WEIR_TRY(
        node->request("POST", "/bindings",
                      mapOf({{"source", Value::text(batonExchange)},
                             {"destination_queue", Value::text(nameAt(connection.nodeOf(address)))},
                             {"binding_key", Value::text(bindingKey)},
                             {"arguments", arguments}},
                            Value::text)));
    for (const auto &[location, other] : earlier) {
        if (other.token != baton.token || other.holder != baton.holder)
            WEIR_TRY(node->request("DELETE", location));
    }
    return {};
}

} // namespace weir::rabbitmq
