#include "core/engine/dedupe/stage/dedupe_counters.h"

#include "core/support/text.h"

namespace weir::engine {
namespace {

using dedupe::Case;
using metrics::StageStatus;

// Describing a change costs more than judging it, and nobody can read thousands a second.
constexpr std::size_t changesShownPerBatch = 8;

/// A new key that comes again after a fault is still new.
dedupe::Verdict countedAs(const Case &done)
{
    return done.verdict == dedupe::Verdict::Changed && done.isFirst && !done.deletes
               ? dedupe::Verdict::New
               : done.verdict;
}

} // namespace

DedupeCounters::DedupeCounters(std::string stage, StageContext &context)
    : m_stage(std::move(stage)), m_context(context)
{}

void DedupeCounters::record(std::span<const Case> settled)
{
    if (settled.empty())
        return;
    std::vector<metrics::Change> changes;
    for (const Case &done : settled) {
        if (goesOutAsChanged(done.verdict) && changes.size() < changesShownPerBatch)
            changes.push_back(
                {0, now(), m_stage, done.key, countedAs(done), summaryOf(done), done.deletes});
    }
    m_context.status().update([&](StageStatus &status) {
        for (const Case &done : settled) {
            status.dedupe.deleted += done.deletes && goesOutAsChanged(done.verdict) ? 1 : 0;
            if (!done.isAbsence || done.verdict == dedupe::Verdict::DeadLettered)
                status.dedupe.count(done.key.process, countedAs(done));
        }
        for (metrics::Change &change : changes)
            status.dedupe.add(std::move(change));
    });
    m_context.noteSettlement();
}

void DedupeCounters::doubt(const Case &unanswered)
{
    m_inDoubt.add(unanswered.isAbsence ? unanswered.noticePosition : unanswered.position,
                  unanswered);
    m_context.noteInDoubt(m_inDoubt.size());
}

Result<> DedupeCounters::reconcile(bus::Receiver &input)
{
    WEIR_ASSIGN(const std::vector<Case> gone, m_inDoubt.resolve(input));
    record(gone);
    m_context.noteInDoubt(0);
    return {};
}

std::string DedupeCounters::summaryOf(const Case &change)
{
    constexpr std::size_t longest = 240;
    if (change.deletes)
        return oneLine(change.previousBody.value_or(""), longest);
    if (change.differences && !change.differences->empty())
        return oneLine(json::summary(*change.differences), longest);
    if (!isUtf8(change.body))
        return counted(std::ssize(change.body), "byte");
    return oneLine(change.body, longest);
}

} // namespace weir::engine
