#pragma once

#include "core/bus/dialect/broker_fields.h"

namespace weir::bus {

/// What stands in for a message's position on a bus that gives none.
struct Arrival
{
    dialect::Position position; ///< When it came to this receiver.
    /// For derived ids: the same on each delivery, if the message has an id.
    dialect::Position identity;
    /// From 1. It counts every stop and outage too, so it says nothing against the message.
    int delivery = 1;
};

/// Numbers the messages of one receiver.
class Arrivals
{
public:
    Arrival number(const Message &message, std::int64_t earlierDeliveries);

private:
    std::int64_t m_lastMs = 0;
};

} // namespace weir::bus
