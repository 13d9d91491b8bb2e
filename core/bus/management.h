#pragma once

#include "core/bus/connection.h"
#include "core/message/message.h"
#include <map>
#include <set>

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

    /// For each partition that has messages, a sequence number above theirs.
    using Ends = std::map<std::int64_t, std::int64_t>;

    /// One page, in rising sequence order, taking no lock. Only an empty page is the end. It is
    /// from the lowest partition that answers. A message that cannot be parsed comes as a stand-in.
    Result<std::vector<Message>> peek(std::int64_t fromSequence, int count);
    /// Peeks page after page and partition after partition, until the end or until `visit` gives
    /// false. It leaves out what lies before the ends in `skipped`.
    Result<> browse(std::int64_t fromSequence, int pageSize,
                    const std::function<bool(Message &)> &visit, const Ends &skipped = {});
    /// Found without reading all messages. One may be too low if a higher partition answers for it.
    Result<Ends> ends();
    /// A sequence number above every message's.
    Result<std::int64_t> end();
    /// How many messages a whole browse should see. Empty if the bus does not tell us.
    std::optional<std::int64_t> count() const;

    /// After a peek has gone unanswered for so long, all fail at once until its answer comes.
    void setPeekTimeout(Milliseconds timeout) { m_peekTimeout = timeout; }
    bool answersPeeks() const { return !m_isPeekOverdue || !m_isPeekOverdue(); }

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
    Management(Connection &connection, std::string address,
               std::unique_ptr<RequestChannel> channel);
    /// What one peek request gives. Its messages may lack their numbers.
    Result<std::vector<Message>> ask(std::int64_t fromSequence, int count);
    Result<std::vector<Message>> askNumbered(std::int64_t fromSequence, int count);
    Result<std::vector<Message>> lowestPage(std::int64_t fromSequence, std::vector<Message> page);
    /// The first number from which a peek no longer starts with a message that `matches`.
    Result<std::int64_t> gallop(std::int64_t fromSequence,
                                const std::function<bool(const Message &)> &matches);
    Result<> settle(const std::string &deliveryTag, const char *status);
    /// Waits for the budget, and tries again for a while if it is throttled.
    Result<proton::value> call(const char *operation,
                               std::map<std::string, proton::value> arguments);

    Connection &m_connection;
    std::string m_address;
    std::unique_ptr<RequestChannel> m_channel;
    std::set<std::int64_t> m_partitions; ///< All that have answered so far.
    Milliseconds m_peekTimeout = std::chrono::minutes(1);
    std::function<bool()> m_isPeekOverdue;
    std::string m_session;
    std::string m_sessionLink;
};

} // namespace weir::bus
