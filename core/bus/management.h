#pragma once

#include "core/bus/connection.h"
#include "core/message/message.h"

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

    /// Gives a function that is empty until the bus has answered, and then has the lock's new end.
    using Renewal = std::function<std::optional<Result<Timestamp>>()>;
    Renewal renewLock(std::string_view deliveryTag, const std::string &receiverName);

private:
    Management(Connection &connection, std::unique_ptr<RequestChannel> channel);

    Connection &m_connection;
    std::unique_ptr<RequestChannel> m_channel;
};

} // namespace weir::bus
