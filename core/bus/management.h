#pragma once

#include "core/bus/connection.h"
#include "core/message/message.h"
#include <map>

namespace proton {
class value;
}

namespace weir::bus {

class RequestChannel;

/// The `$management` node of one queue, subscription or dead-letter queue.
class Management
{
public:
    static Result<std::unique_ptr<Management>> open(Connection &connection,
                                                    const std::string &address);
    ~Management();

    /// One page, in rising sequence order, taking no lock. Only an empty page is the end.
    Result<std::vector<Message>> peek(std::int64_t fromSequence, int count);
    /// Peeks page after page, until the end or until `visit` gives false.
    Result<> browse(std::int64_t fromSequence, int pageSize,
                    const std::function<bool(Message &)> &visit);
    /// A sequence number above every message's, found in a few requests however many there are.
    Result<std::int64_t> end();

    struct Deferred
    {
        std::string deliveryTag; ///< Of a delivery that there never was; it names the lock.
        Message message;
    };
    /// Locks a deferred message. Empty if there is none that is free.
    Result<std::optional<Deferred>> receiveDeferred(std::int64_t sequence);
    /// Gives its sequence number. The message has the time in its annotation.
    Result<std::int64_t> schedule(const Message &message);
    Result<> cancelScheduled(std::int64_t sequence);
    /// Later requests are about this session, which the named link must hold.
    void enterSession(std::string id, std::string linkName);
    // These settle without a link.
    Result<> complete(const std::string &deliveryTag) { return settle(deliveryTag, "completed"); }
    Result<> abandon(const std::string &deliveryTag) { return settle(deliveryTag, "abandoned"); }
    Result<> deferAgain(const std::string &deliveryTag) { return settle(deliveryTag, "defered"); }

    /// Gives a function that is empty until the bus has answered, and then has the locks' new end.
    /// One lost lock fails them all.
    using Renewal = std::function<std::optional<Result<Timestamp>>()>;
    Renewal renewLocks(const std::vector<std::string> &deliveryTags,
                       const std::string &receiverName);

    Renewal renewSession(const std::string &id, const std::string &receiverName);

private:
    Management(Connection &connection, std::unique_ptr<RequestChannel> channel);
    Result<> settle(const std::string &deliveryTag, const char *status);
    /// Waits for the budget, and tries again for a while if it is throttled.
    Result<proton::value> call(const char *operation,
                               std::map<std::string, proton::value> arguments);

    Connection &m_connection;
    std::unique_ptr<RequestChannel> m_channel;
    std::string m_session;
    std::string m_sessionLink;
};

} // namespace weir::bus
