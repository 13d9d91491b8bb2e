#include "core/bus/sandbox/access.h"
#include "core/engine/team/requests.h"
#include "core/engine/team/roster.h"
#include "core/engine/team/steering.h"
#include "core/project/workspace/topology.h"
#include "core/support/json/encode.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

/// Makes the logs, starts an engine, and waits until it is heard.
std::unique_ptr<engine::Engine> joinTeamOn(const TestBus &bus)
{
    must(createTeamLogs(*bus, must(planTeamLogs(*bus, {})), [](const auto &) {}, {}));
    auto engine = must(engine::Engine::start(bus.workspace(), {.joinsTeam = true}));
    waitUntil([&] { return !must(team::readEngines(*bus, {})).empty(); });
    return engine;
}

/// A request as another release, or a careless program, might write it.
struct HandWrittenNote
{
    std::string id;
    team::Steering steering{.stage = "c", .paused = true};
    Milliseconds age{};
    int version = 1;
    std::string extra; ///< In a member that no release knows, at each level.

    Message to(const engine::Engine &engine) const
    {
        const team::Request request{{engine.id()},
                                    team::steerVerb,
                                    "test",
                                    json::compact(json::encode(steering).add("extra", ""))};
        return Message::withBody(
            json::compact(json::Node::object()
                              .add("version", version)
                              .add("id", id)
                              .add("kind", team::requestKind)
                              .add("sent_ms", toUnixMs(now() - age))
                              .add("extra", extra)
                              .add("body", json::encode(request).add("extra", ""))));
    }
};

} // namespace

class TeamChannelTest : public QObject
{
    Q_OBJECT

private slots:
    void aHeartbeatCarriesWarningsWithinBounds()
    {
        team::EngineReport report;
        for (int number = 0; number < 200; ++number) {
            metrics::StageStatus stage{.name = std::to_string(number)};
            for (int topic = 0; topic < 9; ++topic)
                stage.warnings[std::to_string(topic)] = "Mind\nthis." + std::string(900, 'x');
            report.outline.dedupeStages.push_back({.name = stage.name});
            report.snapshot.stages.push_back(std::move(stage));
        }
        const json::Node heartbeat = report.toHeartbeat();
        QVERIFY(json::compact(heartbeat).size() < team::Channel::maxNoteBytes);
        const auto heard = must(team::EngineReport::from(heartbeat)).snapshot.stages.at(0).warnings;
        QCOMPARE(heard.size(), 8U);
        QVERIFY(heard.at("0").starts_with("Mind"));
        QVERIFY(heard.at("0").size() < 600 && heard.at("0").find('\n') == std::string::npos);
    }

    void onlySoundNotesAreObeyedAndEachOnce()
    {
        using namespace std::chrono_literals;
        const TestBus bus(consumerProject("handler = 'forward'"));
        const auto engine = joinTeamOn(bus);
        std::vector<Message> notes = withBodies({"{not JSON"});
        for (const HandWrittenNote &note : std::vector<HandWrittenNote>{
                 {.id = "oversized", .extra = std::string(team::Channel::maxNoteBytes, 'x')},
                 {.id = "stale", .age = 10min},
                 {.id = "future", .age = -10min},
                 {.id = "of a later version", .version = 2},
                 {.id = "first", .steering = {.stage = "c", .concurrency = 2}},
                 {.id = "second", .steering = {.stage = "c", .concurrency = 3}},
                 {.id = "first", .steering = {.stage = "c", .concurrency = 2}}})
            notes.push_back(note.to(*engine));
        send(*bus, dialect::controlLog.path, notes);

        // The engine reads in order, so it has seen them all when it answers this.
        const auto answers = must(team::steer(*bus, {.stage = "c", .concurrency = 999}, {}));
        WEIR_CONTAINS(problemOf(answers.at(0).outcome), "from 1 to 256");
        QCOMPARE(statusOf(*engine).concurrency, 3);
        QCOMPARE(statusOf(*engine).pausedBy, "");
        engine->stopAndWait();
        QCOMPARE(must(team::readEngines(*bus, {})).at(0).ignoredNotes, 5);
    }

