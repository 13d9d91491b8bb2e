#include "core/support/time.h"

#include <QDateTime>

#include <atomic>
#include <condition_variable>

namespace weir {
namespace {

std::atomic<Milliseconds> skipped;

} // namespace

SteadyClock::time_point SteadyClock::now()
{
    return steady_clock::now() + skipped.load();
}

Timestamp now()
{
    return std::chrono::time_point_cast<Milliseconds>(std::chrono::system_clock::now())
           + skipped.load();
}

void skipTime(Milliseconds step)
{
    skipped = skipped.load() + step;
}

std::string isoText(Timestamp time)
{
    return QDateTime::fromMSecsSinceEpoch(toUnixMs(time), Qt::UTC)
        .toString(Qt::ISODateWithMs)
        .toStdString();
}

Result<> unlessStopped(const std::stop_token &stop)
{
    return stop.stop_requested() ? fail(ErrorKind::Cancelled, "Stopped.") : Result<>();
}

bool sleepFor(Milliseconds duration, const std::stop_token &stop)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
    return !stop.stop_requested();
}

} // namespace weir
