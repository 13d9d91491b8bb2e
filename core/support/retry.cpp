#include "core/support/retry.h"

#include <QRandomGenerator>

namespace weir {

Result<> Backoff::waitAfter(const Error &error, const std::stop_token &stop)
{
    m_firstFailure = m_firstFailure.value_or(SteadyClock::now());
    const auto failingFor =
        std::chrono::duration_cast<Milliseconds>(SteadyClock::now() - *m_firstFailure);
    if (!mayPass(error) || failingFor >= m_timeout)
        return Failure(error);

    // Waiting as long as all waits so far doubles the delay. Jitter keeps clients out of step.
    const Milliseconds delay = std::clamp(m_waited, Milliseconds(20), Milliseconds(15'000));
    m_waited += delay;
    const Milliseconds jitter(QRandomGenerator::global()->bounded(int(delay.count() / 4)));
    if (!sleepFor(delay - jitter, stop))
        return fail(ErrorKind::Cancelled, "Stopped.");
    return {};
}

} // namespace weir
