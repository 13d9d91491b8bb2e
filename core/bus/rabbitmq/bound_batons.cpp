#include "core/bus/rabbitmq/bound_batons.h"

#include "core/bus/rabbitmq/words.h"
#include "core/bus/rabbitmq/rabbit_node.h"

#include <QByteArray>

namespace weir::bus {
namespace {

constexpr const char *exchange = "amq.direct";
constexpr const char *bindingKey = "weir.baton";

} // namespace

BoundBatons::BoundBatons(Connection &connection, const std::string &input)
    : m_connection(connection), m_queue(dialect::rabbit::nameAt(connection.nodeOf(input)))
{}

Result<std::vector<BoundBatons::Entry>> BoundBatons::read() const
{
    WEIR_ASSIGN(RabbitNode * node, m_connection.rabbitNode());
    const std::string queue = QByteArray::fromStdString(m_queue).toPercentEncoding().toStdString();
    WEIR_ASSIGN(const Value list,
                node->request("GET", fmt::format("/bindings?src={}&dstq={}&key={}", exchange, queue,
                                                 bindingKey)));
    std::vector<Entry> entries;
    for (const std::string_view item :
         encoding::itemsOf(list.encoded()).value_or(encoding::Slices())) {
        const Properties binding = propertiesOf(item);
        const Properties arguments = propertiesOf(valueIn(binding, "arguments").encoded());
        entries.push_back({valueIn(arguments, "token").toText(),
                           valueIn(arguments, "holder").toText(),
                           valueIn(binding, "location").toText()});
    }
    return entries;
}

Result<> BoundBatons::replace(const std::string &token, const std::string &holder) const
{
    WEIR_ASSIGN(const std::vector<Entry> earlier, read());
    WEIR_ASSIGN(RabbitNode * node, m_connection.rabbitNode());
    const Value arguments =
        mapOf({{"holder", Value::text(holder)}, {"token", Value::text(token)}}, Value::text);
    WEIR_TRY(node->request("POST", "/bindings",
                           mapOf({{"source", Value::text(exchange)},
                                  {"destination_queue", Value::text(m_queue)},
                                  {"binding_key", Value::text(bindingKey)},
                                  {"arguments", arguments}},
                                 Value::text)));
    for (const Entry &entry : earlier) {
        if (entry.token != token || entry.holder != holder)
            WEIR_TRY(node->request("DELETE", entry.location));
    }
    return {};
}

} // namespace weir::bus
