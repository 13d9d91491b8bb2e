#include "core/project/profiles/profile.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"
#include "ui/pages/estate/estate_model.h"
#include "ui/shell/memory.h"
#include "ui/shell/shell.h"
#include "ui/widgets/table.h"

#include <QAbstractItemModelTester>
#include <QDialog>
#include <QScopeGuard>

namespace weir::testing {
namespace {

using Estate = ui::EstateModel;

std::shared_ptr<const workspace::Workspace> withoutProjectOn(const TestBus &bus)
{
    return must(workspace::Workspace::open(
        {bus.folder().path("stranger"), {}, bus.endpoint().connectionString()}));
}

metrics::BusSnapshot estateReading(int second, std::int64_t waiting, std::int64_t dead)
{
    return {{{{.path = "q"}, {.active = waiting, .deadLetters = dead}}},
            fromUnixMs(1000 * (second + 1))};
}

} // namespace

class EstateTest : public QObject
{
    Q_OBJECT

    ScratchHome m_home;

private slots:
    void withoutAProjectTheWorstComesFirst()
    {
        TestBus bus("[queues.idle]\n[queues.busy]\n[queues.old]\n[queues.broken]");
        bus.advanceClock(-std::chrono::minutes(150));
        send(*bus, "old", identified({"forgotten"}));
        bus.advanceClock(std::chrono::minutes(150));
        send(*bus, "busy", identified({"a", "b", "c"}));
        bury(*bus, "broken", identified({"poison"}));
        Operator user(withoutProjectOn(bus));
        user.see("Waiting", "4");
        user.see("Oldest message seen", "2 h");
        QCOMPARE(user.column("Estate", Estate::Name, 4),
                 (QStringList{"broken", "old", "busy", "idle"}));
        QCOMPARE(user.column("Estate", Estate::Waiting, 4), (QStringList{"0", "1", "3", "0"}));
        QCOMPARE(countsOf(*bus, "old").active, 1);

        user.clickRow("Estate", 0, true);
        QCOMPARE(user.window().pageName(), "dead-letters");
        user.see("Body", "poison");
        user.openPage("overview");
        user.clickRow("Estate", 2, true);
        QVERIFY(user.window().findChild<QDialog *>());
    }

    void aRowIsPurgedWhereItStands()
    {
        const TestBus bus("[queues.idle]\n[queues.busy]");
        send(*bus, "busy", identified({"a", "b"}));
        Operator user(withoutProjectOn(bus));
        QCOMPARE(user.column("Estate", Estate::Name, 2).front(), "busy");
        QVERIFY(!user.find("estatePurge").isEnabled());
        user.clickRow("Estate", 0);
        user.click("estatePurge");
        user.see("headline", "Purge 2 messages from busy");
        user.fill("Confirm", "busy\r");
        user.see("notice", "2 done");
        QCOMPARE(countsOf(*bus, "busy").active, 0);
    }

    void withAProjectItIsOneClickAwayAndShowsForwarding()
    {
        const TestBus bus("[queues.work]\n[topics.events.subscriptions.all]\nforward_to = 'work'");
        Operator user(bus.workspace());
        user.find("Backlog");
        user.click("showEstate");
        QVERIFY(user.column("Estate", Estate::Forwarding, 3).contains("→ work"));
        user.fill("Filter the estate", "ALL");
        QCOMPARE(user.column("Estate", Estate::Name, 1), QStringList{"events › all"});
        user.see("estateRoute", "Gets messages from events. Passes messages to work.");
        user.click("showEstate");
        user.find("Backlog");
    }

    void growthNeedsTwoReadingsWithoutAGapBetween()
    {
        Estate model;
        const QAbstractItemModelTester tester(&model);
        const auto cell = [&model](int column) { return model.index(0, column).data().toString(); };
        model.observe(estateReading(0, 10, 0));
        QCOMPARE(cell(Estate::Growth), "–");
        QCOMPARE(cell(Estate::Oldest), "unknown");
        model.observe(estateReading(30, 40, 0));
        QCOMPARE(cell(Estate::Growth), "+60/min");
        QCOMPARE(cell(Estate::State), "Growing");
        model.observe(estateReading(90, 35, 2));
        QCOMPARE(cell(Estate::Growth), "−5/min");
        QCOMPARE(cell(Estate::State), "Failing now");

        metrics::BusSnapshot failed = estateReading(90, 35, 2);
        failed.problem = Error{ErrorKind::Transient, "Gone."};
        model.observe(failed);
        model.observe(estateReading(150, 900, 2));
        QCOMPARE(cell(Estate::Growth), "–");
        QCOMPARE(cell(Estate::State), "Dead letters");
    }

