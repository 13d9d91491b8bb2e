#pragma once

#include "core/bus/management.h"
#include "core/bus/servicebus/request_channel.h"

#include <set>

namespace weir::servicebus {

/// The `$management` node of one queue, subscription or dead-letter queue.
class ManagementNode : public bus::Management
{
public:
    ManagementNode(bus::Connection &connection, std::string address,
                   std::unique_ptr<RequestChannel> channel)
        : m_connection(connection), m_address(std::move(address)), m_channel(std::move(channel))
    {}

    Result<std::vector<Message>> peek(std::int64_t fromSequence, int count) override;
    Result<> browse(std::int64_t fromSequence, int pageSize,
                    const std::function<bool(Message &)> &visit, const Ends &skipped) override;
    Result<Ends> ends() override;
    std::optional<std::int64_t> count() const override;
    void setPeekTimeout(Milliseconds timeout) override { m_peekTimeout = timeout; }
    bool answersPeeks() const override { return !m_overduePeek || m_overduePeek->ready(); }

    Result<std::optional<Deferred>> receiveDeferred(std::int64_t sequence) override;
    Result<std::int64_t> schedule(const Message &message) override;
    Result<> cancelScheduled(std::int64_t sequence) override;
    void enterSession(std::string id, std::string linkName) override;
    Result<> settle(const std::string &deliveryTag, Disposition disposition) override;
    Renewal renewLocks(const std::vector<std::string> &deliveryTags,
                       const std::string &receiverName) override;
    Renewal renewSession(const std::string &id, const std::string &receiverName) override;

private:
    /// What one peek request gives. Its messages may lack their numbers.
    Result<std::vector<Message>> ask(std::int64_t fromSequence, int count);
    Result<std::vector<Message>> askNumbered(std::int64_t fromSequence, int count);
    Result<std::vector<Message>> lowestPage(std::int64_t fromSequence, std::vector<Message> page);
    /// The first number from which a peek no longer starts with a message that `matches`.
    Result<std::int64_t> gallop(std::int64_t fromSequence,
                                const std::function<bool(const Message &)> &matches);
    /// Waits for the budget, and tries again for a while if it is throttled.
    Result<proton::value> call(const char *operation, amqp::ControlMap arguments);

    bus::Connection &m_connection;
    std::string m_address;
    std::unique_ptr<RequestChannel> m_channel;
    std::set<std::int64_t> m_partitions; ///< All that have answered so far.
    Milliseconds m_peekTimeout = std::chrono::minutes(1);
    std::optional<RequestChannel::Reply> m_overduePeek;
    std::string m_session;
    std::string m_sessionLink;
};

} // namespace weir::servicebus
