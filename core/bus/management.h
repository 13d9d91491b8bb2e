#pragma once

#include "core/bus/connection.h"
#include "core/message/message.h"

#include <map>

namespace weir::bus {

/// Works on a queue's messages without a link to it, on a bus that has locks and a safe peek. Each
/// call blocks.
class Management
{
public:
    virtual ~Management() = default;

    /// For each partition that has messages, a sequence number above theirs.
    using Ends = std::map<std::int64_t, std::int64_t>;

    /// One page, in rising sequence order, taking no lock. Only an empty page is the end. It is
    /// from the lowest partition that answers. A message that cannot be parsed comes as a stand-in.
    virtual Result<std::vector<Message>> peek(std::int64_t fromSequence, int count) = 0;
    /// Peeks page after page and partition after partition, until the end or until `visit` gives
    /// false. It leaves out what lies before the ends in `skipped`.
    virtual Result<> browse(std::int64_t fromSequence, int pageSize,
                            const std::function<bool(Message &)> &visit,
                            const Ends &skipped = {}) = 0;
    /// Found without reading all messages. One may be too low if a higher partition answers for it.
    virtual Result<Ends> ends() = 0;
    /// How many messages a whole browse should see. Empty if the bus does not tell us.
    virtual std::optional<std::int64_t> count() const = 0;

    /// After a peek has gone unanswered for so long, all fail at once until its answer comes.
    virtual void setPeekTimeout(Milliseconds timeout) = 0;
    virtual bool answersPeeks() const = 0;

    struct Deferred
    {
        std::string deliveryTag; ///< Of a delivery that there never was; it names the lock.
        Message message;
    };
    /// Locks a deferred message. Empty if there is none that is free.
    virtual Result<std::optional<Deferred>> receiveDeferred(std::int64_t sequence) = 0;
    /// Gives its sequence number. The message has the time in its annotation.
    virtual Result<std::int64_t> schedule(const Message &message) = 0;
    virtual Result<> cancelScheduled(std::int64_t sequence) = 0;
    /// Later requests are about this session, which the named link must hold.
    virtual void enterSession(std::string id, std::string linkName) = 0;
    enum class Disposition { Completed, Abandoned, DeferredAgain };
    virtual Result<> settle(const std::string &deliveryTag, Disposition disposition) = 0;

    /// Gives a function that is empty until the bus has answered, and then has the locks' new end.
    /// One lost lock fails them all.
    using Renewal = std::function<std::optional<Result<Timestamp>>()>;
    virtual Renewal renewLocks(const std::vector<std::string> &deliveryTags,
                               const std::string &receiverName) = 0;

    virtual Renewal renewSession(const std::string &id, const std::string &receiverName) = 0;
};

} // namespace weir::bus
