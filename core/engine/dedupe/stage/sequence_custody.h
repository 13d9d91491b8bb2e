#pragma once

#include "core/engine/dedupe/stage/custody.h"

#include <set>

namespace weir::engine {

/// Custody by sequence numbers: each one below a message must have been judged here, or still be
/// in the queue, or be a dead letter. Any other went to somebody else.
class SequenceCustody : public Custody
{
public:
    SequenceCustody(const Parts &parts, bool isStoreShared)
        : Custody(parts), m_isStoreShared(isStoreShared)
    {}

    Result<> begin() override;
    Result<> review(std::vector<bus::Received> &inputs) override;
    Result<std::optional<dedupe::Evidence>> vouch() override;
    Result<> endDoubt() override;

    /// Messages went to somebody else while this engine was at work.
    bool hasMetRival() const { return m_hasMetRival; }
    /// Takes nothing until a message has waited for a few seconds.
    Result<> standBy();

private:
    using Run = dedupe::SequenceSet::Run;

    Result<> openPartition(std::int64_t sequence);
    void checkNumbering(const dialect::Position &position);
    Result<> explain(Run range);
    Result<> lookInQueue(Run range, dedupe::SequenceSet &missing);
    void lookAmongDeadLetters(Run range, dedupe::SequenceSet &missing);

    bool m_isStoreShared;
    dedupe::Evidence m_evidence;
    dedupe::SequenceSet &m_accountedFor = m_evidence.accountedFor;
    std::set<std::int64_t> m_partitionsLookedAt;
    std::unique_ptr<bus::Management> m_deadLetters;
    SteadyClock::time_point m_nextLook;
    std::int64_t m_lastReviewed = 0;
    /// No dead connection holds a later message, since the bus hands out the oldest first.
    std::int64_t m_firstUntouched = INT64_MAX;
    bool m_hasSeenScheduled = false;
    bool m_hasBegun = false;
    bool m_hasJudged = false;
    bool m_hasMetRival = false;
};

} // namespace weir::engine
