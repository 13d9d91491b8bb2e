#pragma once

#include "core/engine/dedupe_ledger.h"

#include <list>
#include <unordered_set>

namespace weir::engine {

/// Takes batches through the steps of the dedupe rules, for the life of one connection.
///
/// While the bus works on one batch the next is judged, unless the two share a key.
class DedupePipeline
{
public:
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
        std::vector<bus::Received> inputs;
        std::vector<dedupe::Case> cases; ///< One for each input.
        std::unordered_set<dedupe::Key, dedupe::KeyHash> keys;
        std::string transaction;
        std::vector<bus::Answer> beforeCommit;
        std::vector<bus::Answer> commit; ///< One for each input, once it is under way.
    };
    struct SetAside
    {
        dedupe::Case entry;
        bus::Answer answer;
    };

    Result<> work();
    bool canStart() const;
    bool canAdvance() const;

    Result<> gather();
    tl::expected<dedupe::Key, dedupe::Rejection> admit(const Message &input) const;
    Result<> start();
    Result<> advance();
    Result<> commit(Batch &batch);
    Result<> finish(Batch &batch);
    void accountForLeftovers();
    void account(const dedupe::Case &entry, const bus::Answer &answer);

    Parts m_parts;
    bus::Receiver &m_receiver;
    Batch m_next;
    std::optional<bus::Answer> m_declaredAhead;
    std::list<Batch> m_inFlight;
    std::deque<SetAside> m_setAside;
};

} // namespace weir::engine
