// A message every 10 ms, timed from the moment it is sent to the input until it is received from
// the output.

#include "core/bus/route.h"
#include "core/support/threads/worker.h"
#include "tests/bench/arena.h"
#include "tests/bench/bench.h"
#include "tests/bench/relays.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QTimer>

namespace weir::testing {
namespace {

constexpr std::size_t warmUp = 100;
constexpr std::size_t trickleLength = warmUp + 1000;

/// The 99th percentile, in milliseconds.
double trickle(const Arena &arena, const char *input, int day)
{
    const auto route =
        must(bus::Route::open(must(arena.direct().connect({})), {"out", input, false}));
    bus::Receiver &receiver = route->receiver();
    std::vector<SteadyClock::time_point> sent;
    QTimer pace;
    pace.setTimerType(Qt::PreciseTimer);
    pace.callOnTimeout([&] {
        if (const auto row = std::ssize(sent); sent.size() < trickleLength) {
            const Message message = keyed(keyFor(row), bodyFor(row, day));
            sent.push_back(SteadyClock::now());
            route->sender().send(message);
            route->connection().flush();
        }
    });
    pace.start(10);

    std::vector<double> latencies;
    while (latencies.size() < trickleLength) {
        receiver.prefetch(100);
        must(route->connection().waitUntil([&receiver] { return receiver.available() > 0; }));
        latencies.push_back(1000 * toSeconds(SteadyClock::now() - sent.at(latencies.size())));
        receiver.settle(receiver.take(1).front().lock, bus::settlement::complete());
    }
    route->close();
    latencies.erase(latencies.begin(), latencies.begin() + warmUp);
    std::ranges::sort(latencies);
    return latencies[latencies.size() * 99 / 100];
}

} // namespace

void benchmarkLatency()
{
    for (const Venue &venue : venues(Usually::Near)) {
        const Arena arena(venue, stageAndRelayProject());
        std::vector<double> bare, weir;
        for (int day = 0; day < 3; ++day) {
            {
                const Worker relay("relay", [&](const std::stop_token &) {
                    relayBarely(*arena.measured(), relayInput, "out", trickleLength);
                });
                bare.push_back(trickle(arena, relayInput, day));
            }
            const auto engine = must(engine::Engine::start(arena.measured(), {}));
            weir.push_back(trickle(arena, "in", day));
        }
        fmt::print(
            "latency at 100/s, {}: 99th percentile {:.1f} ms through Weir, {:.1f} ms through "
            "the bare relay\n",
            arena.name(), median(weir), median(bare));
    }
}

} // namespace weir::testing