    void aPauseReachesAnEngineThatStartedBeforeItsKeeper()
    {
        const TestBus bus(consumerProject("handler = 'forward'"));
        const auto first = joinTeamOn(bus);
        const auto elsewhere = deskAt(bus.folder().path("other"), *bus);
        must(team::savePauses(*elsewhere, {{"c", true, "the day shift", 1}}));
        const auto second = must(engine::Engine::start(elsewhere, {.joinsTeam = true}));
        waitUntil([&] { return statusOf(*first).pausedBy.starts_with("the day shift"); });
    }

    void aHeartbeatHasNothingOfAMessage()
    {
        const Script script([](const Message &message, auto &) -> handlers::Handled {
            return handlers::permanentFailure("Unreadable", "It says " + message.body().bytes);
        });
        const TestBus bus(
            stageProject("[[consumer]]\nname = 'c'\nfrom = 'out'\nhandler = 'script'"));
        const auto engine = joinTeamOn(bus);
        send(*bus, "in", {keyed("hush-key", "hush-body")});
        waitUntil([&] { return engine->snapshot().stage("c")->consumer->total.deadLettered == 1; });
        engine->stopAndWait();

        for (const dialect::TeamLog &log : {dialect::heartbeatLog, dialect::historyLog}) {
            const Texts notes = bodiesOf(peekAll(*bus, log.path));
            QVERIFY(!notes.empty());
            WEIR_CONTAINS(notes.back(), "Unreadable");
            for (const std::string &note : notes)
                QVERIFY2(note.find("hush") == std::string::npos, note.c_str());
        }
    }

    void watchingNeedsOnlyListenAndConsumesNothing()
    {
        const TestBus bus(stageProject());
        const auto engine = joinTeamOn(bus);
        const Texts before = bodiesOf(peekAll(*bus, dialect::heartbeatLog.path));
        const workspace::Workspace watcher(bus.folder().path("watcher"), {},
                                           sandbox::endpointWith("Listen", bus.endpoint()));
        for (int look = 0; look < 2; ++look)
            QCOMPARE(must(team::readEngines(watcher, {})).at(0).id, engine->id());
        QVERIFY(failsWith(team::steer(watcher, {.stage = "stage", .paused = true}, {}),
                          ErrorKind::Denied));

        Texts after = bodiesOf(peekAll(*bus, dialect::heartbeatLog.path));
        after.resize(before.size());
        QCOMPARE(after, before);
    }

    void trimmingLeavesOnlyWhatIsRecent()
    {
        // Without a time to live, so that nothing but the trimming removes a note.
        const TestBus bus("[queues.'weir.team.heartbeats']");
        const dialect::TeamLog &log = dialect::heartbeatLog;
        send(*bus, log.path, withBodies(numbers(40)));
        skipTime(3 * log.retention);
        send(*bus, log.path, withBodies({"recent"}));
        must(team::Channel(*bus, {}).trim(log));
        QCOMPARE(bodiesOf(takeAll(*bus, log.path)), Texts{"recent"});
    }

    void aStageOutlivesTheLogs()
    {
        const TestBus bus(stageProject());
        const auto engine = joinTeamOn(bus);
        for (const dialect::TeamLog &log : dialect::teamLogs)
            must(must((*bus).catalog({}))->remove(log.path));
        waitUntil([&] { return engine->teamProblem().has_value(); });

        send(*bus, "in", {keyed("k", "v")});
        waitUntil([&] { return textOf(engine->snapshot().total()) == "new 1"; });
        QCOMPARE(statusOf(*engine).state, metrics::StageStatus::State::Running);
    }

    void itWorksOnTheBasicTier()
    {
        const TestBus bus(stageProject());
        bus.setFaults({.tier = "Basic"});
        const auto engine = joinTeamOn(bus);
        must(must(team::steer(*bus, {.stage = "stage", .paused = true}, {})).at(0).outcome);
        waitUntil([&] { return statusOf(*engine).state == metrics::StageStatus::State::Paused; });
        QVERIFY(!statusOf(*engine).pausedBy.empty());
    }
};

WEIR_REGISTER_TEST(TeamChannelTest)

} // namespace weir::testing

#include "team_channel_test.moc"
