#include "tests/support/fault_proxy.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/ui/operator.h"
#include "ui/charts/time_chart.h"
#include "ui/dialogs/manual_page.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/theme/theme.h"
#include "ui/widgets/table.h"
#include "ui/widgets/window_size.h"

#include <QComboBox>
#include <QDesktopServices>
#include <QFile>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QTextBrowser>

namespace weir::testing {
namespace {

const std::string jsonStage = stageProject("compare = 'json'");

std::vector<Message> twoDays()
{
    return {keyed("7", R"({"price":1})"), keyed("17", R"({"price":2})"),
            keyed("7", R"({"price":1.50})"), keyed("17", R"({"price":2})")};
}

} // namespace

class WindowTest : public QObject
{
    Q_OBJECT

public slots:
    /// Stands in for the system's browser.
    void browse(const QUrl &url) { m_browsed = url; }

private slots:
    void openingConsumesNothingAndStartingDoes()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", twoDays());
        Operator user(bus.workspace());
        user.see("Connection state", "Connected");
        user.see("Engine state", "stopped");
        user.see("Backlog", "4");
        user.see("Throughput", "–");

        user.click("start");
        user.see("Changes forwarded", "3");
        user.see("Duplicate rate so far", "25.0%");
        user.see("out", "4");
        user.see("Transaction mode", "With transactions");
        QCOMPARE(user.column("Recent changes", 4, 3).front(), "price: 1 → 1.50");
        for (const ui::TimeChart *chart :
             user.window().findChild<ui::OverviewPage *>()->findChildren<ui::TimeChart *>())
            QVERIFY2(chart->pointCount() > 0, qPrintable(chart->accessibleName()));
    }

    void pauseResumeAndStop()
    {
        const TestBus bus(jsonStage, TestBus::Transactions::Refused);
        Operator user(bus.workspace());
        user.press(Qt::Key_R, Qt::ControlModifier);
        user.see("Transaction mode", "Without transactions");
        user.click("pause");
        user.see("stage", "Paused");
        send(*bus, "in", twoDays());
        user.see("Backlog", "4");

        user.see("start", "Resume");
        user.click("start");
        user.see("Changes forwarded", "3");
        user.click("stop");
        user.see("Engine state", "stopped");
        send(*bus, "in", {keyed("8", "{}")});
        user.click("start");
        user.see("Changes forwarded", "4");
        QCOMPARE(user.column("Recent changes", 2, 4).front(), "8");
    }

    void closingStopsTheEngineAndReleasesItsLocks()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", std::vector(20'000, keyed("k", "{}")));
        Operator user(bus.workspace());
        user.click("start");
        waitUntil([&] { return countsOf(*bus, "out").active > 0; });
        user.window().close();
        waitUntil([&] { return !user.window().isVisible(); });

