#include "core/engine/consumer/stage/consumer_counters.h"

namespace weir::engine {

using consumer::Breaker;
using metrics::StageStatus;

ConsumerLedger::ConsumerLedger(const project::ConsumerSettings &settings, StageContext &context)
    : m_context(context), m_breakers{Breaker(settings.pauseAfter), Breaker(settings.pauseAfter)}
{}

void ConsumerLedger::noteAnswer(Source source, const consumer::Job &job)
{
    m_breakers[std::size_t(source)].noteAnswer(job.started);
    publishPause();
}

void ConsumerLedger::noteFailure(Source source, const consumer::Job &job, bool isOutage)
{
    Breaker &breaker = m_breakers[std::size_t(source)];
    breaker.noteFailure(job.position.sequence);
    if (isOutage)
        breaker.trip();
    m_context.status().update(
        [&](StageStatus &status) { status.consumer->lastFailure = textOf(job.verdict.error()); });
    publishPause();
}

bool ConsumerLedger::isOwnFault(Source source, const consumer::Job &job) const
{
    return m_breakers[std::size_t(source)].isOwnFault(job.position.sequence);
}

bool ConsumerLedger::tripIfSeveralFail(Source source)
{
    m_breakers[std::size_t(source)].tripIfSeveralFail();
    publishPause();
    return isTripped();
}

void ConsumerLedger::reset()
{
    for (Breaker &breaker : m_breakers)
        breaker.reset();
    publishPause();
}

void ConsumerLedger::publishPause()
{
    if (std::exchange(m_showsPause, isTripped()) == isTripped())
        return;
    const Breaker &tripped = m_breakers[m_breakers[0].isTripped() ? 0 : 1];
    m_context.status().update([&](StageStatus &status) {
        status.consumer->pausedAfter = m_showsPause ? int(tripped.failuresInARow()) : 0;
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
    for (const consumer::JobPointer &job : settled) {
        for (Breaker &breaker : m_breakers)
            breaker.forget(job->position.sequence);
    }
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
