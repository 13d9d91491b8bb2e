#pragma once

#include "core/engine/dedupe/state_store.h"
#include "core/engine/stage/in_doubt_commits.h"
#include "core/engine/stage/stage.h"

namespace weir::engine {

/// Counts each message of a dedupe stage once, when it has left the input for good.
class DedupeCounters
{
public:
    DedupeCounters(std::string stage, StageContext &context);

    void record(std::span<const dedupe::Case> settled);
    /// The settlement went out and got no answer.
    void doubt(const dedupe::Case &unanswered);
    /// Counts the doubtful messages that are gone from the input. The others will come again.
    Result<> reconcile(bus::Receiver &input);

private:
    static std::string summaryOf(const dedupe::Case &change);

    std::string m_stage;
    StageContext &m_context;
    InDoubtCommits<dedupe::Case> m_inDoubt;
};

} // namespace weir::engine
