#pragma once

#include "core/bus/dialect/partition.h"
#include "core/engine/dedupe/stage/custody.h"
#include "core/engine/dedupe/stage/dedupe_counters.h"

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
        DedupeCounters &counters;
        bus::Route &route;
        StageContext &context;
    };

    explicit DedupePipeline(const Parts &parts) : m_parts(parts), m_receiver(parts.route.receiver())
    {}

    Result<> run();

private:
    /// An input that has no output. Without a rejection it is a withdrawal, and is completed.
    struct Aside
    {
        bus::Lock lock{};
        dedupe::Case entry;
        std::optional<dedupe::Rejection> rejection;
        bus::Answer answer;
    };

    struct Batch : StoreExecutor::Judgement
    {
        enum class Phase { Judging, Sending, Committing, Confirming };

        std::vector<Aside> asides;
        std::vector<std::size_t> keyHashes; ///< A collision only makes a batch wait.
        Phase phase = Phase::Judging;
        bus::Answer transaction;
        /// What the phase waits for from the bus. While committing, one for each input.
        std::vector<bus::Answer> answers;
        /// The store's work. Until it is ready, `inputs` and `cases` belong to its thread.
        Future<> stored;

        bool hasOutputs = false; ///< Each input that goes out has become its output.
        std::optional<dialect::Partition> partition;
        /// While sending, the input of each answer to a send. Those answers come first.
        std::vector<std::size_t> sent;
        std::size_t firstUnsent = 0;
        std::optional<SteadyClock::time_point> resendAt;

        bool isEmpty() const { return inputs.empty() && asides.empty(); }
        bool hasEndedPhase() const;
        void reject(std::size_t index, dedupe::Rejection rejection);
    };
    Result<> work();
    bool takesMessages() const;
    bool isFinished() const;
    bool canStart() const;
    bool canAdvance();
    Batch *nextToAdvance();

    Result<> gather();
    tl::expected<dedupe::Key, dedupe::Rejection> admit(const Message &input) const;
    Message outputFor(Message input, const dedupe::Case &entry,
                      const dialect::Position &identity) const;
    Result<> start();
    Result<> advance();
    Result<> endPhase(Batch &batch);
    void makeOutputs(Batch &batch);
    bool goesOut(const dedupe::Case &entry) const;
    Result<> send(Batch &batch);
    Result<> sendAgain(Batch &batch);
    Result<> commit(Batch &batch);
    Result<> confirm(Batch &batch);
    Result<> finish();
    void accountForLeftovers();
    void account(const dedupe::Case &entry, const bus::Answer &answer);

    Parts m_parts;
    bus::Receiver &m_receiver;
    Batch m_next;
    std::list<Batch> m_inFlight;
    std::unordered_set<std::size_t> m_keyHashesInFlight;
    std::deque<Aside> m_setAside;
    bool m_isWaiting = false;
};

} // namespace weir::engine
