#include "core/engine/consumer/stage/consumer_counters.h"

namespace weir::engine {

using consumer::Breaker;
using metrics::StageStatus;

ConsumerCounters::ConsumerCounters(const project::ConsumerSettings &settings, StageContext &context)
    : m_context(context), m_breakers{Breaker(settings.pauseAfter), Breaker(settings.pauseAfter)}
{}

void ConsumerCounters::noteAnswer(Source source, const consumer::Delivery &delivery)
{
    m_breakers[std::size_t(source)].noteAnswer(delivery.started);
    publishPause();
}

void ConsumerCounters::noteFailure(Source source, const consumer::Delivery &delivery, bool isOutage)
{
    Breaker &breaker = m_breakers[std::size_t(source)];
    breaker.noteFailure(delivery.position.sequence);
    if (isOutage)
        breaker.trip();
    m_context.status().update([&](StageStatus &status) {
        status.consumer->lastFailure = textOf(delivery.verdict.error());
    });
    publishPause();
}

bool ConsumerCounters::isOwnFault(Source source, const consumer::Delivery &delivery) const
{
    return m_breakers[std::size_t(source)].isOwnFault(delivery.position.sequence);
}

bool ConsumerCounters::tripIfSeveralFail(Source source)
{
    m_breakers[std::size_t(source)].tripIfSeveralFail();
    publishPause();
    return isTripped();
}

void ConsumerCounters::reset()
{
    for (Breaker &breaker : m_breakers)
        breaker.reset();
    publishPause();
}

void ConsumerCounters::publishPause()
{
    if (std::exchange(m_showsPause, isTripped()) == isTripped())
        return;
    const Breaker &tripped = m_breakers[m_breakers[0].isTripped() ? 0 : 1];
    m_context.status().update([&](StageStatus &status) {
        status.consumer->pausedAfter = m_showsPause ? int(tripped.failuresInARow()) : 0;
    });
}

void ConsumerCounters::countRetry()
{
    m_context.status().update([](StageStatus &status) { ++status.consumer->total.retried; });
}

void ConsumerCounters::record(const consumer::Deliveries &settled)
{
    if (settled.empty())
        return;
    const auto time = SteadyClock::now();
    m_context.status().update([&](StageStatus &status) {
        metrics::ConsumerFigures &figures = *status.consumer;
        for (const consumer::DeliveryPointer &delivery : settled) {
            if (delivery->isStale) {
                ++figures.total.stale;
            } else if (delivery->verdict) {
                ++figures.total.completed;
                figures.addLatency(time - delivery->started);
            } else {
                ++figures.total.deadLettered;
                figures.lastFailure = textOf(delivery->verdict.error());
            }
        }
    });
    for (const consumer::DeliveryPointer &delivery : settled) {
        for (Breaker &breaker : m_breakers)
            breaker.forget(delivery->position.sequence);
    }
    m_context.noteSettlement();
}

void ConsumerCounters::doubt(const consumer::DeliveryPointer &unanswered)
{
    m_inDoubt.add(unanswered->position, unanswered);
    m_context.noteInDoubt(m_inDoubt.size());
}

Result<> ConsumerCounters::reconcile(bus::Receiver &input)
{
    WEIR_ASSIGN(const consumer::Deliveries gone, m_inDoubt.resolve(input));
    record(gone);
    m_context.noteInDoubt(0);
    return {};
}

} // namespace weir::engine
