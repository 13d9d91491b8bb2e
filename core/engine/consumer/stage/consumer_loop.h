#pragma once

#include "core/engine/consumer/absentees.h"
#include "core/engine/consumer/records.h"
#include "core/engine/consumer/stage/triage.h"
#include "core/support/threads/serial_executor.h"

namespace weir::engine {

/// Moves a consumer's messages from part to part, for the life of one connection:
/// lanes, triage, handlers, records, perhaps a backoff, and the batcher.
class ConsumerLoop
{
public:
    struct Parts
    {
        const project::ConsumerSettings &settings;
        consumer::Records &records;
        ConsumerCounters &counters;
        bus::Route &route;
        StageContext &context;
        bool mayGiveBackFreely = true;
    };

    explicit ConsumerLoop(const Parts &parts);

    Result<> run();

private:
    using Delivery = consumer::Delivery;
    using DeliveryPointer = consumer::DeliveryPointer;
    using Deliveries = consumer::Deliveries;
    using Time = SteadyClock::time_point;

    Result<> work();
    void noteReasonsToYield();
    Result<> wait();
    bool hasWork();
    bool takesMessages() const;
    bool hasWoundDown();
    std::size_t roomForWaiting() const;
    void grantCredit();
    Result<> admit();
    Result<> prune();
    Result<> save();
    void settle(DeliveryPointer delivery);
    void settleAs(DeliveryPointer delivery, amqp::Outcome outcome);
    void abandonDue();
    void closeSettled();

    Parts m_parts;
    bus::Receiver &m_receiver;
    const bus::Capabilities &m_can;
    Tuning m_tuning;
    bool m_isYielding = false;
    Time m_yieldedAt;
    std::optional<Time> m_stopDeadline;
    Time m_locksHeldAt = SteadyClock::now(); ///< When all were last known to hold.
    bool m_hasLostLocks = false;
    int m_lostLocksOfNewest = 0; ///< Those behind it in the queue have probably lost as many.
    std::size_t m_bytesOfNewest = 0;
    std::size_t m_inHand = 0;

    consumer::KeyLanes m_lanes;
    consumer::Absentees m_absentees{m_receiver, m_lanes, m_parts.settings.retry.maxAttempts};
    Time m_nextFetch;
    bool m_areAbsentComing = false;
    Time m_nextPruning;
    consumer::HandlerPool m_pool;
    Deliveries m_unsaved;
    Triage m_triage{
        {m_pool, m_lanes, m_parts.counters, m_unsaved, m_parts.settings.retry.maxAttempts}};
    Deliveries m_saving; ///< Until `m_saved` is ready they belong to the executor's thread.
    Future<> m_saved;
    std::multimap<Time, DeliveryPointer> m_backingOff;
    bus::Batcher m_batcher;
    SerialExecutor m_executor{"records"};
};

} // namespace weir::engine
