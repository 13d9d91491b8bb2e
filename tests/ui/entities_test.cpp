#include "core/bus/servicebus/sas_token.h"
#include "tests/support/rabbit.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"
#include "ui/shell/shell.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSystemTrayIcon>
#include <QTreeView>

namespace weir::testing {
namespace {

void pick(Operator &user, const QString &filter)
{
    user.openPage("entities");
    waitUntil([&] { return user.find<QTreeView>("Entities").model()->rowCount() > 0; });
    user.fill("entityFilter", filter);
    QTest::keyClick(&user.find("entityFilter"), Qt::Key_Return);
}

std::shared_ptr<const workspace::Workspace> through(const TestBus &bus,
                                                    const bus::Endpoint &endpoint,
                                                    const profiles::Profile &profile,
                                                    const project::Project &project = {})
{
    return std::make_shared<workspace::Workspace>(bus.folder().path("data"), project, endpoint,
                                                  std::nullopt, profile);
}

} // namespace

class EntitiesTest : public QObject
{
    Q_OBJECT

private slots:
    void aMessageIsComposedCountedAndPeekedAt()
    {
        const TestBus bus("[queues.orders]\nmax_deliveries = 7\n[queues.other]");
        Operator user(bus.workspace());
        pick(user, "ORD");
        QVERIFY(user.column("Settings", 1, 11).contains("7"));
        QVERIFY(user.column("Settings", 1, 11).contains("never"));
        user.click("compose");
        user.fill("Body", "<b>hi</b>");
        user.fill("Properties", "n:int=x");
        user.click("proceed");
        user.see("problem", "n: ");
        user.find<QPlainTextEdit>("Properties").setPlainText("n:int=3");
        user.click("proceed");
        user.see("notice", "Sent one message");
        const QAbstractItemModel *tree = user.find<QTreeView>("Entities").model();
        waitUntil([&] { return tree->index(0, 2).data() == "1"; });
        QCOMPARE(tree->rowCount(), 1);
        user.click("peek");
        user.see("Body", "<b>hi</b>");
        QVERIFY(peekAll(*bus, "orders").at(0).property("n") == Value::int32(3));
    }

    void aQueueIsPurgedAfterItsNameIsTypedInThePreview()
    {
        const TestBus bus("[queues.orders]");
        send(*bus, "orders", {keyed("1", "a"), keyed("2", "b")});
        Operator user(bus.workspace());
        user.openPage("entities");
        waitUntil([&] { return user.find<QTreeView>("Entities").model()->rowCount() > 0; });
        user.type("ord");
        user.click("purge");
        user.see("headline", "Purge 2 messages from orders");
        user.fill("Confirm", "order");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "s");
        user.click("proceed");
        user.see("notice", "2 done");
        QCOMPARE(countsOf(*bus, "orders").active, 0);
    }

    void historyOpensOnTheNewestJob()
    {
        const TestBus bus("[queues.orders]");
        Operator user(bus.workspace());
        for (const char *heading : {"Job 1: 1 message", "Job 2: 1 message"}) {
            send(*bus, "orders", identified({"m"}));
            pick(user, "orders");
            user.click("purge");
            user.see("headline", "Purge 1 message");
            user.fill("Confirm", "orders\r");
            user.see("notice", "1 done");
            user.openPage("history");
            user.find(heading);
        }
    }

    void anEntityIsChangedAndDeleted()
    {
        const TestBus bus("[queues.orders]\n[queues.other]");
        Operator user(bus.workspace());
        pick(user, "orders");
        user.click("changeEntity");
        user.fill("Forward dead letters to", "other");
        user.click("proceed");
        user.see("notice", "have been changed");
        QVERIFY(user.column("Settings", 1, 11).contains("other"));
        user.click("deleteEntity");
        user.fill("Confirm", "orders");
        user.click("proceed");
        user.see("notice", "has been deleted");
    }

    void removingTheLastRuleWarns()
    {
        const TestBus bus("[topics.t.subscriptions.s]");
        Operator user(bus.workspace());
        pick(user, "t/Sub");
        QTest::keyClick(&user.find("Entities"), Qt::Key_Down);
        QCOMPARE(user.column("Rules", 0, 1), QStringList{"$Default"});
        user.click("removeRule");
        user.see("explanation", "no messages at all");
    }