        // A message left locked would come back later than those behind it, and so be stale.
        const std::int64_t left = countsOf(*bus, "in").active;
        QVERIFY(left > 0);
        QCOMPARE(textOf(bus.runUntilIdle().total()), fmt::format("duplicate {}", left));
    }

    void aStageThatFailsSaysWhy()
    {
        const TestBus bus(jsonStage);
        const auto other = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        waitForIdle(*other);
        Operator user(bus.workspace());
        user.click("start");
        user.see("problem", "Another engine is running this stage");
        user.see("stage", "Failed");
    }

    void aStageSaysWhyItResendsAndWaits()
    {
        const TestBus bus(stageProject());
        const Scratch other;
        for (const auto &desk : {bus.workspace(), deskAt(other.path(), *bus)}) {
            send(*bus, "in", {keyed("k", "A")});
            runUntilIdle(desk);
        }
        bus.setFaults({.full = {"out"}});
        send(*bus, "in", {keyed("k", "A")});
        Operator user(bus.workspace());
        user.click("start");
        user.see("problem", "lets each key's next message through as changed");
        user.see("problem", "is waiting. 'out' did not take its messages");
        user.see("Dead letters", "1");
        bus.setFaults({});
        user.see("out", "3");
    }

    void aBusThatGoesIsShownAsGone()
    {
        std::optional<TestBus> bus(std::in_place, jsonStage);
        Operator user(bus->workspace());
        user.see("Backlog", "0");
        bus.reset();
        user.see("Connection state", "Not connected");
        user.see("Backlog", "–");
        user.openPage("dead-letters");
        QCOMPARE(user.find<ui::Table>("Dead-letter queues").emptyText(),
                 "The queues could not be listed.");
    }

    void aSilentBusDoesNotLookHealthy()
    {
        const TestBus bus(jsonStage);
        FaultProxy proxy(bus.endpoint().port);
        Operator user(bus.workspaceVia(proxy.port()));
        user.click("start");
        user.see("Backlog", "0");
        proxy.dropReplies();
        user.see("problem", "stopped answering");
        user.see("Connection state", "Not connected");
        user.see("Backlog", "–");
        proxy.cut();
        user.see("Connection state", "Connected");
    }

    void aCountOpensItsMessages()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", {keyed("", "<b>no key</b>")});
        Operator user(bus.workspace());
        user.click("start");
        user.see("Dead letters", "1");
        user.click("Dead letters");
        user.see("Body", "<b>no key</b>");
        WEIR_CONTAINS(user.column("Causes", 0, 2).at(1).toStdString(), "1 MissingPrimaryKey");
        QCOMPARE(countsOf(*bus, "in").deadLetters, 1);
    }

    void aChangeLeadsToItsKey()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", twoDays());
        Operator user(bus.workspace());
        user.click("start");
        user.column("Recent changes", 0, 3);
        user.clickRow("Recent changes", 0, true);
        QCOMPARE(user.column("Keys", 1, 2), (QStringList{"7", "17"}));
        QCOMPARE(user.column("What changed", 2, 1), QStringList{"1.50"});
    }

    void arrivalsDoNotMoveASelection()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", twoDays());
        Operator user(bus.workspace());
        user.click("start");
        const QStringList keys = user.column("Recent changes", 2, 3);
        user.clickRow("Recent changes", 1);
        send(*bus, "in", {keyed("8", "{}")});
        user.see("Changes forwarded", "4");
        QCOMPARE(user.column("Recent changes", 2, 3), keys);
    }

    void aKeyIsFoundAndForgotten()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", twoDays());
        bus.runUntilIdle();
        Operator user(bus.workspace());
        user.press(Qt::Key_4, Qt::ControlModifier);
        user.see("summary", "2 keys");
        user.press(Qt::Key_F, Qt::ControlModifier);
        user.type("x");
        user.see("summary", "0 of 2 keys");
        WEIR_CONTAINS(user.find<ui::Table>("Keys").emptyText().toStdString(), "No key contains");
        user.press(Qt::Key_Escape);
        user.type("17");
        user.see("summary", "1 of 2 keys");
        user.see("Last content", R"("price": 2)");

        user.click("forgetKey");
        user.see("qt_msgbox_label", "Forget the key 17 of P");
        QVERIFY(!user.find<QPushButton>("proceed").isDefault());
        user.click("proceed");
        user.see("notice", "Forgot 1 key");
        send(*bus, "in", {twoDays().back()});
        QCOMPARE(textOf(bus.runUntilIdle().total()), "new 1");
    }

    void manyKeysLoadAsTheyAreScrolledTo()
    {
        const TestBus bus(jsonStage);
        std::vector<Message> messages;
        for (int key = 1000; key < 1700; ++key)
            messages.push_back(keyed(std::to_string(key), "{}"));
        send(*bus, "in", messages);
        bus.runUntilIdle();
        Operator user(bus.workspace());
        user.click("keys");
        user.column("Keys", 1, 500);
        QTest::keyClick(&user.find<QTableView>("Keys"), Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(user.column("Keys", 1, 700).back(), "1699");
    }

    void aDroppedFeedIsPreviewedThenSent()
    {
        const TestBus bus(jsonStage);
        Operator user(bus.workspace());
        user.drop(bus.folder().write("parts-day1.csv", "name;ID\nbolt;007\nnut;8\n"));
        QCOMPARE(user.column("Preview", 1, 2), (QStringList{"007", "8"}));
        user.see("send", "Send 2 messages to in");
        QCOMPARE(countsOf(*bus, "in").active, 0);

        user.click("send");
        user.see("status", "Sent 2 messages to in");
        const Message first = peekAll(*bus, "in").at(0);
        QCOMPARE(propertyOf(first, "ProcessName") + propertyOf(first, "PrimaryKey"), "Parts007");
    }

    void aNewProcessIsPointedOut()
    {
        const TestBus bus(jsonStage);
        send(*bus, "in", twoDays());
        bus.runUntilIdle();
        Operator user(bus.workspace());
        user.drop(bus.folder().write("2026-08-21-prices-tuesday.csv", "id\n7\n"));
        user.see("notice", "“Prices” is a new process");
        QTest::keyClick(&user.find<QComboBox>("Process"), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(&user.find<QComboBox>("Process"), "P");
        user.click("send");
        user.see("status", "Sent 1 message");
        QCOMPARE(propertyOf(peekAll(*bus, "in").at(0), "ProcessName"), "P");
    }

    void aBadFeedCannotBeSentUntilItsSettingsAreRight()
    {
        const TestBus bus(jsonStage);
        Operator user(bus.workspace());
        user.drop(bus.folder().write("old.csv", "id,name\n1,Zo\xEB\n"));
        user.see("problem", "line 2");
        QVERIFY(!user.find("send").isEnabled());
        QTest::keyClick(&user.find<QComboBox>("Encoding"), Qt::Key_Down);
        QCOMPARE(user.column("Preview", 1, 1), QStringList{"Zoë"});
        QVERIFY(user.find("send").isEnabled());
    }

    void theThemeSwitches()
    {
        const TestBus bus(jsonStage);
        Operator user(bus.workspace());
        const auto lightness = [&] {
            return user.window().grab().toImage().pixelColor(80, 400).lightness();
        };
        QVERIFY(lightness() > 200);
        user.click("theme");
        QVERIFY(lightness() < 60);
        user.press(Qt::Key_L, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(lightness() > 200);
    }

    void everyPageFitsASmallScreen()
    {
        const Scratch folder;
        Operator user(must(workspace::Workspace::open({folder.path()})), ui::Console::Mode::Demo);
        const QSize available(1280, 720 - 48); // Full HD at 150%, less a task bar.
        const QSize first = ui::sizeWithin(available, {1360, 920});
        QVERIFY(first.width() < available.width() && first.height() < available.height());
        QCOMPARE(ui::sizeWithin({2560, 1440}, {1360, 920}), QSize(1360, 920));
        user.window().resize(first);
        user.window().startTour();
        for (const QString &page : ui::MainWindow::pageNames()) {
            user.openPage(page);
            QCoreApplication::processEvents();
            QCOMPARE(user.window().minimumSizeHint().expandedTo(first), first);
            QCOMPARE(user.window().size(), first);
        }
    }

    void helpOpensTheManual()
    {
        const TestBus bus(jsonStage);
        Operator user(bus.workspace());
        user.press(Qt::Key_F1);
        user.see("Manual", "Its pages, shortcuts and options");
        QVERIFY(!user.find("manualBack").isEnabled());
        auto &view = user.find<QTextBrowser>("Manual");
        emit view.anchorClicked(QUrl("docs/window.md#keys"));
        const int scrolled = view.verticalScrollBar()->value();
        QVERIFY(scrolled > 0);
        const QVariant picture = view.document()->resource(QTextDocument::ImageResource,
                                                           QUrl("qrc:/manual/docs/keys.png"));
        QVERIFY(picture.value<QImage>().width() > 400);

        emit view.anchorClicked(QUrl("../resources/built-in.toml"));
        user.see("Manual", "dedupe-queue");
        user.click("manualBack");
        user.see("Manual", "Use the window to watch a bus");
        QCOMPARE(view.verticalScrollBar()->value(), scrolled);

        QDesktopServices::setUrlHandler("https", this, "browse");
        emit view.anchorClicked(QUrl("https://example.invalid/"));
        QDesktopServices::unsetUrlHandler("https");
        QCOMPARE(m_browsed, QUrl("https://example.invalid/"));
        user.see("Manual", "Use the window to watch a bus");
    }

    void everyLinkOfTheManualLeadsSomewhere()
    {
        QTextBrowser view;
        QList<QUrl> links{ui::manualContents()};
        QSet<QUrl> places;
        for (qsizetype next = 0; next < links.size(); ++next) {
            const QUrl page = links[next].adjusted(QUrl::RemoveFragment);
            if (page.scheme() != "qrc")
                continue;
            QVERIFY2(QFile::exists(':' + page.path()), qPrintable(page.path()));
            if (!places.contains(page)) {
                places << page;
                ui::showManualPage(view, page);
                for (const QTextFormat &format : view.document()->allFormats()) {
                    const QTextCharFormat span = format.toCharFormat();
                    if (!span.anchorHref().isEmpty())
                        links << page.resolved(QUrl(span.anchorHref()));
                    for (const QString &name : span.anchorNames())
                        places << page.resolved(QUrl('#' + name));
                }
            }
            QVERIFY2(places.contains(links[next]), qPrintable(links[next].toString()));
        }
        QVERIFY(places.contains(QUrl("qrc:/manual/docs/simulator.md#the-model")));
    }

    void theDemoFlowsByItself()
    {
        const Scratch folder;
        Operator user(must(workspace::Workspace::open({folder.path()})), ui::Console::Mode::Demo);
        user.see("Demo", "made-up");
        user.see("Engine state", "running");
        user.openTab("Recent changes");
        waitUntil([&] { return user.find<QTableView>("Recent changes").model()->rowCount() > 0; });
        for (const QLabel *label : user.window().findChildren<QLabel *>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        user.openPage("history");
        user.see("reach", "on its own sandbox");
    }

private:
    QUrl m_browsed;
};

WEIR_REGISTER_TEST(WindowTest)

} // namespace weir::testing

#include "window_test.moc"
