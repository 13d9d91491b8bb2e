#include "core/bus/arrivals.h"

#include <algorithm>
#include <atomic>
#include <climits>

namespace weir::bus {

Arrival Arrivals::number(const Message &message, std::int64_t earlierDeliveries)
{
    static std::atomic<std::int64_t> counter = 0;
    m_lastMs = std::max(m_lastMs, toUnixMs(now()));
    const dialect::Position position{m_lastMs, ++counter};
    // Without an id, equal content may be another message, whose output must not look like a
    // repeat.
    const bool hasId = !message.field(Message::Field::MessageId).isNull();
    return {position, hasId ? dialect::Position{0, std::int64_t(message.fingerprint())} : position,
            int(std::min<std::int64_t>(earlierDeliveries, INT_MAX - 1)) + 1};
}

} // namespace weir::bus
