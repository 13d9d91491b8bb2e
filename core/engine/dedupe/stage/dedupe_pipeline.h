#pragma once

#include "core/engine/dedupe/stage/dedupe_counters.h"
#include "core/engine/dedupe/stage/deletions.h"

#include <list>
#include <unordered_set>

namespace weir::engine {

/// Takes batches through the steps of the dedupe rules, for the life of one connection.
///
/// Several batches are under way at once, unless they share a key, so that the bus and the disk
/// work side by side. None overtakes another.
class DedupePipeline
{
public:
    static constexpr std::size_t batchSize = dialect::limit::messagesPerTransaction;
    static constexpr std::size_t batchesInFlight = 16;
    static constexpr std::size_t prefetch = (batchesInFlight + 1) * batchSize;

    struct Parts
    {
        const project::DedupeSettings &settings;
        StoreExecutor &executor;
        Custody &custody;
        Deletions &deletions;
        IgnoredFields &fields;
        DedupeCounters &counters;
        bus::Route &route;
        StageContext &context;
    };

    explicit DedupePipeline(const Parts &parts);

    Result<> run();

private:
    /// An input that has no output. Without a rejection it is a note to the stage, and is
    /// completed.
    struct Aside
    {
        bus::Lock lock{};
        dedupe::Case entry;
        std::optional<dedupe::Rejection> rejection;
    };

    struct Batch : StoreExecutor::Judgement
    {
        enum class Phase { Judging, Moving, Confirming };

        std::vector<Aside> asides;
        std::vector<std::size_t> keyHashes; ///< A collision only makes a batch wait.
        std::optional<dialect::Partition> partition;
        Phase phase = Phase::Judging;
        /// The store's work. Until it is ready, what it was given belongs to its thread.
        Future<> stored;
        bus::Batcher::Batch *onBus = nullptr; ///< While judging.
        std::size_t moving = 0;
        std::vector<dedupe::Case> gone;
        std::vector<bus::Lock> goneLocks;

        bool isEmpty() const { return inputs.empty() && asides.empty(); }
    };

    /// What the batcher knows an input by.
    using Place = std::pair<Batch *, std::size_t>;

    Result<> work();
    bool takesMessages() const;
    bool isFinished() const;
    bool canStart() const;
    Batch *nextToAdvance();

    Result<> gather();
    tl::expected<dedupe::Key, dedupe::Rejection> admit(Message &input) const;
    void addCase(bus::Received input, dedupe::Case entry);
    void addKeyless(bus::Received input, dedupe::Case entry, dedupe::Rejection rejection);
    Result<> rest(const std::function<bool()> &hasWork);
    Outgoing outputFor(Message input, const dedupe::Case &entry,
                       const dialect::Position &identity) const;
    Result<> start();
    Result<> advance();
    bool goesOut(const dedupe::Case &entry) const;
    Result<> move(Batch &batch);
    void setAside(Aside aside);
    Result<bus::Batcher::Remedy> remedyFor(const bus::Batcher::Refusal &refusal);
    Result<> noteFinished(const bus::Move &finished);
    Result<> finish();
    void accountForLeftovers();

    Parts m_parts;
    bus::Receiver &m_receiver;
    Batch m_next;
    std::list<Batch> m_inFlight;
    std::unordered_set<std::size_t> m_keyHashesInFlight;
    bus::Batcher m_batcher;
    bool m_isWaiting = false;
};

} // namespace weir::engine
