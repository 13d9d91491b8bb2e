#pragma once

#include "core/bus/link.h"
#include "core/bus/rabbitmq/survey.h"
#include "core/message/message.h"

#include <memory>

namespace weir::rabbitmq {

struct RabbitQueue
{
    std::string type;       ///< "classic", "quorum" or "stream"
    std::int64_t ready = 0; ///< Without the messages in consumers' hands.
    std::int64_t consumers = 0;
    Properties arguments;
};

/// RabbitMQ's management over AMQP: requests in the manner of HTTP, on a pair of links.
class RabbitNode : private bus::Link
{
public:
    /// The connection keeps it.
    static Result<RabbitNode *> of(bus::Connection &connection);
    ~RabbitNode() override;

    /// Blocks, and gives the body of a good answer. An unknown request ends the AMQP session.
    Result<Value> request(std::string_view verb, const std::string &path, const Value &body = {});
    Result<RabbitQueue> queue(const std::string &node);
    /// Null where the management API does not answer, unless the endpoint names it or it has
    /// before.
    Result<const Survey *> survey(Milliseconds maxAge);
    /// Of an entity, by the project's word, by Weir's own naming, or else by what the broker shows.
    Result<DeadLetterRoute> deadLetterRoute(const std::string &path);

private:
    class Requests;

    explicit RabbitNode(bus::Connection &connection);
    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &) override {}

    std::unique_ptr<Requests> m_requests;
    std::optional<Result<Message>> m_reply;
    std::uint64_t m_lastId = 0;
    std::optional<Survey> m_survey;
    std::optional<SteadyClock::time_point> m_surveyedAt;
};

} // namespace weir::rabbitmq
