// Work on dead letters through weirctl: its speed, and its memory.

#include "core/bus/dialect/address.h"
#include "core/support/text.h"
#include "tests/bench/contest.h"
#include "tests/bench/relays.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

constexpr const char *oneQueue = "[queues.in]";

std::string graveyard()
{
    return dialect::deadLetterAddress("in");
}

/// Where a scan cannot hold them all, that takes several commands, whose seconds add up.
Lap replayAll(const Arena &arena, const Workload &letters)
{
    Lap all;
    for (std::int64_t left = letters.rows; left > 0;) {
        const Lap before = all;
        all = arena.timeWeirctl({"dlq", "replay", "in", "--yes"});
        const std::int64_t done = std::stoll(at(all.result, "done"));
        if (done == 0)
            giveUp(json::compact(all.result));
        if (left == letters.rows && done < left)
            fmt::print("On {}, one command replays {}.\n", arena.name(), grouped(done));
        left -= done;
        all.seconds += before.seconds;
        all.peakMegabytes = std::max(all.peakMegabytes, before.peakMegabytes);
        arena.expectCount(graveyard(), left);
    }
    arena.expectBodies("in", letters);
    return all;
}

} // namespace

void benchmarkReplay()
{
    const Workload letters{scaled(100'000)};
    for (const Venue &venue : venues(Usually::NearAndAfar)) {
        Texts titles{"replay", "replay's moving phase", "scan"};
        if (!venue.isRabbitMq)
            titles.emplace_back("scan, against 8 peeks at once");
        const auto bare = [&](int) {
            const Arena arena(venue, oneQueue, letters);
            const workspace::Workspace &bus = *arena.measured();
            std::vector<Lap> laps(2);
            laps.push_back(
                arena.time([&] { return lookBarely(bus, graveyard(), letters.rows, 1); }));
            if (!venue.isRabbitMq)
                laps.push_back(
                    arena.time([&] { return lookBarely(bus, graveyard(), letters.rows, 8); }));
            arena.expectCount(graveyard(), letters.rows);
            laps[0] = laps[1] =
                arena.time([&] { return relayBarely(bus, graveyard(), "in", letters.rows); });
            arena.expectCount("in", letters.rows);
            return laps;
        };
        const auto weir = [&](int) {
            const Arena arena(venue, oneQueue, letters);
            const Lap scan = arena.timeWeirctl({"dlq", "groups", "in"}, "other desk");
            scan.expect("count", letters.rows);
            arena.expectCount(graveyard(), letters.rows);
            const Lap replay = replayAll(arena, letters);
            std::vector laps{replay, replay.timedBy("moving_seconds")};
            laps.resize(titles.size(), scan);
            return laps;
        };
        takeTurns({venue, titles, letters.rows}, bare, weir);
    }
}

void benchmarkMemoryOfDiscard()
{
    for (const Venue &venue : venues(Usually::Near)) {
        for (const Workload &letters :
             {Workload{scaled(100'000)}, {.rows = scaled(2000), .largeRows = scaled(2000)}}) {
            const Arena arena(venue, oneQueue, letters);
            const std::string isLast = fmt::format("PrimaryKey = '{}'", keyFor(letters.rows - 1));
            const Lap lap = arena.timeWeirctl({"dlq", "discard", "in", "--yes", "--where", isLast});
            lap.expect("done", 1);
            arena.expectBodies(graveyard(),
                               {.rows = letters.rows - 1, .largeRows = letters.largeRows - 1});
            fmt::print("discarding the last of {} of {} KB, {}: peak {} MB, in {:.1f} s\n",
                       grouped(letters.rows), letters.largeRows > 0 ? 250 : 1, venue.name(),
                       lap.peakMegabytes, lap.seconds);
        }
    }
}

void benchmarkMemoryOfMillion()
{
    for (const Venue &venue : venues(Usually::Near)) {
        std::optional<double> firstRate;
        for (const Workload &letters : {Workload{scaled(100'000)}, Workload{scaled(1'000'000)}}) {
            const Lap lap = replayAll(Arena(venue, oneQueue, letters), letters);
            const double rate = double(letters.rows) / lap.seconds;
            fmt::print("replaying {}, {}: peak {} MB, {}{}\n", grouped(letters.rows), venue.name(),
                       lap.peakMegabytes, rateText(rate),
                       firstRate ? fmt::format(" ({:.2f} of the above)", rate / *firstRate) : "");
            firstRate = rate;
        }
    }
}

} // namespace weir::testing
