// AMQP 0-9-1 can count and change, but only the management API shows what a queue or a binding is.

#include "core/bus/rabbitmq/amqp091/client.h"
#include "core/bus/rabbitmq/management_api.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"

namespace weir::rabbitmq {
namespace {

using amqp091::bytesOf;

class Amqp091Node : public RabbitNode
{
public:
    explicit Amqp091Node(bus::Connection &connection) : RabbitNode(connection) {}

    Result<std::vector<Binding>> bindings(const Binding &like) override
    {
        WEIR_TRY(survey(std::chrono::hours(1)).and_then([](const Survey *all) {
            return all ? Result<>()
                       : fail(ErrorKind::Denied,
                              "Over AMQP 0-9-1, bindings show only in RabbitMQ's management API. "
                              "Name it in the URL: ?management=http://HOST:PORT");
        }));
        WEIR_ASSIGN(auto found, readBindings(m_connection.endpoint(), like.exchange, like.target,
                                             like.key, m_connection.options().stop));
        std::vector<Binding> all;
        for (Properties &arguments : found)
            all.push_back({like.exchange, like.target, like.key, std::move(arguments)});
        return all;
    }

    Result<> putQueue(const std::string &node, const Properties &arguments) override
    {
        amqp091::Pool pool;
        const amqp_queue_declare_t queue{
            .queue = pool.copy(nameAt(node)), .durable = 1, .arguments = tableOf(arguments, pool)};
        m_isSurveyBehind = true;
        return change(AMQP_QUEUE_DECLARE_METHOD, &queue);
    }

    Result<> putExchange(const std::string &node, const char *type,
                         const Properties &arguments) override
    {
        amqp091::Pool pool;
        const amqp_exchange_declare_t exchange{.exchange = pool.copy(nameAt(node)),
                                               .type = bytesOf(type),
                                               .durable = 1,
                                               .arguments = tableOf(arguments, pool)};
        return change(AMQP_EXCHANGE_DECLARE_METHOD, &exchange);
    }

    Result<> remove(const std::string &node) override
    {
        const std::string name = nameAt(node);
        const amqp_queue_delete_t queue{.queue = bytesOf(name)};
        const amqp_exchange_delete_t exchange{.exchange = bytesOf(name)};
        return isExchange(node) ? change(AMQP_EXCHANGE_DELETE_METHOD, &exchange)
                                : change(AMQP_QUEUE_DELETE_METHOD, &queue);
    }

    Result<> bind(const Binding &binding) override
    {
        amqp091::Pool pool;
        const amqp_queue_bind_t queue{
            0, pool.copy(nameAt(binding.target)), bytesOf(binding.exchange), bytesOf(binding.key),
            0, tableOf(binding.arguments, pool)};
        const amqp_exchange_bind_t exchange{0, queue.queue,    queue.exchange, queue.routing_key,
                                            0, queue.arguments};
        return isExchange(binding.target) ? change(AMQP_EXCHANGE_BIND_METHOD, &exchange)
                                          : change(AMQP_QUEUE_BIND_METHOD, &queue);
    }

    Result<> unbind(const Binding &found) override
    {
        amqp091::Pool pool;
        const amqp_queue_unbind_t queue{0, pool.copy(nameAt(found.target)), bytesOf(found.exchange),
                                        bytesOf(found.key), tableOf(found.arguments, pool)};
        return change(AMQP_QUEUE_UNBIND_METHOD, &queue);
    }

private:
    Result<RabbitQueue> readQueue(const std::string &node) override
    {
        const std::string name = nameAt(node);
        WEIR_ASSIGN(amqp091::Channel * open, channel());
        WEIR_ASSIGN(const auto counts, open->countsOf(name));
        WEIR_ASSIGN(const Survey *all,
                    survey(std::chrono::seconds(std::exchange(m_isSurveyBehind, false) ? 0 : 30)));
        if (all && !all->queues.contains(name)) {
            WEIR_ASSIGN(all, survey({}));
        }
        RabbitQueue queue{.ready = counts.ready, .consumers = counts.consumers};
        if (all && all->queues.contains(name)) {
            queue.type = all->queues.at(name).type;
            queue.isAutoDelete = all->queues.at(name).isAutoDelete;
            queue.arguments = all->queues.at(name).arguments;
        }
        return queue;
    }

    Result<amqp091::Channel *> channel()
    {
        WEIR_ASSIGN(amqp091::Client * open, client());
        if (!m_channel || !m_channel->health())
            m_channel.emplace(*open);
        return &*m_channel;
    }

    Result<> change(amqp_method_number_t method, const void *arguments)
    {
        WEIR_TRY(m_connection.endpoint().checkWritable());
        WEIR_ASSIGN(amqp091::Channel * open, channel());
        WEIR_TRY(open->call(method, arguments));
        return {};
    }

    std::optional<amqp091::Channel> m_channel;
    bool m_isSurveyBehind = false;
};

} // namespace

Result<std::shared_ptr<RabbitNode>> nodeOverAmqp091(bus::Connection &connection)
{
    auto node = std::make_shared<Amqp091Node>(connection);
    WEIR_TRY(node->client());
    return node;
}

} // namespace weir::rabbitmq
