#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"
#include "ui/theme/theme.h"
#include "ui/widgets/body_view.h"

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QTableView>
#include <QTextBlock>

namespace weir::testing {
namespace {

void peekAtOnlyQueue(Operator &user, const QString &name)
{
    user.openPage("entities");
    auto &tree = user.find<QAbstractItemView>("Entities");
    waitUntil([&] { return tree.model()->rowCount() > 0; });
    user.fill("entityFilter", name);
    QTest::keyClick(&user.find("entityFilter"), Qt::Key_Return);
    user.click("peek");
}

QColor inkAt(const QPlainTextEdit &view, int position)
{
    const QTextBlock block = view.document()->findBlock(position);
    const int column = position - block.position();
    for (const QTextLayout::FormatRange &range : block.layout()->formats()) {
        if (column >= range.start && column < range.start + range.length)
            return range.format.foreground().color();
    }
    return {};
}

} // namespace

class BrowserTest : public QObject
{
    Q_OBJECT

private slots:
    void aWholeQueueIsSearchedAndNothingConsumed()
    {
        const TestBus bus("[queues.q]");
        send(*bus, "q", withBodies(numbers(300)));
        send(*bus, "q", identified({"needle"}));
        Operator user(bus.workspace());
        peekAtOnlyQueue(user, "q");
        user.column("Messages", 0, 301);
        user.fill("Search bodies and properties", "NEEDLE");
        QCOMPARE(user.column("Messages", 0, 1), QStringList{"301"});
        user.see("Body", "needle");
        user.fill("SQL filter", "sys.MessageId = 'other'");
        user.column("Messages", 0, 0);
        QCOMPARE(countsOf(*bus, "q").active, 301);
    }

    void activeMessagesComeAndGo()
    {
        const TestBus bus("[queues.q]");
        send(*bus, "q", identified({"early"}));
        Operator user(bus.workspace());
        peekAtOnlyQueue(user, "q");
        user.see("Body", "early");
        user.see("scan", "Scan again");
        rejectAll(*bus, "q");
        send(*bus, "q", identified({"late", "later"}));
        user.see("freshness", "the bus now has 2");
        user.click("scan");
        user.see("Body", "late");
        QCOMPARE(user.column("Messages", 0, 2), QStringList({"2", "3"}));
    }

    void onlyTheSelectionIsMovedOrPurged()
    {
        const TestBus bus("[queues.orders]\n[queues.parked]");
        send(*bus, "orders", identified({"stays", "red 1", "blue", "red 2"}));
        Operator user(bus.workspace());
        peekAtOnlyQueue(user, "orders");
        user.column("Messages", 0, 4);
        user.fill("Search bodies and properties", "red");
        QCOMPARE(user.column("Messages", 0, 2), QStringList({"2", "4"}));
        user.see("moveSelected", "Move 2…");
        user.click("moveSelected");
        user.find<QComboBox>("To").setCurrentText("parked");
        user.click("proceed");
        user.see("headline", "Move 2 messages");
        user.click("proceed");
        user.see("notice", "2 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "parked")), Texts({"red 1", "red 2"}));
        user.column("Messages", 0, 0);
        QVERIFY(!user.find("purgeSelected").isEnabled());

        user.find<QLineEdit>("Search bodies and properties").clear();
        QCOMPARE(user.column("Messages", 0, 2), QStringList({"1", "3"}));
        user.clickRow("Messages", 1);
        user.see("purgeSelected", "Purge 1…");
        user.click("purgeSelected");
        user.see("headline", "Purge 1 message from orders");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "orders");
        user.click("proceed");
        user.see("notice", "1 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "orders")), Texts{"stays"});
    }

    void chosenColumnsAreRememberedForTheirQueue()
    {
        const TestBus bus("[queues.orders]\n[queues.other]");
        Message order = Message::withBody("{\"order\":{\"id\":4711}}");
        order.setProperty("region", Value::text("<b>EU</b>"));
        bury(*bus, "orders", {order, order});
        bury(*bus, "other", {order});
        {
            Operator user(bus.workspace());
            user.openPage("dead-letters");
            user.see("Body", "\"id\": 4711");
            user.click("columns");
            user.find<QListWidget>("Show")
                .findItems("/order/id", Qt::MatchExactly)
                .at(0)
                ->setCheckState(Qt::Checked);
            user.fill("Another", "REGION");
            user.click("proceed");
            waitUntil([&] { return user.column("Dead letters", 5, 2).front() == "4711"; });
        }
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        waitUntil([&] { return user.column("Dead letters", 6, 2).front() == "<b>EU</b>"; });
        user.clickRow("Dead-letter queues",
                      int(user.column("Dead-letter queues", 0, 2).indexOf("other")));
        user.column("Dead letters", 0, 1);
        QCOMPARE(user.find<QTableView>("Dead letters").model()->columnCount(), 6);
    }

    void longNamesGetTheRoomOfAnEmptyStateColumn()
    {
        const QString reason = "System.ArgumentException";
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"m"}), reason.toStdString());
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        waitUntil([&] { return user.column("Dead letters", 4, 1).front() == reason; });
        const auto &list = user.find<QTableView>("Dead letters");
        QVERIFY(list.isColumnHidden(3));
        QVERIFY(list.columnWidth(4) > list.fontMetrics().horizontalAdvance(reason));
        QVERIFY(list.model()->index(0, 4).data(Qt::ToolTipRole).toString().contains(reason));

        user.click("columns");
        const auto &choices = user.find<QListWidget>("Show");
        QVERIFY(choices.height() >= 380);
        QVERIFY(choices.visualItemRect(choices.item(1)).top()
                    - choices.visualItemRect(choices.item(0)).top()
                >= choices.fontMetrics().height() + 4);
    }

    void twelveDeadLettersFitALowWindow()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(30)));
        Operator user(bus.workspace());
        user.window().resize(1280, 720);
        user.openPage("dead-letters");
        user.column("Dead letters", 0, 30);
        user.see("scan", "Scan again");
        QCOMPARE(user.window().height(), 720);
        const auto &list = user.find<QTableView>("Dead letters");
        QTRY_VERIFY(list.viewport()->height() >= 12 * list.rowHeight(0));
    }

    void bodiesAreColouredInBothThemes()
    {
        const std::unique_ptr<QPlainTextEdit> view(ui::makeBodyView("Body"));
        view->show();
        view->setPlainText("{\"a\": \"1\", \"b\": 2}");
        for (const ui::ThemeMode mode : {ui::ThemeMode::Dark, ui::ThemeMode::Light}) {
            ui::applyTheme(mode);
            QTRY_COMPARE(inkAt(*view, 2), ui::color(ui::Ink::Accent));
            QCOMPARE(inkAt(*view, 7), ui::categoryColor(0));
            QCOMPARE(inkAt(*view, 16), ui::color(ui::Ink::Warning));
        }
        view->setPlainText("<a b=\"c\">d</a>");
        QTRY_COMPARE(inkAt(*view, 1), ui::color(ui::Ink::Accent));
        QCOMPARE(inkAt(*view, 6), ui::categoryColor(0));
        QVERIFY(!inkAt(*view, 9).isValid());

        view->setPlainText("[" + QString("1,").repeated(5000));
        QTRY_VERIFY(inkAt(*view, 1).isValid());
        QVERIFY(!inkAt(*view, 9001).isValid());
        view->setPlainText("1 plain text");
        QVERIFY(!inkAt(*view, 0).isValid());
    }

private:
    ScratchHome m_settings;
};

WEIR_REGISTER_TEST(BrowserTest)

} // namespace weir::testing

#include "browser_test.moc"
