// What a team's channel costs: in credits, and in a stage's speed.

#include "core/engine/team/roster.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/project/workspace/topology.h"
#include "core/support/threads/worker.h"
#include "tests/bench/arena.h"
#include "tests/bench/bench.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QThread>

#include <list>

namespace weir::testing {
namespace {

void addTeamLogs(const workspace::Workspace &bus)
{
    must(createTeamLogs(bus, must(planTeamLogs(bus, {})), [](const auto &) {}, {}));
}

void watchEngines(const workspace::Workspace &desk, const std::stop_token &stop)
{
    team::Channel channel(desk, stop);
    team::Roster roster(channel);
    do
        std::ignore = roster.update();
    while (channel.wait(roster.untilNextHeartbeat()));
}

/// A second, of five idle engines on so many dedupe stages, and five desks.
double creditsOfATeam(int stages)
{
    constexpr int members = 5;
    constexpr int seconds = 90;
    std::string project = "[queues.out]\n";
    for (int stage = 0; stage < stages; ++stage)
        project += fmt::format(
            "[queues.in{0}]\n[[dedupe]]\nname = 's{0}'\nfrom = 'in{0}'\nto = 'out'\n", stage);
    const TestBus bus(project);
    addTeamLogs(*bus);

    std::vector<std::shared_ptr<const workspace::Workspace>> all;
    const auto newcomer = [&] {
        return all.emplace_back(deskAt(bus.folder().path(std::to_string(all.size())), *bus));
    };
    std::vector<std::unique_ptr<engine::Engine>> engines;
    std::list<Worker> desks;
    for (int member = 0; member < members; ++member) {
        engines.push_back(must(engine::Engine::start(
            newcomer(), {.only = {fmt::format("s{}", member % stages)}, .joinsTeam = true})));
        desks.emplace_back("desk", [desk = newcomer()](const std::stop_token &stop) {
            watchEngines(*desk, stop);
        });
        QThread::msleep(team::heartbeatInterval.count() / members); // They do not beat in step.
    }
    const auto spent = [&all] {
        std::int64_t sum = 0;
        for (const auto &member : all)
            sum += member->budget()->spent();
        return sum;
    };
    QThread::sleep(10); // Past the start.
    const std::int64_t before = spent();
    QThread::sleep(seconds);
    const double credits = double(spent() - before) / seconds;
    if (std::ssize(must(team::readEngines(*bus, {}))) != members)
        giveUp("not all engines are heard");
    return credits;
}

void compareWithATeam(const Arena &arena)
{
    constexpr std::int64_t rows = 100'000;
    addTeamLogs(arena.direct());
    int day = 0;
    const auto rateOfADay = [&](bool joinsTeam) {
        std::vector<Message> feed;
        feed.reserve(rows);
        for (std::int64_t row = 0; row < rows; ++row)
            feed.push_back(feeds::keyedMessage({"Bench", keyFor(row)}, bodyFor(row, day)));
        ++day;
        send(arena.direct(), "in", feed);
        arena.awaitQuiet();
        const auto engine = must(
            engine::Engine::start(arena.measured(), {.detectsIdle = true, .joinsTeam = joinsTeam}));
        waitForIdle(*engine);
        engine->stopAndWait();
        if (std::ssize(takeAll(arena.direct(), "out")) != rows)
            giveUp("the outputs are not as many as the inputs");
        return double(rows) / engine->snapshot().busySeconds();
    };
    rateOfADay(false);
    std::vector<double> ratios;
    for (int pair = 0; pair < 5; ++pair) {
        const bool teamGoesFirst = pair % 2 == 0;
        const double first = rateOfADay(teamGoesFirst);
        const double second = rateOfADay(!teamGoesFirst);
        ratios.push_back(teamGoesFirst ? first / second : second / first);
    }
    fmt::print("team, {}: a stage has {:.2f} of its rate without a team ({:.2f} to {:.2f})\n",
               arena.name(), median(ratios), std::ranges::min(ratios), std::ranges::max(ratios));
}

} // namespace

void benchmarkTeam()
{
    for (const int stages : {1, 5})
        fmt::print("team, five engines on {} and five desks: {:.1f} credits a second\n",
                   stages == 1 ? "one stage" : "a stage each", creditsOfATeam(stages));
    for (const Venue &venue : venues(Usually::Near))
        compareWithATeam(Arena(venue, stageProject()));
}

} // namespace weir::testing
