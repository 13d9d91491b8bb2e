#include "core/engine/team/roster.h"
#include "core/engine/team/steering.h"
#include "core/project/workspace/topology.h"
#include "core/support/storage/folder.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"
#include "ui/pages/overview/engine_list.h"

#include <QLabel>
#include <QMessageBox>
#include <QPushButton>

namespace weir::testing {
namespace {

/// Gives it once it can be heard.
std::unique_ptr<engine::Engine> startTeamServer(const TestBus &bus)
{
    must(workspace::createTeamLogs(*bus, must(workspace::planTopology(*bus, {})),
                                   [](const dialect::TeamLog &) {}, {}));
    auto server = must(engine::Engine::start(bus.workspace(), {.joinsTeam = true}));
    waitUntil([&bus] { return !must(team::readEngines(*bus, {})).empty(); });
    return server;
}

} // namespace

class TeamWindowTest : public QObject
{
    Q_OBJECT

    ScratchHome m_home;

private slots:
    void aServerIsWatchedAndPausedWithoutAProject()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", {keyed("1", "a"), keyed("2", "a"), keyed("3", "a"), keyed("1", "a")});
        auto server = startTeamServer(bus);
        ui::Console console(
            must(workspace::Workspace::open(
                {bus.folder().path("desk"), {}, bus.endpoint().connectionString()})),
            ui::Console::Mode::Live);
        ui::MainWindow window(console);
        Operator user(window);
        user.see("Engine state", "Running on ");
        user.see("Duplicate rate so far", "25.0%");
        user.see("out", "4");
        QCOMPARE(console.project().stageNames(), Texts{"stage"});

        user.click("stage");
        user.click("Pause of stage");
        user.see("answers", "has paused “stage”");
        user.see("pauses", "Paused by " + QString::fromStdString(storage::operatorName()));
        waitUntil([&] { return statusOf(*server).state == metrics::StageStatus::State::Paused; });
        user.see("pause", "Resume");
        user.click("pause");
        user.see("answers", "has resumed “stage”");
        user.see("State of stage", "Running");

        const auto membership = server->handOver(); // It says no goodbye.
        passTime(std::chrono::seconds(25), std::chrono::seconds(5));
        user.see("Engine state", " silent since ");
        user.see("stage", "Silent");
        user.see("Throughput", "–");
        QCOMPARE(console.firingAlerts().at(0).kind, "engine_silent");

        send(*bus, "in", {keyed("4", "a")});
        server = must(engine::Engine::start(bus.workspace(), {.membership = membership}));
        user.see("Changes forwarded", "4");
        server->stopAndWait();
        user.see("Engine state", "stopped on ");
        user.openTab("Engines");
        QCOMPARE(user.column("Engines", ui::EngineList::State, 1), QStringList{"Stopped"});
        QVERIFY(console.firingAlerts().empty());
    }

    void startAsksBeforeItJoinsAServer()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", {keyed("1", "a")});
        const auto server = startTeamServer(bus);
        Operator user(deskAt(bus.folder().path("desk"), *bus));
        user.click("start");
        user.see("qt_msgbox_label", "runs stage.");
        const auto *question = user.window().findChild<QMessageBox *>();
        QVERIFY(question->defaultButton() == question->button(QMessageBox::Cancel));
        user.click("proceed");
        user.openTab("Dedupe stages");
        user.see("Engine of stage", "This window (standing by)");
        user.see("Engine state", "Running on ");
        user.see("Changes forwarded", "1");

        QTest::keyClick(&user.find("Engines shown"), Qt::Key_Down);
        user.see("Changes forwarded", "0");
        user.see("stage", "Standing by");
        QTest::keyClick(&user.find("Engines shown"), Qt::Key_Down);
        user.see("Changes forwarded", "1");
        user.openTab("Engines");
        WEIR_CONTAINS(user.column("Engines", ui::EngineList::Stages, 2).at(0).toStdString(),
                      "stands by for");
    }

    void productionWantsTheNameAndAListenerCannotSteer()
    {
        const Script script(echo);
        const TestBus bus(consumerProject());
        const auto server = startTeamServer(bus);
        const auto deskWith = [&bus](const profiles::Profile &profile) {
            bus::Endpoint endpoint = bus.endpoint();
            endpoint.isReadOnly = profile.isReadOnly;
            return std::make_shared<workspace::Workspace>(
                bus.folder().path(profile.name), (*bus).project(), endpoint, std::nullopt, profile);
        };
        {
            Operator listener(deskWith({.name = "watch", .isReadOnly = true}));
            listener.see("Engine state", "Running on ");
            for (const char *control : {"pause", "Pause of c", "Concurrency of c"})
                QVERIFY2(!listener.find(control).isEnabled(), control);
        }
        Operator user(deskWith({.name = "prod", .isProduction = true}));
        user.see("Engine state", "Running on ");
        QTest::keyClick(&user.find("Concurrency of c"), Qt::Key_Up);
        QTest::keyClick(&user.find("Concurrency of c"), Qt::Key_Up);
        QVERIFY(!user.find("proceed").isEnabled());
        QCOMPARE(statusOf(*server).concurrency, 1);
        user.fill("Confirm", "c\r");
        user.see("answers", "has set the concurrency of “c” to 3");
        QCOMPARE(statusOf(*server).concurrency, 3);
    }

    void anAnswerGoesOnceAColleagueHasUndoneIt()
    {
        const TestBus bus(stageProject());
        const auto server = startTeamServer(bus);
        Operator user(deskAt(bus.folder().path("desk"), *bus));
        user.see("Engine state", "Running on ");
        user.click("pause");
        user.see("answers", "has paused “stage”");
        const QLabel &answers = user.find<QLabel>("answers");
        must(team::steer(*bus, {"stage", false}, {}));
        passTime(std::chrono::seconds(5), std::chrono::seconds(1));
        waitUntil([&answers] { return answers.text().isEmpty(); });
    }

    void enginesOnOneHostAreToldApart()
    {
        const team::EngineReport first{
            .id = "1", .host = "vm", .user = "ops", .dataFolder = "/srv/e1"};
        const team::EngineReport second{.id = "2", .host = "vm", .dataFolder = "/srv/e2"};
        QCOMPARE(team::labelOf(first, {first}), "vm");
        QCOMPARE(team::labelOf(first, {first, second}), "vm, e1");
        const team::SteeringAnswer refusal{first, fail(ErrorKind::Refused, "ops@vm says: No.")};
        QCOMPARE(refusal.reason(), "No.");
    }

    void withoutTheLogsItSaysSoAndASavedPauseCanBeLifted()
    {
        const TestBus bus(stageProject());
        must(team::savePauses(*bus, {{"stage", true, "ops@night", toUnixMs(now())}}));
        send(*bus, "in", {keyed("1", "a")});
        Operator user(bus.workspace());
        user.see("blindSpot", "topology apply");
        user.see("Engine state", "cannot see others");
        user.click("start");
        user.see("pauses", "Paused by ops@night at ");
        user.click("resumePaused");
        user.see("Changes forwarded", "1");
        QVERIFY(!must(team::loadPauses(*bus)).at(0).isSet);
    }
};

WEIR_REGISTER_TEST(TeamWindowTest)

} // namespace weir::testing

#include "team_test.moc"
