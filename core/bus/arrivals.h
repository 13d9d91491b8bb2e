#pragma once

#include "core/dialect/broker_fields.h"

#include <unordered_map>

namespace weir::bus {

/// What stands in for a message's position and delivery count on a bus that gives none.
struct Arrival
{
    dialect::Position position; ///< When it first came to this receiver.
    /// For derived ids: the same on each delivery, if the message has an id.
    dialect::Position identity;
    int attempt = 1;
    std::uint64_t fingerprint = 0;
};

/// Numbers the messages of one receiver, and knows those that it gave back when they come again.
class Arrivals
{
public:
    Arrival number(const Message &message);
    void expectBack(const Arrival &arrival);
    /// False after a while, since another consumer may have got it.
    bool mayComeBack(const dialect::Position &position) const;

private:
    struct Expected
    {
        Arrival arrival;
        SteadyClock::time_point until;
    };

    std::unordered_multimap<std::uint64_t, Expected> m_expected; ///< By fingerprint.
    std::int64_t m_lastMs = 0;
};

} // namespace weir::bus
