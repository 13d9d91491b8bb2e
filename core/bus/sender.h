#pragma once

#include "core/bus/link.h"
#include "core/message/message.h"

#include <algorithm>
#include <unordered_map>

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

/// A sending link. Only an answer of `accepted` counts as success.
class Sender : public Link
{
public:
    static Result<std::unique_ptr<Sender>> open(Connection &connection, const std::string &address);
    static Result<std::unique_ptr<Sender>> openCoordinator(Connection &connection);
    /// Its messages pass through `via`, and so can share a transaction with that entity's.
    static Result<std::unique_ptr<Sender>> openVia(Connection &connection, const std::string &via,
                                                   const std::string &address);

    /// From now on a message that needs a partition key and has none gets one.
    void givePartitionKeys() { m_givesPartitionKeys = true; }

    std::size_t maxMessageBytes() const;
    /// Fails with TooLarge if the bus could never take the message.
    Result<> fits(const Message &message) const;
    /// Without credit a message waits in memory, so bulk senders wait for this first.
    bool hasCredit() const;

    Answer send(const Message &original, const std::string &transaction = {});
    Answer sendEncoded(std::string_view bytes, const std::string &transaction = {});

private:
    Sender(Connection &connection, const std::string &address);

    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    bool makeWay(const Error &reason) override
    {
        abort(reason); // What crossed the detach on the wire fails, and the link lives on.
        return true;
    }

    std::unordered_map<pn_delivery_t *, Answer> m_unanswered;
    std::uint64_t m_nextTag = 0;
    bool m_carriesMessages; ///< Rather than requests.
    int m_creditsPerSend;
    bool m_givesPartitionKeys = false;
};

} // namespace weir::bus
