#include "core/operations/deadletters/history/team_view.h"
#include "core/project/workspace/topology.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"

#include <QTableView>

namespace weir::testing {

class TwoDesksTest : public QObject
{
    Q_OBJECT

private slots:
    void notesAndJobsPassBetweenTheWindowAndAnotherDesk()
    {
        using namespace deadletters;
        const TestBus bus("[queues.q]");
        must(workspace::createTeamLogs(*bus, must(workspace::planTopology(*bus, {})),
                                       [](const dialect::TeamLog &) {}, {}));
        const Scratch folder;
        const auto other = deskAt(folder.path("data"), *bus);
        bury(*bus, "q", identified({"a"}));
        Workbench(*other, "q").run({.action = Action::Discard, .operatorNote = "A test order"});
        bury(*bus, "q", identified({"b", "c"}));

        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.column("Dead letters", 0, 2);
        user.clickRow("Causes", 1);
        user.click("noteCause");
        user.fill("Note", "Wait for the fix");
        user.click("proceed");
        const QAbstractItemModel &causes = *user.find<QTableView>("Causes").model();
        waitUntil([&causes] {
            return causes.index(1, 0)
                .data(Qt::AccessibleDescriptionRole)
                .toString()
                .contains("Wait for the fix");
        });
        WEIR_CONTAINS(textOf(Workbench(*other, "q").preview()), "Wait for the fix");

        user.click("discard");
        user.see("Noted cause", "2 messages with Failed: Wait for the fix");
        user.fill("Note", "Sent again by hand");
        user.click("proceed");
        user.click("jobDetails");
        QCOMPARE(user.column("Jobs", 7, 2), QStringList({"Sent again by hand", "A test order"}));
        user.see("reach", "14 days");
        QVERIFY(user.find("restore").isEnabled());
        user.clickRow("Jobs", 1);
        user.see("note", QString::fromStdString(folder.path("data") + ", which has the copies"));
        QVERIFY(!user.find("restore").isEnabled() && !user.find("resume").isEnabled());
        QCOMPARE(
            TeamView::read(*other, TeamView::Scope::WithJobs, {}).jobs.at(0).request.operatorNote,
            "Sent again by hand");
    }

    void withoutTheLogsHistorySaysWhatItCannotSee()
    {
        const TestBus bus("[queues.q]");
        Operator user(bus.workspace());
        user.openPage("history");
        user.see("reach", "cannot be read");
    }
};

WEIR_REGISTER_TEST(TwoDesksTest)

} // namespace weir::testing

#include "two_desks_test.moc"
