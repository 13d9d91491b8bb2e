#pragma once

#include "core/engine/consumer/absentees.h"
#include "core/engine/consumer/handler_pool.h"
#include "core/engine/consumer/key_lanes.h"
#include "core/engine/consumer/records.h"
#include "core/engine/consumer/stage/consumer_counters.h"
#include "core/support/threads/serial_executor.h"

namespace weir::engine {

/// Moves a consumer's messages from part to part, for the life of one connection:
/// lanes, handlers, records, perhaps a backoff, and the batcher.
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

    /// It failed on its last attempt, and it is not known yet whether it or the backend is at
    /// fault.
    struct Undecided
    {
        DeliveryPointer delivery;
        ConsumerCounters::Source source;
        Time since;
        DeliveryPointer witness; ///< The next of its key, which was let past to show that.
        bool hasAsked = false;
    };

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
    void dispatch();
    void judge(DeliveryPointer delivery, ConsumerCounters::Source source, bool isOutage = false);
    void decide();
    bool decide(Undecided &open);
    void keepAsProbe(DeliveryPointer delivery);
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
    std::size_t m_inHand = 0;

    consumer::KeyLanes m_lanes;
    consumer::Absentees m_absentees{m_receiver, m_lanes, m_parts.settings.retry.maxAttempts};
    Time m_nextFetch;
    bool m_areAbsentComing = false;
    Time m_nextPruning;
    std::deque<DeliveryPointer> m_ready;  ///< Held back from the handlers, while paused.
    std::deque<DeliveryPointer> m_probed; ///< They failed while paused, and have lost no delivery.
    std::list<Undecided> m_undecided;
    consumer::HandlerPool m_pool;
    Deliveries m_unsaved;
    Deliveries m_saving; ///< Until `m_saved` is ready they belong to the executor's thread.
    Future<> m_saved;
    std::multimap<Time, DeliveryPointer> m_backingOff;
    bus::Batcher m_batcher;

    int m_probes = 0;
    Time m_nextProbe;
    SerialExecutor m_executor{"records"};
};

} // namespace weir::engine
