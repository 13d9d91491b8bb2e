#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/dedupe/output.h"
#include "core/simulation/demo/bad_night.h"
#include "core/simulation/demo/shop.h"
#include "core/support/threads/worker.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"

#include <QAbstractButton>
#include <QAction>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTableWidget>
#include <QTreeView>

namespace weir::testing {
namespace {

void seeCell(Operator &user, const QString &table, int row, int column, const QString &text)
{
    const QAbstractItemModel &model = *user.find<QTableView>(table).model();
    waitUntil([&] { return model.index(row, column).data().toString().contains(text); });
}

void clickInSample(Operator &user, const QString &text)
{
    auto &sample = user.find<QPlainTextEdit>("Sample body");
    QTextCursor place = sample.document()->find(text);
    QVERIFY(!place.isNull());
    place.clearSelection();
    QTest::mouseClick(sample.viewport(), Qt::LeftButton, {}, sample.cursorRect(place).center());
}

/// Into whatever has the focus in the dialog that holds this widget.
void typeInDialogOf(Operator &user, const QString &widget, const QString &text)
{
    QTest::keyClicks(user.find(widget).window()->focusWidget(), text);
}

} // namespace

class DeadLettersTest : public QObject
{
    Q_OBJECT

private slots:
    void anErrorQueueIsFoundMendedAndReturned()
    {
        const Scratch folder;
        const auto workspace = must(demo::openAfterBadNight(folder.path()));
        Operator user(workspace);
        user.openPage("dead-letters");
        user.clickRow("Dead-letter queues",
                      int(user.column("Dead-letter queues", 0, 3).indexOf("error")));
        user.see("description", "Order 4600 has the unknown country code UK.");
        user.see("origin", "NServiceBus, in orders");
        user.openTab("Stack trace");
        user.see("Stack trace", "UK.\n   at Shop.Shipping.Country.Parse");
        user.clickRow("Causes", 1);
        user.see("replay", "Replay 200");
        user.click("edit");
        user.fill("Field or text 1", "/shipTo/country");
        user.fill("New value 1", "\"GB\"");
        QCOMPARE(user.column("Changes", 0, 1), QStringList{"shipTo/country"});
        user.click("previewEdit");
        user.see("For example", "shipTo/country: \"UK\" → \"GB\"");
        user.click("hasTrial");
        user.click("proceed");
        waitUntil([&] { return countsOf(*workspace, "orders").active == 200; });
        WEIR_CONTAINS(peekAll(*workspace, "orders").back().body().bytes, "\"country\":\"GB\"");
    }

    // A click, a key or a typed text is one action.
    void anOrderIsFoundItsLikeMendedAndAQueuePurgedInFourteenActions()
    {
        const Scratch folder;
        const auto workspace = must(demo::openAfterBadNight(folder.path()));
        Operator user(workspace, ui::Console::Mode::Demo);
        user.press(Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier); // 1
        typeInDialogOf(user, "Hits", "order 4711\r");                   // 2, 3
        user.see("Body of the hit", "\"orderId\": 4711");
        user.click("openAlike"); // 4
        user.see("replay", "Replay 200");
        user.click("edit"); // 5
        user.see("Sample body", "\"orderId\": 4711");
        clickInSample(user, "country");              // 6
        typeInDialogOf(user, "Sample body", "GB\r"); // 7, 8
        user.see("For example", "shipTo/country: \"UK\" → \"GB\"");
        user.see("Time", "after a trial of 5");
        user.click("proceed"); // 9
        user.see("jobText", "200 done");
        waitUntil([&] { return countsOf(*workspace, "orders").active == 0; });
        QCOMPARE(countsOf(*workspace, "orders").deadLetters, 0);
        QCOMPARE(countsOf(*workspace, "error").active, 0);

        user.openPage("entities"); // 10
        auto &tree = user.find<QTreeView>("Entities");
        waitUntil([&] { return tree.model()->rowCount() > 0; });
        const QModelIndex row =
            tree.model()->match(tree.model()->index(0, 0), Qt::DisplayRole, "newsletters").value(0);
        QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualRect(row).center()); // 11
        user.click("purge");                                                                   // 12
        user.see("headline", "Purge 30 messages from newsletters");
        user.fill("Confirm", "newsletters\r"); // 13, 14
        waitUntil([&] { return countsOf(*workspace, "newsletters").active == 0; });
    }

