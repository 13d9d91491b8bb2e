// The same feed through a bare relay, the usual design and Weir, taking turns on one broker.

#include "core/engine/dedupe/feed_mark.h"
#include "core/operations/feeds/keyed_message.h"
#include "tests/bench/arena.h"
#include "tests/bench/bench.h"
#include "tests/bench/relays.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QThread>

namespace weir::testing {
namespace {

constexpr std::int64_t rowsADay = 50'000;
constexpr int days = 5;

std::vector<Message> messagesFor(std::int64_t rows, int day, bool isSnapshot = false)
{
    std::vector<Message> messages;
    for (std::int64_t row = 0; row < rows; ++row)
        messages.push_back(feeds::keyedMessage({"Bench", keyFor(row)}, bodyFor(row, day)));
    for (std::int64_t row = 0; isSnapshot && row < rows; ++row)
        dedupe::FeedMark{fmt::format("day {:012}", day), true, row == rows - 1 ? rows : 0}.writeTo(
            messages[row]);
    return messages;
}

/// Gives the rate. Every tenth row must come out as changed, unless `tags` is false.
double runOne(const Arena &arena, const char *input, const std::vector<Message> &feed, bool tags,
              const std::function<double()> &relay)
{
    send(arena.direct(), input, feed);
    QThread::msleep(500); // The broker finishes its writing.
    const double seconds = relay();
    const std::vector<Message> outputs = takeAll(arena.direct(), "out");
    if (bodiesOf(outputs) != bodiesOf(feed))
        giveUp(fmt::format("{} outputs differ from the {} inputs", outputs.size(), feed.size()));
    for (std::size_t row = 0; tags && row < outputs.size(); ++row) {
        if (propertyOf(outputs[row], "IsDuplicate") != (row % 10 == 0 ? "FALSE" : "TRUE"))
            giveUp(fmt::format("row {} has the wrong verdict", row));
    }
    return double(feed.size()) / seconds;
}

void compareIn(const Arena &arena, std::int64_t usualRows, bool hasSnapshots = false)
{
    const workspace::Workspace &bus = *arena.measured();
    const std::string usualState = arena.folder().path("usual.sqlite");
    const auto weir = [&] { return runUntilIdle(arena.measured()).busySeconds(); };
    rememberAsUsual(messagesFor(rowsADay, 0), usualState);
    runOne(arena, "in", messagesFor(rowsADay, 0, hasSnapshots), false, weir);

    std::vector<double> ceilings, usuals, weirs, overCeiling, overUsual;
    for (int day = 1; day <= days; ++day) {
        const std::vector<Message> feed = messagesFor(rowsADay, day, hasSnapshots);
        const auto runCeiling = [&] {
            ceilings.push_back(
                runOne(arena, relayInput, feed, false, [&] { return relayBarely(bus, rowsADay); }));
        };
        if (day % 2 == 0) // Neither always finds the broker as the other left it.
            runCeiling();
        weirs.push_back(runOne(arena, "in", feed, true, weir));
        if (day % 2 == 1)
            runCeiling();
        usuals.push_back(runOne(arena, relayInput, messagesFor(usualRows, day), true,
                                [&] { return relayAsUsual(bus, usualRows, usualState); }));
        overCeiling.push_back(weirs.back() / ceilings.back());
        overUsual.push_back(weirs.back() / usuals.back());
    }
    fmt::print("speed, {}: ceiling {}, usual design {}, Weir {}: {:.2f} of the ceiling ({:.2f} to "
               "{:.2f}), {:.0f} times the usual design\n",
               arena.name(), rateText(median(ceilings)), rateText(median(usuals)),
               rateText(median(weirs)), median(overCeiling), std::ranges::min(overCeiling),
               std::ranges::max(overCeiling), median(overUsual));
}

} // namespace

void benchmarkSpeed()
{
    for (const Arena::Broker broker : Arena::brokers())
        compareIn(Arena(broker), 1000);
}

void benchmarkSpeedOfSnapshots()
{
    for (const Arena::Broker broker : Arena::brokers())
        compareIn(Arena(broker, {}, "deletions = true"), 200, true);
}

void benchmarkSpeedAfar()
{
    for (const Arena::Broker broker : Arena::brokers())
        compareIn(Arena(broker, Milliseconds(20)), 40);
}

} // namespace weir::testing
