#pragma once

#include <QEventLoop>

#include <stop_token>

namespace weir {

/// Runs the loop until someone quits it, or until a stop is requested from any thread.
inline void runUnlessStopped(QEventLoop &loop, const std::stop_token &stop)
{
    const std::stop_callback quit(
        stop, [&loop] { QMetaObject::invokeMethod(&loop, "quit", Qt::QueuedConnection); });
    loop.exec();
}

} // namespace weir
