// The handlers that call a web service or a program.

#include "core/support/text.h"
#include "tests/bench/arena.h"
#include "tests/bench/echo_server.h"
#include "tests/support/desk.h"

namespace weir::testing {
namespace {

std::string cpuText(const Lap &lap, const Workload &feed)
{
    return fmt::format("CPU for each: client {:.0f} us, broker {:.0f} us",
                       1e6 * lap.clientCpu / double(feed.rows),
                       1e6 * lap.brokerCpu / double(feed.rows));
}

void climbWithHttp(Venue venue, Milliseconds latency, double ceilingOfBus)
{
    double single = 0;
    for (const int atOnce : {1, 4, 16, 64, 256}) {
        const EchoServer server(latency);
        const std::int64_t threeSeconds = atOnce * (Milliseconds(3000) / latency);
        const Workload feed{scaled(std::min<std::int64_t>(threeSeconds, 30'000))};
        const Arena arena(venue, consumerOf(fmt::format("handler = 'http'\nurl = '{}'\n"
                                                        "concurrency = {}",
                                                        server.url(), atOnce)));
        const Lap lap = arena.timeStage(feed);
        const int connections = server.connections();
        const double ceilingOfServer = server.ceiling(atOnce, feed.body(0));
        arena.expectBodies("out", feed);
        const double rate = double(feed.rows) / lap.seconds;
        single = atOnce == 1 ? rate : single;
        fmt::print("http, {} ms, {} at once, {}: {}, {:.2f} of linear, {}\n"
                   "    ceilings: server {}, bus {}; {:.2f} of the lower; {}\n",
                   latency.count(), atOnce, venue.name(), rateText(rate), rate / (single * atOnce),
                   counted(connections, "connection"), rateText(ceilingOfServer),
                   rateText(ceilingOfBus), rate / std::min(ceilingOfServer, ceilingOfBus),
                   cpuText(lap, feed));
    }
}

} // namespace

void benchmarkHttp()
{
    for (const Venue &venue : venues(Usually::Near)) {
        const Workload feed{scaled(30'000)};
        const Lap bare = Arena(venue, consumerOf("handler = 'forward'")).timeBareRelay(feed);
        for (const int latency : {1, 50})
            climbWithHttp(venue, Milliseconds(latency), double(feed.rows) / bare.seconds);
    }
}

void benchmarkCommand()
{
    const std::string worker = fmt::format("persistent = true\ncommand = ['python3', '{}']",
                                           inSource("docs/examples/worker.py"));
    for (const Venue &venue : venues(Usually::Near)) {
        for (const bool isPersistent : {false, true}) {
            for (const int atOnce : {1, 4}) {
                const Workload feed{scaled(isPersistent ? 30'000 : 1000)};
                const Arena arena(venue, consumerOf(fmt::format(
                                             "handler = 'command'\nconcurrency = {}\n{}", atOnce,
                                             isPersistent ? worker : "command = ['cat']")));
                const Lap lap = arena.timeStage(feed);
                arena.drain("out", feed.rows, [&](std::int64_t, const Message &output) {
                    if (!output.body().bytes.starts_with(isPersistent ? R"({"ID":)" : R"({"id":)"))
                        giveUp("an output is not what the command makes");
                });
                fmt::print("command, {}, {} at once, {}: {}; {}\n",
                           isPersistent ? "the Python worker" : "cat for each message", atOnce,
                           venue.name(), rateText(double(feed.rows) / lap.seconds),
                           cpuText(lap, feed));
            }
        }
    }
}

} // namespace weir::testing
