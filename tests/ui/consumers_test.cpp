#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QSpinBox>
#include <QTreeView>

namespace weir::testing {
namespace {

/// The cells of the first row with this name that is in sight.
QString rowOf(const QTreeView &tree, const QString &name)
{
    for (QModelIndex index = tree.model()->index(0, 0); index.isValid();
         index = tree.indexBelow(index)) {
        QStringList cells;
        for (int column = 1; column < tree.model()->columnCount(); ++column)
            cells << index.siblingAtColumn(column).data().toString();
        if (index.data() == name)
            return cells.join('|');
    }
    return {};
}

} // namespace

class ConsumersTest : public QObject
{
    Q_OBJECT

private slots:
    void aConsumerIsWatchedPausedAndWidened()
    {
        std::atomic<bool> isHeld = true;
        const Script script(
            [&](const Message &message, handlers::HandlerContext &context) -> handlers::Handled {
                while (isHeld && sleepFor(Milliseconds(2), context.stop())) {
                }
                if (message.body().bytes == "3")
                    return handlers::transientFailure("Down", {});
                return echo(message, context);
            });
        const TestBus bus(consumerProject());
        send(*bus, "in", withBodies(numbers(8)));
        Operator user(bus.workspace());
        user.click("start");
        user.see("Busy handlers of c", "1");
        user.click("c");
        user.press(Qt::Key_Up);
        user.press(Qt::Key_Up);
        user.see("Busy handlers of c", "3");
        isHeld = false;
        user.see("Dead letters of c", "1");
        user.see("Retries of c", "2");
        user.see("Transactions of c", "On");
        user.see("p95 of c", "s");

        user.click("Pause of c");
        user.see("State of c", "Paused");
        send(*bus, "in", withBodies({"late"}));
        user.see("Backlog", "1");
        user.click("Pause of c");
        user.see("out", "8");
    }

    void scrollingPastAControlChangesNothing()
    {
        const Script script(echo);
        const TestBus bus(consumerProject("concurrency = 4"));
        Operator user(bus.workspace());
        const auto scrollOver = [](QWidget &control) {
            QWheelEvent turn({}, {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
            QApplication::sendEvent(&control, &turn);
        };
        auto &concurrency = user.find<QSpinBox>("Concurrency of c");
        auto &span = user.find<QComboBox>("Time span of the charts");
        scrollOver(concurrency);
        scrollOver(span);
        QCOMPARE(concurrency.value(), 4);
        QCOMPARE(span.currentIndex(), 0);
        QCOMPARE(concurrency.focusPolicy(), Qt::StrongFocus); // A real wheel gives it no focus.
        concurrency.setFocus();
        scrollOver(concurrency);
        QCOMPARE(concurrency.value(), 3);
    }

    void aConsumerThatPausesItselfSaysWhy()
    {
        const TestBus bus(
            consumerProject("handler = 'command'\ncommand = ['false']\npause_after = 2"));
        send(*bus, "in", withBodies(numbers(8)));
        Operator user(bus.workspace());
        user.click("start");
        user.click("proceed");
        user.see("problem", "2 messages in a row failed, the last with CommandFailed");
        user.see("Pause of c", "Resume");
    }

    void aDroppedFolderBecomesATreeThatCanBeSearched()
    {
        const Scratch folder;
        Operator user(must(workspace::Workspace::open({folder.path()})));
        user.click("start");
        user.drop(demoDocuments());
        user.see("send", "Send 21 messages to documents");
        user.click("send");
        user.see("status", "Sent 21 messages");
        user.click("cancel");
        user.openPage("documents");
        user.see("summary", "21 documents, 5 failed validation");
        auto &tree = user.find<QTreeView>("Documents");
        waitUntil([&] { return rowOf(tree, "claim.json") == "|✓ Done|✓ Done|✓ Done"; });
        WEIR_CONTAINS(rowOf(tree, "harbour-lights").toStdString(), "2 failed");

        user.find("Search the documents").setFocus();
        user.type("pol-1003 \"endors");
        user.see("summary", "1 document found");
        tree.setCurrentIndex(tree.indexBelow(tree.indexBelow(tree.model()->index(0, 0))));
        user.see("problem", "rule 'policy-folder'");
        user.see("Content", "endorsement");
    }

    void thePresenterSeesRepeatsOnlyWithoutTransactions()
    {
        const Scratch folder;
        Operator user(must(workspace::Workspace::open({folder.path()})), ui::Console::Mode::Demo);
        user.openTab("Why transactions?");
        user.click("failCompletions");
        const auto outputsBehind = [&](const char *tile) {
            static const QRegularExpression among(R"(among (\d+))");
            return among.match(user.find(tile).accessibleDescription()).captured(1).toInt();
        };
        waitUntil([&] { return outputsBehind("Repeats with transactions") > 20; });
        user.click("useTransactions");
        waitUntil([&] {
            return user.find<QAbstractButton>("Repeats without transactions").text().toInt() > 0;
        });
        user.see("Transaction mode", "1 stage without transactions");
        user.see("Repeats with transactions", "0");
    }
};

WEIR_REGISTER_TEST(ConsumersTest)

} // namespace weir::testing

#include "consumers_test.moc"
