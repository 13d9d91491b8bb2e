// A dedupe stage, a consumer and `send`, each against the least that does the same moving.

#include "tests/bench/contest.h"
#include "tests/bench/relays.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <fstream>

namespace weir::testing {
namespace {

/// The days of a feed, through a dedupe stage that has seen day 0.
class Days
{
public:
    Days(Venue venue, bool areSnapshots)
        : m_arena(venue, stageAndRelayProject(areSnapshots ? "deletions = true" : "")),
          m_areSnapshots(areSnapshots)
    {
        throughWeirctl();
    }

    const std::int64_t rows = scaled(50'000);

    Lap throughWeirctl()
    {
        return nextDay([this] {
            return m_arena.timeWeirctl({"run", "--until-idle"}).timedBy("seconds");
        });
    }

    Lap throughEngineHere()
    {
        return nextDay([this] {
            Lap lap =
                m_arena.time([this] { return runUntilIdle(m_arena.measured()).busySeconds(); });
            lap.clientCpu += std::exchange(lap.proxyCpu, 0); // It has threads of its own.
            return lap;
        });
    }

    Lap throughBareRelay() const
    {
        return pass(relayInput, {rows, m_day, m_areSnapshots}, false, [this] {
            return m_arena.time(
                [this] { return relayBarely(*m_arena.measured(), relayInput, "out", rows); });
        });
    }

    double rateOfUsualDesign(std::int64_t count) const
    {
        const std::string state = m_arena.folder().path("usual.sqlite");
        std::vector<Message> known(rows);
        for (std::int64_t row = 0; row < rows; ++row)
            known[row] = Workload{rows}.message(row);
        rememberAsUsual(known, state);
        const Lap lap = pass(relayInput, {count, 1}, true, [&] {
            return m_arena.time([&] { return relayAsUsual(*m_arena.measured(), count, state); });
        });
        return double(count) / lap.seconds;
    }

private:
    Lap nextDay(const std::function<Lap()> &relay)
    {
        const int day = m_day++;
        return pass("in", {rows, day, m_areSnapshots}, day > 0, relay);
    }

    /// All must come out in order and, if it `judges`, every tenth row as changed.
    Lap pass(const char *input, const Workload &feed, bool judges,
             const std::function<Lap()> &relay) const
    {
        m_arena.fill(input, feed);
        const Lap lap = relay();
        m_arena.drain("out", feed.rows, [&](std::int64_t row, const Message &output) {
            if (output.body().bytes != feed.body(row))
                giveUp(fmt::format("output {} differs from its input", row));
            if (judges && propertyOf(output, "IsDuplicate") != (row % 10 == 0 ? "FALSE" : "TRUE"))
                giveUp(fmt::format("row {} has the wrong verdict", row));
        });
        return lap;
    }

    Arena m_arena;
    bool m_areSnapshots;
    int m_day = 0;
};

/// The feed's rows, from which `send` makes the same bodies.
void writeTable(const std::string &path, const Workload &feed)
{
    std::ofstream file(path);
    const auto writeLine = [&](std::int64_t row, std::string json::Node::*part) {
        const json::Node record = must(json::parse(feed.body(row)));
        for (const json::Node &cell : record.children)
            file << cell.*part << (&cell == &record.children.back() ? '\n' : ',');
    };
    writeLine(0, &json::Node::name);
    for (std::int64_t row = 0; row < feed.rows; ++row)
        writeLine(row, &json::Node::text);
}

} // namespace

void benchmarkSpeed()
{
    for (const Venue &venue : venues(Usually::NearAndAfar)) {
        Days days(venue, false);
        takeTurns(
            {venue, {"dedupe"}, days.rows},
            [&](int) { return std::vector{days.throughBareRelay()}; },
            [&](int) { return std::vector{days.throughWeirctl()}; });
        fmt::print("    the usual design: {}\n",
                   rateText(days.rateOfUsualDesign(scaled(venue.isAfar ? 40 : 1000))));
    }
}

void benchmarkSpeedOfSnapshots()
{
    for (const Venue &venue : venues(Usually::Near)) {
        Days days(venue, true);
        takeTurns(
            {venue, {"dedupe of snapshots"}, days.rows},
            [&](int) { return std::vector{days.throughBareRelay()}; },
            [&](int) { return std::vector{days.throughWeirctl()}; });
    }
}

void benchmarkSpeedInside()
{
    for (const Venue &venue : venues(Usually::Near)) {
        Days days(venue, false);
        takeTurns(
            {venue, {"dedupe against the engine alone"}, days.rows, 3, "engine"},
            [&](int) { return std::vector{days.throughEngineHere()}; },
            [&](int) { return std::vector{days.throughWeirctl()}; });
    }
}

void benchmarkForward()
{
    const Workload feed{scaled(50'000)};
    for (const Venue &venue : venues(Usually::NearAndAfar)) {
        const auto bare = [&](int) {
            const Arena arena(venue, consumerOf("handler = 'forward'"));
            return std::vector{arena.timeBareRelay(feed)};
        };
        const auto weir = [&](int) {
            const Arena arena(venue, consumerOf("handler = 'forward'"));
            const Lap lap = arena.timeStage(feed);
            arena.expectBodies("out", feed);
            return std::vector{lap};
        };
        takeTurns({venue, {"forward"}, feed.rows}, bare, weir);
    }
}

void benchmarkSend()
{
    const Workload feed{scaled(500'000)};
    const Scratch folder;
    const std::string table = folder.path("feed.csv");
    writeTable(table, feed);
    std::vector<Message> ready(feed.rows);
    for (std::int64_t row = 0; row < feed.rows; ++row)
        ready[row] = feed.message(row);
    const auto readyAt = [&ready](std::int64_t row) -> const Message & { return ready[row]; };

    for (const Venue &venue : venues(Usually::NearAndAfar)) {
        const auto bare = [&](int) {
            const Arena arena(venue, "[queues.in]");
            const Lap lap =
                arena.time([&] { return sendBarely(*arena.measured(), "in", feed.rows, readyAt); });
            arena.expectCount("in", feed.rows);
            return std::vector{lap};
        };
        const auto weir = [&](int) {
            const Arena arena(venue, "[queues.in]");
            const Lap lap =
                arena.timeWeirctl({"send", "in", table, "--process", "Bench", "--key", "id"});
            lap.expect("sent", feed.rows);
            arena.expectBodies("in", feed);
            return std::vector{lap};
        };
        takeTurns({venue, {"send"}, feed.rows}, bare, weir);
    }
}

} // namespace weir::testing