    void theDemosShopFailsATrialOfOrdersThatAreNotMended()
    {
        const Scratch folder;
        const auto workspace = must(demo::openAfterBadNight(folder.path()));
        const Worker shop("shop", [&workspace](const std::stop_token &stop) {
            std::ignore = demo::handleOrders(*workspace, stop);
        });
        WEIR_CONTAINS(Workbench(*workspace, "error", dialect::SubQueue::Main)
                          .run({.pace = {.trial = 2}})
                          .problem,
                      "came back as dead letters");
        QCOMPARE(countsOf(*workspace, "error").active, 198);
    }

    void aNightFromAlertToHistory()
    {
        const Script script(
            [](const Message &message, handlers::HandlerContext &context) -> handlers::Handled {
                if (propertyOf(message, "currency") == "EUR")
                    return echo(message, context);
                return handlers::permanentFailure("Currency",
                                                  "Claim " + message.body().bytes + " has none.");
            });
        const TestBus bus(consumerProject());
        bury(*bus, "in", withBodies({"{\"p\":1.10}", "b"}), "Other", "Something else.");
        send(*bus, "in", withBodies(numbers(30)));
        Operator user(bus.workspace());
        user.click("start");
        user.see("badge", "32");
        user.click("Dead letters");

        QCOMPARE(user.column("Causes", 0, 3).at(1), "30 Currency: Claim # has none.");
        user.see("Body", "\"p\": 1.10");
        seeCell(user, "Properties", 0, 1, "Other");
        user.clickRow("Causes", 1);
        user.see("description", "Claim 0 has none.");
        user.see("replay", "Replay 30");

        user.click("edit");
        auto &properties = user.find<QTableWidget>("Edited properties");
        properties.item(0, 0)->setText("currency");
        properties.item(0, 2)->setText("EUR");
        QCOMPARE(user.column("Changes", 0, 1), QStringList{"Property currency"});
        user.click("previewEdit");
        user.see("headline", "Replay 30 messages to in");
        user.see("Mode", "Transactions");
        user.see("Time", "after a trial of 5");
        QCOMPARE(countsOf(*bus, "in").deadLetters, 32);
        user.click("proceed");
        user.see("State of the job", "Watching the trial");
        user.see("State of the job", "Finished");
        QCOMPARE(user.column("Dead letters", 0, 2), QStringList({"1", "2"}));
        user.see("replay", "Replay 1");
        waitUntil([&] { return countsOf(*bus, "out").active == 30; });

        user.click("jobDetails");
        QCOMPARE(user.column("Jobs", 5, 1), QStringList{"30 done"});
        QCOMPARE(user.column("Messages of the job", 2, 30), QStringList(30, "done"));
        user.see("note", "Edited: currency = EUR");
    }