    void anEntityAndARuleAreCreated()
    {
        const TestBus bus("[topics.t.subscriptions.s]");
        Operator user(bus.workspace());
        pick(user, "t/Sub");
        QTest::keyClick(&user.find("Entities"), Qt::Key_Down);
        user.click("addRule");
        user.fill("Name", "eu");
        user.fill("Filter", "region = 'EU'");
        user.click("proceed");
        QCOMPARE(user.column("Rules", 0, 2), (QStringList{"$Default", "eu"}));
        user.click("create");
        user.fill("Name", "fresh");
        user.click("proceed");
        user.see("notice", "created");
        QCOMPARE(countsOf(*bus, "fresh").active, 0);
    }

    void aScheduledMessageIsShownAndCancelled()
    {
        const TestBus bus("[queues.q]");
        Message later = Message::withBody("later");
        later.setAnnotation(dialect::annotation::scheduledTime,
                            Value::time(now() + std::chrono::hours(1)));
        send(*bus, "q", {later});
        Operator user(bus.workspace());
        pick(user, "q");
        user.click("peek");
        waitUntil(
            [&] { return user.column("Messages", 2, 1).front().startsWith("Scheduled for"); });
        user.click("setAside");
        user.see("headline", "Cancel 1 message");
        user.click("proceed");
        user.column("Messages", 2, 0);
        waitUntil([&] { return countsOf(*bus, "q").scheduled == 0; });
    }

