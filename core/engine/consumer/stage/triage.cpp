#include "core/engine/consumer/stage/triage.h"

#include <algorithm>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;
using consumer::Deliveries;
using consumer::Delivery;
using handlers::FailureKind;
using Source = ConsumerCounters::Source;

constexpr Milliseconds longestProbeWait = 30s;
constexpr Milliseconds waitForOthers = 250ms;

} // namespace

void Triage::dispatch(bool takesMessages)
{
    if (takesMessages && !m_parts.counters.isTripped()) {
        m_probes = 0;
        m_ready.insert(m_ready.begin(), m_probed.begin(), m_probed.end());
        m_parts.pool.add({m_ready.begin(), m_ready.end()});
        m_probed.clear();
        return m_ready.clear();
    }
    if (m_isYielding || m_probes == 0) {
        const Deliveries unstarted = m_parts.pool.withdraw();
        m_ready.insert(m_ready.begin(), unstarted.begin(), unstarted.end());
    }
    // A message that has not failed yet is the better probe: the others may be at fault themselves.
    const Time time = SteadyClock::now();
    std::deque<DeliveryPointer> &candidates = m_ready.empty() ? m_probed : m_ready;
    const consumer::HandlerPool::Load load = m_parts.pool.load();
    if (m_isYielding
        || (m_probes > 0
            && (time < m_nextProbe || candidates.empty() || load.waiting + load.running > 0)))
        return;
    if (m_probes > 0) {
        const auto probe = std::ranges::min_element(candidates, {}, &Delivery::attempt);
        m_parts.pool.add({*probe});
        candidates.erase(probe);
    }
    m_nextProbe = std::max(m_nextProbe, time + retryDelay(++m_probes, 1s, longestProbeWait));
}

void Triage::judge(DeliveryPointer delivery, Source source, bool isOutage)
{
    ConsumerCounters &counters = m_parts.counters;
    const auto witnessed = std::ranges::find(m_undecided, delivery, &Undecided::witness);
    if (witnessed != m_undecided.end())
        witnessed->witness.reset();
    if (delivery->verdict || delivery->verdict.error().kind == FailureKind::Permanent) {
        counters.noteAnswer(source, *delivery); // A refusal too shows that the backend is there.
        return m_parts.judged.push_back(std::move(delivery));
    }
    counters.noteFailure(source, *delivery, isOutage);
    if (witnessed != m_undecided.end()) {
        delivery->verdict = {};
        m_parts.lanes.putBack(std::move(delivery));
    } else if (counters.isTripped()) {
        keepAsProbe(std::move(delivery));
    } else if (delivery->attempt >= m_parts.maxAttempts) {
        m_undecided.push_back({std::move(delivery), source, SteadyClock::now()});
    } else {
        m_parts.judged.push_back(std::move(delivery));
    }
}

void Triage::decide(std::size_t inHand)
{
    for (auto open = m_undecided.begin(); open != m_undecided.end();)
        open = decide(*open, inHand) ? m_undecided.erase(open) : std::next(open);
}

// Other messages show which it is. If only those of its own key are there, the next one is tried:
// it would go ahead anyway if this one became a dead letter.
bool Triage::decide(Undecided &open, std::size_t inHand)
{
    ConsumerCounters &counters = m_parts.counters;
    if (!counters.isOwnFault(open.source, *open.delivery)) {
        if (open.witness && !open.witness->isStale)
            return false;
        if (counters.tripIfSeveralFail(open.source)) {
            keepAsProbe(std::move(open.delivery));
            return true;
        }
        if (m_isYielding || SteadyClock::now() < open.since + waitForOthers
            || inHand > m_undecided.size() + m_parts.lanes.waiting())
            return false;
        const bool mayAsk = open.source == Source::Handler && !std::exchange(open.hasAsked, true);
        open.witness = mayAsk ? m_parts.lanes.letNextPass(*open.delivery) : nullptr;
        if (open.witness)
            return false;
        if (open.delivery->verdict.error().isOutage) {
            counters.noteFailure(open.source, *open.delivery, true);
            keepAsProbe(std::move(open.delivery));
            return true;
        }
    }
    m_parts.judged.push_back(std::move(open.delivery));
    return true;
}

void Triage::keepAsProbe(DeliveryPointer delivery)
{
    m_parts.counters.countRetry();
    m_nextProbe =
        std::max(m_nextProbe, SteadyClock::now()
                                  + handlers::backoffAfter(1, delivery->verdict.error().retryAfter,
                                                           {.firstBackoff = {}}));
    m_probed.push_back(std::move(delivery));
}

} // namespace weir::engine
