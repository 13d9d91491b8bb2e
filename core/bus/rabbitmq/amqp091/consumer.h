#pragma once

#include "core/bus/rabbitmq/amqp091/publisher.h"
#include "core/bus/source.h"

namespace weir::amqp091 {

/// Takes a queue's messages. The protocol has no credit, only a limit on the messages that one
/// subscription may hold. So to change that, it subscribes again and then ends the old one, and a
/// few more messages may come than were asked for.
class Consumer : public bus::Source, private Channel
{
public:
    struct Queue
    {
        std::string name;
        bool isQuorum = false;
        /// A rejection carries no reason. So a rejected message goes here as a copy that has one.
        /// If this is empty or refuses it, the broker dead-letters the message.
        std::string deadLetters;
    };

    /// Nothing comes until it is asked.
    Consumer(Client &client, Queue queue, Use use, Handlers handlers);
    ~Consumer() override;

    /// Shows as the queue's consumer from now on, which brings one message.
    Result<> attach();

    std::size_t credit() const override { return m_wanted + room(); }
    void grant(std::size_t more) override { m_wanted += more; }
    void keepWithin(std::size_t most) override;
    void revoke() override { m_lowerLimit = 1; }
    void stop() override { subscribe(0); }
    bool isDraining() const override { return !m_cancelled.ready(); }
    Result<bool> fetchAtHand(std::size_t most) override;
    void settle(bus::Delivery delivery, const amqp::Outcome &outcome) override;
    Result<> awaitSettlements() override;
    std::int64_t consumers() const override;

private:
    struct Unsettled
    {
        std::uint64_t subscription = 0;
        std::optional<Message> message; ///< If it may have to be dead-lettered.
    };

    std::size_t room() const { return m_limit - std::min(m_limit, m_heldByLatest); }
    bool isFull() const { return m_heldByLatest + m_acceptedOfLatest >= m_limit; }
    void subscribe(std::size_t limit);
    Result<Counts> count();
    void giveBackAll();
    void deadLetter(std::uint64_t tag, const Properties &reasons);
    void acknowledge(std::uint64_t tag);
    void reject(std::uint64_t tag, bool requeues);
    /// Gives whether the latest subscription held it.
    bool release(std::uint64_t tag);

    void handle(amqp_method_number_t method, const void *arguments, Content &&content) override;
    void abort(const Error &reason) override { m_handlers.failure(*this, reason); }
    void doChores() override;
    bool isBusy() const override { return health() && !m_deadLettered.empty(); }
    void prepareToClose() override;

    Client &m_client;
    Queue m_queue;
    Use m_use;
    Handlers m_handlers;
    std::uint64_t m_subscription = 0; ///< The number of the latest.
    std::size_t m_limit = 0;          ///< Of the latest; 0 once it has ended.
    std::size_t m_heldByLatest = 0;
    std::size_t m_acceptedOfLatest = 0; ///< The broker has not been told yet.
    std::size_t m_wanted = 0;           ///< Beyond that limit.
    std::size_t m_lowerLimit = 0;       ///< For the next subscription; 0 for none.
    std::int64_t m_others = 0;          ///< The queue's consumers before the first subscription.
    bool m_hasAcknowledged = false;
    Future<Counts> m_cancelled = Future<Counts>::of({});
    std::map<std::uint64_t, Unsettled> m_unsettled; ///< By delivery tag.
    std::vector<std::uint64_t> m_accepted;          ///< Until the next write.
    std::unique_ptr<Publisher> m_deadLetters;
    std::deque<std::pair<std::uint64_t, bus::Answer>> m_deadLettered;
};

} // namespace weir::amqp091