    void fieldsArePickedFromASampleBody()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q",
             withBodies(
                 {"{\"id\":1,\"a/b\":[\"x\"],\"fee\":5}", "{\"id\":2,\"a/b\":[\"y\"],\"fee\":6}"}));
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.column("Dead letters", 0, 2);
        user.clickRow("Causes", 1);
        user.click("edit");
        user.see("Sample body", "\"id\": 1");
        QWidget &first = user.find("Field or text 1");
        QCOMPARE(first.window()->focusWidget(), &first);

        clickInSample(user, "id");
        typeInDialogOf(user, "Sample body", "\r"); // The sample's own value is no edit.
        QTRY_VERIFY(!user.find("previewEdit").isEnabled());
        clickInSample(user, "\"x");
        user.see("Field or text 1", "/a~1b/0");
        typeInDialogOf(user, "Sample body", "z");
        clickInSample(user, "fee");
        user.see("Field or text 2", "/fee");
        typeInDialogOf(user, "Sample body", "0\r");
        user.click("proceed");
        user.see("State of the job", "Finished");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), Texts({"{\"id\":1,\"a/b\":[\"z\"],\"fee\":0}",
                                                      "{\"id\":2,\"a/b\":[\"z\"],\"fee\":0}"}));
    }

    void aBodyIsEditedWithADiff()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies({"{\"a\":1,\r\n\"b\":\"\u00a0\"}"}));
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.click("edit");
        auto &body = user.find<QPlainTextEdit>("Edited body");
        body.find("1");
        QTest::keyClicks(&body, "2");
        QCOMPARE(user.column("Changes", 2, 1), QStringList{"2"});
        user.click("previewEdit");
        user.click("cancel"); // The edit is still there.
        user.click("previewEdit");
        user.click("proceed");
        user.see("State of the job", "Finished");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), Texts{"{\"a\":2,\r\n\"b\":\"\u00a0\"}"});
    }

    void hiddenCharactersAreShownEscapedAndSurviveAnEdit()
    {
        const TestBus bus("[queues.q]");
        Message message = Message::withBody("{\"a\":1,\"b\":\"M\\u00FCnchen\u202E\"}");
        message.setProperty("note", Value::text("x\u202Ey"));
        bury(*bus, "q", {message}, "Why\u202E");
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("Body", R"("München\u202E")");
        seeCell(user, "Properties", 0, 1, R"(Why\u202E)");
        user.click("edit");
        seeCell(user, "Edited properties", 0, 2, R"(x\u202Ey)");
        user.see("Edited body", R"(nchen\u202E)");
        auto &body = user.find<QPlainTextEdit>("Edited body");
        body.find("1");
        QTest::keyClicks(&body, "2");
        QCOMPARE(user.column("Changes", 2, 1), QStringList{"2"});
        user.click("previewEdit");
        user.click("proceed");
        user.see("State of the job", "Finished");
        const Message copy = peekAll(*bus, "q").at(0);
        QCOMPARE(copy.body().bytes, "{\"a\":2,\"b\":\"M\\u00FCnchen\u202E\"}");
        QCOMPARE(propertyOf(copy, "note"), "x\u202Ey");
    }

    void aMistakenFilterIsExplained()
    {
        const TestBus bus("[queues.q]");
        Message message = Message::withBody("dated");
        message.setProperty("due", Value::time(now()));
        bury(*bus, "q", {message});
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("Body", "dated");
        auto &filter = user.find<QLineEdit>("SQL filter");
        filter.setText("due < '31.01.2020'");
        user.see("filterProblem", "ISO 8601");
        filter.setText("MT-Reason = 'x'");
        user.see("filterProblem", "[MT-Reason]");
        const QWidget &remark = user.find("filterProblem");
        filter.setText("due > '2020-01-31'");
        waitUntil([&] { return remark.isHidden(); });
        user.see("Body", "dated");
    }

    void anExportAsksBeforeItReplacesAFile()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"m"}));
        const std::string path = bus.folder().write("old.jsonl", "mine");
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("Body", "m");
        user.window().findChild<QAction *>("export")->trigger();
        auto *chooser = user.window().findChild<QFileDialog *>();
        chooser->findChild<QLineEdit *>("fileNameEdit")
            ->setText(QString::fromStdString(bus.folder().path("old")));
        static_cast<QDialog *>(chooser)->accept();
        user.see("qt_msgbox_label", "old.jsonl?");
        QCOMPARE(bus.folder().read("old.jsonl"), "mine");
        user.click("proceed");
        user.see("notice", QString::fromStdString("Exported 1 dead letter to " + path));
    }

    void searchingFilteringAndArrivalsKeepTheSelection()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"apple", "pear", "pineapple"}));
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.clickRow("Dead letters", 2);
        user.press(Qt::Key_F, Qt::ControlModifier);
        user.type("APPLE");
        QCOMPARE(user.column("Dead letters", 0, 2), QStringList({"1", "3"}));
        auto &filter = user.find<QLineEdit>("SQL filter");
        QTest::keyClicks(&filter, "sys.MessageId <> ");
        user.see("filterProblem", "olumn");
        QTest::keyClicks(&filter, "'apple'");
        QCOMPARE(user.column("Dead letters", 0, 1), QStringList{"3"});

        bury(*bus, "q", identified({"crab apple"}));
        user.see("freshness", "the bus now has 4");
        user.press(Qt::Key_F5);
        QCOMPARE(user.column("Dead letters", 0, 2), QStringList({"3", "4"}));
        user.see("Body", "pineapple");
        user.see("replay", "Replay 1");
    }

    void aSupersededLetterIsFlaggedDiscardedAndRestored()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", {keyed("42", "{\"v\":1}")});
        bus.runUntilIdle();
        rejectAll(*bus, "out");
        send(*bus, "in", {keyed("42", "{\"v\":2}")});
        bus.runUntilIdle();
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        seeCell(user, "Dead letters", 0, 3, "Superseded");
        QVERIFY(!user.find<QTableView>("Dead letters").isColumnHidden(3));
        user.see("Body", "\"v\": 1");
        user.openTab("Superseded");
        user.see("superseded", "has had other content since");
        QCOMPARE(user.column("Differences", 2, 1), QStringList{"2"});
        user.click("replay");
        user.see("headline", "Nothing to replay");
        user.click("includeSuperseded");
        user.see("headline", "Replay 1 message");
        user.click("cancel");

        user.click("discard");
        user.click("proceed");
        user.click("jobDetails");
        user.click("restore");
        user.click("proceed");
        QCOMPARE(user.column("Jobs", 3, 2).front(), "Restore job 1 to out");
        QCOMPARE(countsOf(*bus, "out").active, 2);
    }

    void aKeyImportedWithoutABodySupersedesWithoutADate()
    {
        const TestBus bus(stageProject());
        Message letter = keyed("42", "old");
        letter.setProperty(dedupe::verdictProperty, Value::text("FALSE"));
        bury(*bus, "out", {letter});
        const keys::StageState state{*bus, (*bus).project().dedupeStages[0]};
        const std::vector<dedupe::StoredKey> imported{
            {{.key = {"P", "42"}, .confirmed = true, .content = Digest::of("new")}}};
        QCOMPARE(must(must(state.openStore())->adopt(imported)), 1);

        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("Body", "old");
        user.openTab("Superseded");
        user.see("superseded", "Its key was imported with other content. A replay skips it");
    }

    void aFailedTrialCanBeSkipped_data()
    {
        QTest::addColumn<QStringList>("buttons");
        QTest::newRow("beside the job") << QStringList{"skipJobTrial"};
        QTest::newRow("in the history") << QStringList{"jobDetails", "skipTrial"};
    }

    void aFailedTrialCanBeSkipped()
    {
        QFETCH(QStringList, buttons);
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(20)));
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.column("Dead letters", 0, 20);
        user.clickRow("Causes", 1);
        user.click("replay");
        user.find<QSpinBox>("Trial wait").setValue(1);
        user.click("proceed");
        user.see("jobNote", "The trial did not pass");
        QCOMPARE(countsOf(*bus, "q").deadLetters, 15);
        for (const QString &button : buttons)
            user.click(button);
        waitUntil([&] { return countsOf(*bus, "q").deadLetters == 0; });
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(20));
    }

    void aJobCutOffByClosingIsOfferedAgain()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(4)));
        {
            Operator user(bus.workspace());
            user.openPage("dead-letters");
            user.clickRow("Causes", 1);
            user.click("replay");
            user.click("hasRate");
            user.find<QSpinBox>("Rate").setValue(1);
            user.click("proceed");
            user.see("jobText", "1 done");
            user.click("pauseJob");
            user.see("State of the job", "Paused");
            user.window().close();
            waitUntil([&] { return !user.window().isVisible(); });
        }
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("State of the job", "Interrupted");
        user.click("resumeJob");
        user.see("jobText", "4 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(4));
    }
};

WEIR_REGISTER_TEST(DeadLettersTest)

} // namespace weir::testing

#include "dead_letters_test.moc"
