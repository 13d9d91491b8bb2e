#include "core/project/workspace/editing.h"
#include "core/project/workspace/looking.h"
#include "core/project/workspace/topology.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

dialect::EntitySettings settingsOn(const TestBus &bus, const std::string &path)
{
    return must(workspace::describe(*bus, path, {})).status.settings;
}

} // namespace

class AdministrationTest : public QObject
{
    Q_OBJECT

private slots:
    void anEntityThatForwardsIsDisabledAndKeepsItsSettings()
    {
        const TestBus bus(
            "[queues.to]\n[queues.q]\nforward_to = 'to'\nforward_dead_letters_to = 'to'\n"
            "max_deliveries = 4\n[topics.t.subscriptions.s]\nforward_to = 'to'");
        for (const char *path : {"q", "t/Subscriptions/s", "t"}) {
            dialect::EntitySettings expected = settingsOn(bus, path);
            expected.availability = dialect::Availability::Disabled;
            QCOMPARE(problemOf(workspace::setEnabled(*bus, path, false, {}, {})), "(no error)");
            QVERIFY(settingsOn(bus, path) == expected);
        }
    }

    void aChangeWaitsForAnotherThatIsUnderWay()
    {
        const TestBus bus("[queues.q]");
        const sandbox::Faults faults;
        bus.setFaults(faults);
        const auto catalog = must((*bus).catalog({}));
        QVERIFY(failsWith(catalog->create({.path = "q"}), ErrorKind::Refused));
        *faults.conflicts = 2;
        QCOMPARE(problemOf(workspace::setEnabled(*bus, "q", false, {}, {})), "(no error)");
        QCOMPARE(faults.conflicts->exchange(2), 0);
        QCOMPARE(problemOf(catalog->remove("q")), "(no error)");
        QVERIFY(must(workspace::readEntities(*bus, {})).empty());
    }

    void aSlowAnswerIsAwaited()
    {
        const TestBus bus("[queues.q]");
        FaultProxy proxy(bus.endpoint().port);
        const auto far = bus.workspaceVia(proxy.port());
        proxy.stallFor(std::chrono::seconds(11)); // Qt's time-out runs on the real clock.
        QCOMPARE(problemOf(must(far->catalog({}))->entity("q")), "(no error)");
    }

    void theBasicTiersLongestLifeIsNoDifference()
    {
        const TestBus bus("[queues.q]");
        bus.setFaults({.tier = "Basic"});
        const workspace::Workspace desk(
            bus.folder().path("desk"),
            must(project::Project::parse(
                "[queues.q]\n[queues.month]\ntime_to_live_seconds = 2592000", "test")),
            bus.endpoint());
        const workspace::TopologyPlan plan = must(workspace::planTopology(desk, {}));
        QVERIFY(plan.differences.empty());
        WEIR_CONTAINS(plan.notes.at(0), "month keeps a message for 14 days");
        must(workspace::applyTopology(desk, plan, [](const auto &) {}, {}));
        QCOMPARE(must(workspace::planTopology(desk, {})).matching, 2);
    }

    void aGuessAfterAPassingFailureIsNotKept()
    {
        const TestBus bus("[queues.q]\nsessions = true");
        const workspace::Workspace desk(bus.folder().path("desk"), {}, bus.endpoint());
        bus.setFaults({.managementIsDown = true});
        QVERIFY(!desk.settingsOf("q", {}).requiresSession);
        bus.setFaults({});
        QVERIFY(desk.settingsOf("q", {}).requiresSession);
    }
};

WEIR_REGISTER_TEST(AdministrationTest)

} // namespace weir::testing

#include "administration_test.moc"
