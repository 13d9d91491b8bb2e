#pragma once

#include "core/bus/transport.h"

#include <algorithm>

namespace weir::bus {

/// The bus's answer to one transfer or settlement. After a declare it holds the transaction's id.
using Answer = Future<std::string>;

/// Of answers that are all ready.
inline Result<> firstFailure(const std::vector<Answer> &answers)
{
    for (const Answer &answer : answers)
        WEIR_TRY(answer.result());
    return {};
}

/// Answers mostly come in order, so this looks at the last one first.
inline bool allReady(const std::vector<Answer> &answers)
{
    return std::all_of(answers.rbegin(), answers.rend(), std::mem_fn(&Answer::ready));
}

/// Sends to one entity. Only the bus's acceptance counts as success. Owned by its connection's
/// thread.
class Sender
{
public:
    static Result<std::unique_ptr<Sender>> open(Connection &connection, const std::string &address)
    {
        return connection.transport().openSender(connection, address);
    }
    virtual ~Sender() = default;

    virtual const std::string &address() const = 0;
    /// The reason, once it or its connection has ended.
    virtual Result<> health() const = 0;
    /// From now on a message that needs a partition key and has none gets one.
    virtual void givePartitionKeys() {}

    virtual std::size_t maxMessageBytes() const = 0;
    /// Fails with TooLarge if the bus could never take the message.
    virtual Result<> fits(const Message &message) const = 0;
    /// Without credit a message waits in memory, so bulk senders wait for this first.
    virtual bool hasCredit() const = 0;

    Answer send(const Message &message, const std::string &transaction = {})
    {
        const Result<> size = fits(message);
        return size ? transfer(message, transaction) : Answer::of(Failure(size.error()));
    }

private:
    virtual Answer transfer(const Message &message, const std::string &transaction) = 0;
};

} // namespace weir::bus
