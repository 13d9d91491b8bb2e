#pragma once

#include "core/engine/dedupe_ledger.h"
#include "core/engine/store_errands.h"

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
        const dedupe::Comparison &comparison;
        dedupe::StateStore &store;
        DedupeLedger &ledger;
        bus::Route &route;
        StageContext &context;
    };

    explicit DedupePipeline(const Parts &parts) : m_parts(parts), m_receiver(parts.route.receiver())
    {}

    Result<> run();

private:
    struct Batch
    {
        enum class Phase { Judging, Sending, Committing, Confirming };

        std::vector<bus::Received> inputs;
        std::vector<dedupe::Case> cases;    ///< One for each input.
        std::vector<std::size_t> keyHashes; ///< A collision only makes a batch wait.
        Phase phase = Phase::Judging;
        bus::Answer transaction;
        /// What the phase waits for from the bus. While committing, one for each input.
        std::vector<bus::Answer> answers;
        /// The store's work. Until it is ready, `inputs` and `cases` belong to its thread.
        Errands::Ticket stored;

        bool hasEndedPhase() const;
    };
    struct SetAside
    {
        dedupe::Case entry;
        bus::Answer answer;
    };

    Result<> work();
    bool canStart() const;
    bool canAdvance();
    Batch *nextToAdvance();

    Result<> gather();
    tl::expected<dedupe::Key, dedupe::Rejection> admit(const Message &input) const;
    void setAside(dedupe::Case entry, bus::Lock lock, const dedupe::Rejection &rejection);
    void setAsideContested(Batch &batch);
    void start();
    Result<> advance();
    Result<> send(Batch &batch);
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
    std::deque<SetAside> m_setAside;
    StoreErrands m_errands{m_parts.comparison, m_parts.store};
};

} // namespace weir::engine