    void productionIsColouredAndAsksForTheName()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"m"}));
        Operator user(through(bus, bus.endpoint(), {.name = "prod", .isProduction = true}));
        const QColor side = user.window().grab().toImage().pixelColor(80, 450);
        QVERIFY(side.red() > side.blue() + 10);
        user.openPage("dead-letters");
        user.see("Body", "m");
        user.click("replay");
        user.see("headline", "Replay 1 message");
        QVERIFY(!user.find("proceed").isEnabled());
        QWidget &name = user.find("Confirm");
        QTRY_COMPARE(name.window()->focusWidget(), &name);
        user.fill("Confirm", "\rq\r");
        waitUntil([&] { return countsOf(*bus, "q").active == 1; });

        pick(user, "q");
        user.click("switch");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "q");
        user.click("proceed");
        user.see("switch", "Enable");
    }

    void productionAsksForANameBeforeAFeedAndBeforeStart()
    {
        const TestBus bus(stageProject());
        Operator user(
            through(bus, bus.endpoint(), {.name = "prod", .isProduction = true}, (*bus).project()));
        user.drop(bus.folder().write("parts.csv", "id\n7\n"));
        user.click("send");
        user.fill("Confirm", "i");
        QVERIFY(!user.find("proceed").isEnabled());
        user.see("status", "Checked 1 message");
        user.fill("Confirm", "n");
        user.click("proceed");
        user.see("status", "Sent 1 message");
        user.click("cancel");

        user.click("start");
        QCOMPARE(user.find("Confirm").window()->focusWidget(), &user.find("Confirm"));
        user.fill("Confirm", "pro\r");
        QVERIFY(!user.find("proceed").isEnabled());
        user.see("Engine state", "stopped");
        user.fill("Confirm", "d\r");
        user.see("Changes forwarded", "1");
    }

    void productionAsksForANameBeforeCreatingAndBeforeForgetting()
    {
        const TestBus bus(stageProject() + "\n[topics.t]");
        send(*bus, "in", {keyed("7", "x")});
        bus.runUntilIdle();
        Operator user(
            through(bus, bus.endpoint(), {.name = "prod", .isProduction = true}, (*bus).project()));
        pick(user, "out");
        user.click("create");
        user.fill("Name", "fresh");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "fresh");
        QVERIFY(user.find("proceed").isEnabled());
        user.find<QComboBox>("Kind").setCurrentText("Subscription");
        user.find<QLineEdit>("Topic").setText("t");
        QVERIFY(!user.find("proceed").isEnabled());
        user.find<QLineEdit>("Confirm").clear();
        user.fill("Confirm", "t/Subscriptions/fresh\r");
        user.see("notice", "created");
        QCOMPARE(countsOf(*bus, "t/Subscriptions/fresh").active, 0);

        user.openPage("keys");
        user.see("Last content", "x");
        user.click("forgetKey");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "P\r");
        user.see("notice", "Forgot 1 key");
    }

    void startLeavesARealBusAloneWithoutAProject()
    {
        const TestBus bus("[queues.worker-queue]");
        bus::Endpoint real = bus.endpoint(); // Only its key's name tells a sandbox.
        real.signature =
            servicebus::sasToken(real, "sb://127.0.0.1/", now() + std::chrono::hours(1));
        real.keyName = real.key = "";
        Operator user(must(
            workspace::Workspace::open({bus.folder().path("data"), {}, real.connectionString()})));
        user.click("start");
        user.see("qt_msgbox_label", "No project was chosen");
        user.see("Engine state", "stopped");
    }

    void aReadOnlyListenerTypesNames()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"found"}));
        bus::Endpoint endpoint = limitedTo(servicebus::Right::Listen, bus.endpoint());
        endpoint.isReadOnly = true;
        Operator user(through(bus, endpoint, {"look"}));
        user.see("Access", "Read-only");
        QVERIFY(!user.find("sendFeed").isEnabled());
        user.drop(bus.folder().write("parts.csv", "id\n7\n"));
        QVERIFY(!user.window().findChild<QDialog *>());
        user.openPage("dead-letters");
        user.fill("Open by name", "q");
        QTest::keyClick(&user.find("Open by name"), Qt::Key_Return);
        user.see("Body", "found");
    }

    void growingDeadLettersReachTheTray()
    {
        const TestBus bus("[queues.q]");
        ui::Console console(bus.workspace(), ui::Console::Mode::Live);
        ui::MainWindow window(console);
        Operator user(window);
        user.see("Connection state", "Connected");
        // The first reading may come before the alerts have read their history.
        waitUntil([&, first = console.bus().readAt] { return console.bus().readAt != first; });
        bury(*bus, "q", identified(numbers(12)));
        waitUntil([&] { return user.window().findChild<QSystemTrayIcon *>() != nullptr; });
        user.click("alerts");
        QVERIFY(user.column("Alerts", 2, 1).front().startsWith("q has gained 12 dead letters"));
    }

    void aBusIsTestedSavedAndConnectedTo()
    {
        const TestBus bus("[queues.theirs]");
        const Scratch home;
        ui::Shell shell;
        must(shell.start({{home.path()}}));
        Operator user(shell.window());
        user.click("connect");
        user.fill("Connection", QString::fromStdString(bus.endpoint().connectionString()));
        QCOMPARE(user.find<QLineEdit>("Connection").echoMode(), QLineEdit::Password);
        user.fill("Profile name", "night");
        user.click("production");
        user.click("test");
        user.see("Rights", "Manage, Listen, Send on theirs");
        user.click("connectNow");
        waitUntil([&] { return shell.window().windowTitle().startsWith("night"); });
        Operator(shell.window()).see("Connection state", "Connected");
        QVERIFY(must(profiles::find(home.path(), "night")).isProduction);
        QVERIFY(home.read("profiles.json").find(bus.endpoint().key) == std::string::npos);
    }

    void rabbitMqIsScannedOnlyOnRequest()
    {
        WEIR_NEEDS_RABBIT();
        const Rabbit rabbit;
        const RabbitBus bus(rabbit, "[queues.q]");
        bury(*bus, "q", identified({"first", "second"}));
        Operator user(bus.workspace());
        user.openPage("dead-letters");
        user.see("freshness", "Not scanned");
        user.click("scan");
        user.see("Body", "first");
        user.click("replay");
        user.see("Mode", "No transactions");
        user.click("proceed");
        user.see("Body", "second");
        QCOMPARE(bodiesOf(takeAll(*bus, "q")), Texts{"first"});
    }
};

WEIR_REGISTER_TEST(EntitiesTest)

} // namespace weir::testing

#include "entities_test.moc"
