#pragma once

#include "core/consumer/handler_pool.h"
#include "core/consumer/key_lanes.h"
#include "core/consumer/records.h"
#include "core/consumer/settler.h"
#include "core/engine/consumer_ledger.h"
#include "core/engine/errands.h"

namespace weir::engine {

/// Moves a consumer's messages from part to part, for the life of one connection:
/// lanes, handlers, records, perhaps a backoff, and the settler.
class ConsumerLoop
{
public:
    struct Parts
    {
        const project::ConsumerSettings &settings;
        consumer::Records &records;
        ConsumerLedger &ledger;
        bus::Route &route;
        StageContext &context;
    };

    explicit ConsumerLoop(const Parts &parts);

    Result<> run();

private:
    using Job = consumer::Job;
    using JobPointer = consumer::JobPointer;
    using Jobs = consumer::Jobs;
    using Time = SteadyClock::time_point;

    Result<> work();
    Result<> wait();
    bool hasWork() const;
    bool hasWoundDown();

    void grantCredit();
    JobPointer jobFor(bus::Received received) const;
    Result<> admit();
    bool isStillQueued(const dialect::Position &position);
    void dispatch();
    void judge(JobPointer job, ConsumerLedger::Source source);
    Result<> save();
    void settle(JobPointer job);
    void abandonDue();
    void closeSettled();

    Parts m_parts;
    bus::Receiver &m_receiver;
    const dialect::Capabilities &m_can;
    Tuning m_tuning;
    bool m_isYielding = false;
    std::optional<Time> m_stopDeadline;
    std::size_t m_inHand = 0;

    consumer::KeyLanes m_lanes;
    std::deque<JobPointer> m_ready;  ///< Held back from the handlers, while paused.
    std::deque<JobPointer> m_probed; ///< They failed while paused, and have lost no delivery.
    consumer::HandlerPool m_pool;
    Jobs m_unsaved;
    Jobs m_saving; ///< Until `m_saved` is ready they belong to the errand's thread.
    Errands::Ticket m_saved;
    std::multimap<Time, JobPointer> m_backingOff;
    consumer::Settler m_settler;

    int m_probes = 0;
    Time m_nextProbe;
    Errands m_errands;
};

} // namespace weir::engine
