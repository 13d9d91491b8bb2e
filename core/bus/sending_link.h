#pragma once

#include "core/bus/link.h"
#include "core/bus/sender.h"

#include <deque>
#include <unordered_map>

namespace weir::bus {

/// A sender over AMQP 1.0.
class SendingLink : public Sender, public Link
{
public:
    static Result<std::unique_ptr<SendingLink>> open(Connection &connection,
                                                     const std::string &address);
    static Result<std::unique_ptr<SendingLink>> openCoordinator(Connection &connection);
    /// Its messages pass through `via`, and so can share a transaction with that entity's.
    static Result<std::unique_ptr<SendingLink>>
    openVia(Connection &connection, const std::string &via, const std::string &address);

    const std::string &address() const override { return Link::address(); }
    Result<> health() const override { return Link::health(); }
    void givePartitionKeys() override { m_givesPartitionKeys = true; }
    std::size_t maxMessageBytes() const override;
    Result<> fits(const Message &message) const override;
    bool hasCredit() const override;

    Answer sendEncoded(std::string bytes, const std::string &transaction = {});

private:
    struct Unsent
    {
        std::string bytes;
        std::string transaction;
        Answer answer;
    };

    SendingLink(Connection &connection, const std::string &address);

    Answer transfer(const Message &message, const std::string &transaction) override;
    void noteCredit() override;
    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    bool makeWay(const Error &reason) override
    {
        abort(reason); // What crossed the detach on the wire fails, and the link lives on.
        return true;
    }

    /// They wait for credit here, since Proton goes through all that it holds for each write.
    std::deque<Unsent> m_unsent;
    std::unordered_map<pn_delivery_t *, Answer> m_unanswered;
    std::uint64_t m_nextTag = 0;
    bool m_carriesMessages; ///< Rather than requests.
    int m_creditsPerSend;
    bool m_givesPartitionKeys = false;
};

} // namespace weir::bus
