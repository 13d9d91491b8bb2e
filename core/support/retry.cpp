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

    const Milliseconds delay = retryDelay(m_failures++, Milliseconds(20), std::chrono::seconds(15));
    // It keeps clients out of step.
    const Milliseconds jitter(QRandomGenerator::global()->bounded(int(delay.count() / 4)));
    if (!sleepFor(delay - jitter, stop))
        return fail(ErrorKind::Cancelled, "Stopped.");
    return {};
}

} // namespace weir