    void theFiguresSayHowOldTheyAre()
    {
        Estate model;
        QCOMPARE(model.freshnessAt(now()), "");
        model.observe(estateReading(0, 1, 0));
        QCOMPARE(model.freshnessAt(fromUnixMs(2000)), "Read just now");
        QCOMPARE(model.freshnessAt(fromUnixMs(401'000)), "Read 6 min ago. F5 reads again.");
    }

    void fifteenEntitiesFitALowWindow()
    {
        const TestBus bus("[queues.q]");
        Operator user(withoutProjectOn(bus));
        user.window().resize(1280, 720);
        user.column("Estate", Estate::Name, 1);
        user.see("estateAge", "Read ");
        QCOMPARE(user.window().height(), 720);
        const auto &list = user.find<QTableView>("Estate");
        QTRY_VERIFY(list.viewport()->height() >= 15 * list.rowHeight(0));
        QTRY_VERIFY(list.mapTo(&user.window(), list.rect().bottomLeft()).y() < 720);
    }

    void anErrorQueueCountsAsDeadLetters()
    {
        metrics::BusSnapshot reading = estateReading(0, 7, 0);
        reading.errorQueues["q"] = "NServiceBus";
        Estate model;
        model.observe(reading);
        QCOMPARE(model.total().waiting, 0);
        QCOMPARE(model.total().dead, 7);
        QVERIFY(model.rows().front().deadLetters.subQueue == dialect::SubQueue::Main);
    }

    void eachRoundPeeksIntoAFewEntitiesTheDeepestFirst()
    {
        std::string project;
        std::vector<dialect::EntityStatus> entities;
        for (int number = 1; number <= 12; ++number) {
            entities.push_back({{.path = "q" + std::to_string(number)}, {.active = number}});
            project += "[queues." + entities.back().settings.path + "]\n";
        }
        const TestBus bus(project);
        engine::OldestMessages seen = engine::lookAtOldest(*bus, entities, {}, {});
        QVERIFY(seen.size() <= 10);
        QVERIFY(seen.contains("q12"));
        QVERIFY(!seen.contains("q1"));
        for (int round = 0; round < 12; ++round)
            seen = engine::lookAtOldest(*bus, entities, seen, {});
        QVERIFY(seen.contains("q1"));
        entities.front().counts.active = 0;
        QVERIFY(!engine::lookAtOldest(*bus, entities, seen, {}).contains("q1"));
    }

    void theLastProfileIsReopenedUnlessSomethingElseIsAskedFor()
    {
        const TestBus bus("[queues.theirs]");
        const std::string data = m_home.path("data");
        const profiles::Profile profile = must(profiles::Profile::of("night", bus.endpoint()));
        must(profiles::save(data, profile));
        qputenv(profile.variable().c_str(), QByteArray::fromStdString(bus.endpoint().key));
        const auto unset = qScopeGuard([&profile] { qunsetenv(profile.variable().c_str()); });
        const auto launch = [&](const std::string &project, const std::string &chosen) {
            ui::Memory memory;
            ui::Shell shell(&memory);
            must(shell.start({{data, project, chosen}}));
            return shell.destination().choices.bus;
        };
        QCOMPARE(launch("", "night"), "night");
        QCOMPARE(launch("", ""), "night");
        QCOMPARE(launch("built-in", ""), "");
        launch("", bus.endpoint().connectionString());
        QCOMPARE(launch("", ""), "");
        launch("", "night");
        must(profiles::remove(data, "night"));
        QCOMPARE(launch("", ""), "");
    }
};

WEIR_REGISTER_TEST(EstateTest)

} // namespace weir::testing

#include "estate_test.moc"
