#include "core/bus/servicebus/atom_creation.h"
#include "tests/support/desk.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

/// weirctl with a project of its own, on somebody else's bus.
struct Visitor : Desk
{
    const TestBus &bus;
    std::string project;

    Program::Ending on(Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--bus", bus.endpoint().connectionString(), "--json"});
        if (!project.empty())
            arguments.insert(arguments.end(), {"--config", folder.write("weir.toml", project)});
        return ctl(arguments);
    }
};

} // namespace

class TopologyTest : public QObject
{
    Q_OBJECT

private slots:
    void theBuiltInProjectRunsOnABusThatItCreated()
    {
        TestBus bus("[queues.other]");
        const Visitor desk{{}, bus};
        QCOMPARE(desk.on({"topology", "apply", "--dry-run"}).json()["missing"].children.size(), 9U);
        QCOMPARE(desk.on({"status"}).json()["entities"].children.size(), 1U);
        QCOMPARE(desk.on({"topology", "apply"}).json()["created"].children.size(), 9U);
        bus.restart();
        QCOMPARE(json::compact(desk.on({"topology", "apply"}).json()),
                 "{\"created\":[],\"missing\":[],\"differences\":[],\"matching\":9,"
                 "\"team_created\":[],\"team_missing\":[]}");

        const std::string feed = desk.folder.write("feed.csv", "id,v\n1,a\n2,b\n");
        for (int day = 0; day < 2; ++day)
            desk.on({"send", "dedupe-queue", feed, "--process", "P", "--key", "id"});
        const json::Node run = desk.on({"run", "--until-idle"}).json();
        QCOMPARE(at(run, "dedupe/duplicate") + at(run, "consumers/backend/completed"), "22");
    }

    void everySettingArrivesAndTargetsComeFirst()
    {
        const TestBus bus("[queues.other]");
        const Visitor desk{
            {},
            bus,
            "[queues.a]\nforward_to = 'b'\n"
            "[queues.b]\nforward_dead_letters_to = 'c'\nlock_seconds = 90\nmax_deliveries = "
            "3\nsessions = true\n"
            "[queues.c]\nduplicate_window_seconds = 3700\nmax_message_kilobytes = 2048\n"
            "[topics.t.subscriptions.s]\nfilter = \"n < 5 AND s = 'a&b'\""};
        QCOMPARE(json::compact(desk.on({"topology", "apply"}).json()["created"]),
                 "[\"c\",\"b\",\"a\",\"t\",\"t/Subscriptions/s\"]");
        QCOMPARE(at(desk.on({"topology", "apply"}).json(), "matching"), "5");
    }

    void onlyWhatIsCreatedGoesIntoTheHistory()
    {
        const TestBus bus("[queues.old]");
        const Visitor desk{{}, bus, "[queues.old]\n[queues.fresh]"};
        desk.on({"topology", "apply", "--dry-run"});
        QCOMPARE(desk.on({"dlq", "history"}).out, "");
        for (int time = 0; time < 2; ++time)
            QCOMPARE(desk.on({"topology", "apply"}).status, 0);
        const Program::Ending history = desk.on({"dlq", "history"});
        QCOMPARE(QString::fromStdString(history.out).count('\n'), 1);
        QCOMPARE(at(history.json(), "change"), "Create fresh");
    }

    void theTeamsLogsComeThoughNothingElseIsMissing()
    {
        const TestBus bus("[queues.q]");
        const Visitor desk{{}, bus, "[queues.q]"};
        QCOMPARE(desk.on({"topology", "apply", "--without-team"}).status, 0);
        const json::Node preview = desk.on({"topology", "apply", "--dry-run"}).json();
        QCOMPARE(preview["team_missing"].children.size(), 4U);
        WEIR_CONTAINS(desk.on({"doctor"}).out, "--team-only");

        const json::Node result = desk.on({"topology", "apply"}).json();
        QCOMPARE(result["team_created"].children.size(), 4U);
        QCOMPARE(json::compact(result["created"]) + at(result, "matching"), "[]1");
        WEIR_CONTAINS(desk.on({"doctor"}).out, "logs are there");
        QCOMPARE(desk.on({"status"}).json()["entities"].children.size(), 1U);
        QCOMPARE(desk.on({"dlq", "history"}).out, "");
    }

    void theTeamsLogsNeedNoProjectEvenOnTheBasicTier()
    {
        const TestBus bus("[queues.q]");
        bus.setFaults({.tier = "Basic"});
        const Visitor desk{{}, bus};
        const json::Node result = desk.on({"topology", "apply", "--team-only"}).json();
        QCOMPARE(result["team_created"].children.size(), 4U);
        QCOMPARE(desk.on({"status"}).json()["entities"].children.size(), 1U);
    }

    void whatDiffersIsReportedAndLeftAlone()
    {
        const TestBus bus(
            "[queues.q]\nmax_deliveries = 3\n[topics.t.subscriptions.s]\nreplay_rule = false");
        Visitor desk{
            {},
            bus,
            "[queues.Q]\n[topics.t.subscriptions.s]\nfilter = 'a = 1'\nreplay_rule = false"};
        for (int time = 0; time < 2; ++time) {
            const json::Node result = desk.on({"topology", "apply"}).json();
            Texts found;
            for (const json::Node &difference : result["differences"].children)
                found.push_back(at(difference, "key") + ": " + at(difference, "bus") + ", "
                                + at(difference, "project"));
            QCOMPARE(found, Texts({"max_deliveries: 3, 10", "filter: 1=1, a = 1"}));
        }
        desk.project = "[queues.t]\n[queues.new]";
        const Program::Ending clash = desk.on({"topology", "apply"});
        QCOMPARE(clash.status, 1);
        WEIR_CONTAINS(clash.err, "has t as a topic");
        QCOMPARE(desk.on({"peek", "new"}).status, 1);
    }

    void elementsStandInAzuresOrder()
    {
        const QString xml = QString::fromStdString(
            servicebus::writeAtomCreation({.kind = dialect::EntityKind::Subscription,
                                           .path = "t/Subscriptions/s",
                                           .forwardTo = "q",
                                           .filter = "a = 1"},
                                          "https://h"));
        QVERIFY2(
            xml.contains(QRegularExpression("<LockDuration>PT60S.*<RequiresSession>.*<"
                                            "DefaultRuleDescription><Filter i:type=.SqlFilter"
                                            ".*<MaxDeliveryCount>10.*<ForwardTo>https://h/q<")),
            qPrintable(xml));
    }
};

WEIR_REGISTER_TEST(TopologyTest)

} // namespace weir::testing

#include "topology_test.moc"
