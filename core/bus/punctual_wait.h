#pragma once

#include "core/bus/connection.h"

#include <QTimer>

namespace weir::bus {

/// As `Connection::waitFor`, which by itself may end a tenth of a second late.
inline Result<bool> waitPunctually(Connection &connection, const std::function<bool()> &condition,
                                   Milliseconds timeout)
{
    QTimer alarm; // Only wakes the event loop.
    alarm.setTimerType(Qt::PreciseTimer);
    alarm.start(std::max(timeout, Milliseconds(0)) + Milliseconds(1));
    return connection.waitFor(condition, timeout);
}

} // namespace weir::bus
