#include "core/bus/arrivals.h"

#include "core/dialect/rabbit.h"

#include <algorithm>
#include <atomic>
#include <climits>

namespace weir::bus {
namespace {

constexpr std::chrono::seconds patienceForReturn(30);
constexpr std::size_t mostExpected = 10'000;

} // namespace

Arrival Arrivals::number(const Message &message)
{
    static std::atomic<std::int64_t> counter = 0;
    const std::uint64_t fingerprint = message.fingerprint();
    const int attempt =
        int(std::min<std::int64_t>(dialect::rabbit::earlierDeliveries(message), INT_MAX - 1)) + 1;
    if (const auto known = m_expected.extract(fingerprint)) {
        Arrival again = known.mapped().arrival;
        again.attempt = std::max(again.attempt + 1, attempt);
        return again;
    }
    m_lastMs = std::max(m_lastMs, toUnixMs(now()));
    const dialect::Position position{m_lastMs, ++counter};
    // Without an id, equal content may be another message, whose output must not look like a
    // repeat.
    const bool hasId = !message.field(Message::Field::MessageId).isNull();
    return {position, hasId ? dialect::Position{0, std::int64_t(fingerprint)} : position, attempt,
            fingerprint};
}

void Arrivals::expectBack(const Arrival &arrival)
{
    const auto time = SteadyClock::now();
    if (m_expected.size() >= mostExpected)
        std::erase_if(m_expected, [time](const auto &entry) { return entry.second.until < time; });
    if (m_expected.size() < mostExpected)
        m_expected.emplace(arrival.fingerprint, Expected{arrival, time + patienceForReturn});
}

bool Arrivals::mayComeBack(const dialect::Position &position) const
{
    return std::ranges::any_of(
        m_expected, [&position, time = SteadyClock::now()](const auto &entry) {
            return entry.second.arrival.position == position && time < entry.second.until;
        });
}

} // namespace weir::bus
