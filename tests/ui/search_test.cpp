#include "core/message/bodies/gzip.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"
#include "ui/widgets/table.h"

#include <QApplication>
#include <QLineEdit>

namespace weir::testing {
namespace {

constexpr const char *searchedProject = "[queues.orders]\n[topics.events.subscriptions.audit]\n";

void searchTheBus(Operator &user, const QString &text, const QString &filter = {})
{
    user.find<QLineEdit>("Search filter").setText(filter);
    auto &field = user.find<QLineEdit>("Text to find");
    field.setText(text);
    QTest::keyClick(&field, Qt::Key_Return);
}

void openBusSearch(Operator &user)
{
    user.press(Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
}

} // namespace

class SearchDialogTest : public QObject
{
    Q_OBJECT

private slots:
    void hitsComeFromEverywhereAndStayThere()
    {
        const TestBus bus(searchedProject);
        bury(*bus, "orders", identified({"dead needle", "dead hay"}));
        send(*bus, "orders", {keyed("A", "live needle"), keyed("B", "hay")});
        send(*bus, "events", {keyed("C", bodies::gzip("packed needle"))});
        Operator user(bus.workspace());
        openBusSearch(user);
        QVERIFY(user.find<ui::Table>("Hits").emptyText().contains("press Enter"));
        QVERIFY(!QApplication::activeModalWidget());

        searchTheBus(user, "NEEDLE");
        user.see("searchSummary", "3 hits among 5 messages in 3 queues");
        const QStringList places = user.column("Hits", 0, 3);
        QCOMPARE(places.count("orders"), 2);
        QCOMPARE(user.column("Hits", 1, 3).count("Dead letter"), 1);
        QVERIFY(places.contains("events › audit"));
        user.clickRow("Hits", int(places.indexOf("events › audit")));
        user.see("Body of the hit", "packed needle");

        searchTheBus(user, "", "PrimaryKey = 'B'");
        user.see("searchSummary", "1 hit among");
        QCOMPARE(user.column("Hits", 4, 1), QStringList{"B"});
        user.see("Body of the hit", "hay");
        QCOMPARE(countsOf(*bus, "orders").deadLetters, 2);
        QCOMPARE(bodiesOf(takeAll(*bus, "orders")), (Texts{"live needle", "hay"}));
    }

    void aDeadLetterOpensOnItsPage()
    {
        const TestBus bus(searchedProject);
        bury(*bus, "orders", identified({"hay", "needle"}));
        Operator user(bus.workspace());
        openBusSearch(user);
        searchTheBus(user, "needle");
        user.click("openDeadLetter");
        QCOMPARE(user.window().pageName(), "dead-letters");
        user.see("Search bodies and properties", "needle");
        user.see("Body", "needle");
    }

    void badInputAndNoMatchAreExplained()
    {
        const TestBus bus(searchedProject);
        send(*bus, "orders", identified({"hay"}));
        Operator user(bus.workspace());
        openBusSearch(user);
        searchTheBus(user, " ");
        user.see("searchInputProblem", "Give a text");
        searchTheBus(user, "hay", "a =");
        user.see("searchInputProblem", "column");
        searchTheBus(user, "needle");
        user.see("searchSummary", "No match among 1 message in 1 queue");
        QVERIFY(user.find<ui::Table>("Hits").emptyText().startsWith("No message matches."));
    }

    void aBusThatCannotBeListedIsSearchedInPart()
    {
        const TestBus bus(searchedProject);
        send(*bus, "orders", identified({"needle"}));
        bus.setFaults({.managementIsDown = true});
        Operator user(bus.workspace());
        openBusSearch(user);
        searchTheBus(user, "needle");
        user.see("searchSummary", "1 hit among the 1 message searched, but that is not the whole");
        user.see("Left out", "could not be listed");
    }

    void aSearchCanBeStopped()
    {
        const TestBus bus(searchedProject);
        send(*bus, "orders", identified({"needle"}));
        bus.setFaults({.ignoresPeeks = true});
        Operator user(bus.workspace());
        openBusSearch(user);
        searchTheBus(user, "needle");
        user.see("searchSummary", "0 of 1 queue, 0 messages");
        user.click("stopSearch");
        user.see("searchSummary", "Stopped.");
    }

    void theListHasABound()
    {
        const TestBus bus(searchedProject);
        send(*bus, "orders", std::vector<Message>(1001, Message::withBody("needle")));
        Operator user(bus.workspace());
        openBusSearch(user);
        searchTheBus(user, "needle");
        user.see("searchSummary", "The first 1,000 hits.");
        QCOMPARE(user.column("Hits", 0, 1000).back(), "orders");
    }
};

WEIR_REGISTER_TEST(SearchDialogTest)

} // namespace weir::testing

#include "search_test.moc"
