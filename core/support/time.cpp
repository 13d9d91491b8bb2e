#include "core/support/time.h"

#include <QDateTime>

#include <condition_variable>

namespace weir {

Timestamp now()
{
    return std::chrono::time_point_cast<Milliseconds>(std::chrono::system_clock::now());
}

std::string isoText(Timestamp time)
{
    return QDateTime::fromMSecsSinceEpoch(toUnixMs(time), Qt::UTC)
        .toString(Qt::ISODateWithMs)
        .toStdString();
}

bool sleepFor(Milliseconds duration, const std::stop_token &stop)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
    return !stop.stop_requested();
}

} // namespace weir
