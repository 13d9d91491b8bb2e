#include "core/engine/consumer_ledger.h"

namespace weir::engine {

using consumer::Breaker;
using metrics::StageStatus;

ConsumerLedger::ConsumerLedger(const project::ConsumerSettings &settings, StageContext &context)
    : m_settings(settings),
      m_context(context), m_breakers{Breaker(settings.pauseAfter), Breaker(settings.pauseAfter)}
{}

void ConsumerLedger::noteSuccess(Source source)
{
    m_breakers[std::size_t(source)].noteSuccess();
    publishPause();
}

void ConsumerLedger::noteFailure(Source source, const consumer::Job &job)
{
    m_breakers[std::size_t(source)].noteFailure(job.position.sequence);
    m_context.status().update(
        [&](StageStatus &status) { status.consumer->lastFailure = textOf(job.verdict.error()); });
    publishPause();
}

void ConsumerLedger::reset()
{
    noteSuccess(Source::Handler);
    noteSuccess(Source::Destination);
}

void ConsumerLedger::publishPause()
{
    if (std::exchange(m_showsPause, isTripped()) == isTripped())
        return;
    m_context.status().update([this](StageStatus &status) {
        status.consumer->pausedAfter = m_showsPause ? m_settings.pauseAfter : 0;
    });
}

void ConsumerLedger::countRetry()
{
    m_context.status().update([](StageStatus &status) { ++status.consumer->total.retried; });
}

void ConsumerLedger::record(const consumer::Jobs &settled)
{
    if (settled.empty())
        return;
    const auto time = SteadyClock::now();
    m_context.status().update([&](StageStatus &status) {
        metrics::ConsumerFigures &figures = *status.consumer;
        for (const consumer::JobPointer &job : settled) {
            if (job->isStale) {
                ++figures.total.stale;
            } else if (job->verdict) {
                ++figures.total.completed;
                figures.addLatency(time - job->started);
            } else {
                ++figures.total.deadLettered;
                figures.lastFailure = textOf(job->verdict.error());
            }
        }
    });
    m_context.noteSettlement();
}

void ConsumerLedger::doubt(const consumer::Jobs &unanswered)
{
    for (const consumer::JobPointer &job : unanswered)
        m_doubts.add(job->position, job);
    m_context.noteDoubts(m_doubts.size());
}

void ConsumerLedger::forgetDoubts()
{
    m_doubts.clear();
    m_context.noteDoubts(0);
}

Result<> ConsumerLedger::reconcile(bus::Management &input)
{
    WEIR_ASSIGN(const consumer::Jobs gone, m_doubts.resolve(input));
    record(gone);
    m_context.noteDoubts(0);
    return {};
}

} // namespace weir::engine
