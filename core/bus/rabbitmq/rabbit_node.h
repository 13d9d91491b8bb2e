#pragma once

#include "core/bus/connection.h"
#include "core/bus/rabbitmq/survey.h"
#include "core/message/value.h"

#include <memory>

namespace weir::amqp091 {
class Client;
}

namespace weir::rabbitmq {

struct RabbitQueue
{
    std::string type;       ///< "classic", "quorum" or "stream"; empty if the broker does not say.
    std::int64_t ready = 0; ///< Without the messages in consumers' hands.
    std::int64_t consumers = 0;
    Properties arguments;
    bool isAutoDelete = false; ///< It goes, with its messages, when its last consumer does.

    /// As much as AMQP shows of what a survey would.
    Survey::Queue withoutPolicy() const { return {type, ready, consumers, arguments}; }
};

/// The broker at the end of one connection: its queues, exchanges and bindings. Each call blocks.
/// Queues and exchanges go by their nodes, such as /queues/orders.
class RabbitNode
{
public:
    struct Binding
    {
        std::string exchange; ///< Its name.
        std::string target;
        std::string key;
        Properties arguments;
        std::string location; ///< Of one that was found, where the broker gives it one.
    };

    /// The connection keeps it.
    static Result<RabbitNode *> of(bus::Connection &connection);
    /// Ends its AMQP 0-9-1 in good order, if it has any.
    static void close(bus::Connection &connection);
    virtual ~RabbitNode();

    Result<RabbitQueue> queue(const std::string &node);
    /// Those with the exchange, target and key of `like`.
    virtual Result<std::vector<Binding>> bindings(const Binding &like) = 0;
    virtual Result<> putQueue(const std::string &node, const Properties &arguments) = 0;
    virtual Result<> putExchange(const std::string &node, const char *type,
                                 const Properties &arguments) = 0;
    virtual Result<> remove(const std::string &node) = 0;
    virtual Result<> bind(const Binding &binding) = 0;
    virtual Result<> unbind(const Binding &found) = 0;

    /// Null where the management API does not answer, unless the endpoint names it or it has
    /// before.
    Result<const Survey *> survey(Milliseconds maxAge);
    /// Of an entity, by the project's word, by Weir's own naming, or else by what the broker shows.
    Result<DeadLetterRoute> deadLetterRoute(const std::string &path);
    /// False if it cannot tell.
    bool hasNoQueueNamed(const std::string &name);
    /// It connects at the first call.
    Result<amqp091::Client *> client();

protected:
    explicit RabbitNode(bus::Connection &connection);

    bus::Connection &m_connection;

private:
    virtual Result<RabbitQueue> readQueue(const std::string &node) = 0;

    std::unique_ptr<amqp091::Client> m_client;
    std::optional<Survey> m_survey;
    std::optional<SteadyClock::time_point> m_surveyedAt;
    std::map<std::string, bool> m_missingQueues;
};

// Its two kinds.
Result<std::shared_ptr<RabbitNode>> nodeOverAmqp10(bus::Connection &connection);
Result<std::shared_ptr<RabbitNode>> nodeOverAmqp091(bus::Connection &connection);

} // namespace weir::rabbitmq
