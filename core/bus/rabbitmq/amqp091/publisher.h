#pragma once

#include "core/bus/rabbitmq/amqp091/client.h"
#include "core/bus/sender.h"

namespace weir::amqp091 {

/// Publishes, and gives the broker's confirmation of each message.
class Publisher : public Channel
{
public:
    explicit Publisher(Client &client);

    /// A message that reaches no queue fails.
    bus::Answer publish(std::string_view exchange, std::string_view key, const Content &content);
    bool hasRoom() const;

private:
    struct Unconfirmed
    {
        bus::Answer answer;
        std::size_t bodyHash; ///< A returned message does not come with its number.
    };

    void handle(amqp_method_number_t method, const void *arguments, Content &&content) override;
    void abort(const Error &reason) override;
    void conclude(std::uint64_t number, bool withEarlier, const Result<std::string> &outcome);

    std::map<std::uint64_t, Unconfirmed> m_unconfirmed;
    std::uint64_t m_published = 0;
};

} // namespace weir::amqp091
