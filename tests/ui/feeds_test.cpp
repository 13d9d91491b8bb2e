#include "core/engine/dedupe/feed_mark.h"
#include "core/project/workspace/editing.h"
#include "core/simulation/demo/bad_night.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"
#include "ui/charts/day_bars.h"
#include "ui/pages/feeds/feeds_page.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTableView>

namespace weir::testing {
namespace {

constexpr const char *secondFeedStage =
    "[queues.side]\n[queues.aside]\n[[dedupe]]\nname = 'second'\nfrom = 'side'\nto = 'aside'\n";

/// A snapshot of the process P, whose keys count from 1.
std::vector<Message> snapshotOfBodies(const std::string &id, const Texts &bodies)
{
    std::vector<Message> rows;
    for (const std::string &body : bodies) {
        rows.push_back(keyed(std::to_string(rows.size() + 1), body));
        dedupe::FeedMark{.id = id,
                         .isSnapshot = true,
                         .size = rows.size() == bodies.size() ? std::ssize(bodies) : 0,
                         .sender = rows.size() == 1 ? "erp" : ""}
            .writeTo(rows.back());
    }
    return rows;
}

} // namespace

class FeedsPageTest : public QObject
{
    Q_OBJECT

private slots:
    void anArrivalShowsWhatChangedAndTheNewestIsFollowed()
    {
        const TestBus bus(stageProject("compare = 'json'"));
        Operator user(bus.workspace());
        user.press(Qt::Key_8, Qt::ControlModifier);
        user.see("feedsEmpty", "No feed has arrived");

        send(*bus, "in", snapshotOfBodies("mon", {R"({"price":4})", R"({"price":7})"}));
        bus.runUntilIdle();
        user.see("New", "2");
        send(*bus, "in", snapshotOfBodies("tue", {R"({"price":5})", R"({"price":7})", "{}"}));
        bus.runUntilIdle();
        QCOMPARE(user.column("Arrivals", 1, 2), (QStringList{"erp", "erp"}));
        QCOMPARE(user.find<QTableView>("Arrivals").currentIndex().row(), 0);

        user.see("Unchanged", "1");
        user.click("Changed");
        QCOMPARE(user.column("Changes", 4, 1) + user.column("Changes", 5, 1),
                 (QStringList{"4", "5"}));
        user.click("Changed");
        user.column("Changes", 1, 2);
        user.fill("Find a key, a field or a value", "PRICE");
        QCOMPARE(user.column("Changes", 1, 1), QStringList{"1"});

        user.clickRow("Changes", 0);
        const QList<QAction *> actions = user.find<QTableView>("Changes").actions();
        (*std::ranges::find(actions, "Copy the key", &QAction::text))->trigger();
        QCOMPARE(QGuiApplication::clipboard()->text(), "1");
        send(*bus, "in", snapshotOfBodies("wed", {"{}"}));
        bus.runUntilIdle();
        user.column("Arrivals", 0, 3);
        QCOMPARE(user.find<QTableView>("Arrivals").currentIndex().row(), 1);

        user.click("exportChanges");
        auto *chooser = user.window().findChild<QFileDialog *>();
        chooser->findChild<QLineEdit *>("fileNameEdit")
            ->setText(QString::fromStdString(bus.folder().path("out.csv")));
        static_cast<QDialog *>(chooser)->accept();
        user.see("notice", "Exported to");
        QVERIFY(bus.folder().read("out.csv").find("price") != std::string::npos);
    }

    void aRevealedProcessIsAwaitedInEveryStage()
    {
        const TestBus bus(stageProject(secondFeedStage));
        Operator user(bus.workspace());
        user.openPage("feeds");
        user.find<ui::FeedsPage>("page").reveal("P");
        user.see("feedsEmpty", "No feed of P");
        send(*bus, "side", snapshotOfBodies("mon", {"a", "b"}));
        bus.runUntilIdle();
        user.see("New", "2");
    }

    void aWatchedFolderShowsItsRejectedFile()
    {
        const Scratch inbox;
        inbox.write("bad.csv", "name\nBolt\n");
        const TestBus bus(
            stageProject("[[feed]]\nprocess = 'P'\nkey = 'id'\nsettle_seconds = 0\nfolder = '"
                         + inbox.path() + "'\n"));
        Operator user(bus.workspace());
        user.click("start");
        user.openPage("feeds");
        user.see("feedsOrigin", "Watching");
        user.see("folderTrouble", "was not sent");
    }

    void aLargeFeedSaysThatItLacksBodies()
    {
        const std::array feeds{ledger::Arrival{.id = "first", .added = ledger::mostBodies + 1},
                               ledger::Arrival{.id = "next", .added = 3, .changed = 5}};
        WEIR_CONTAINS(ledger::remarkOnBodies({}, feeds), "first 10,000 new keys");
        QVERIFY(ledger::remarkOnBodies({.arrival = "next"}, feeds).empty());
        QVERIFY(ledger::remarkOnBodies({.change = ledger::Change::Changed}, feeds).empty());
        QCOMPARE(ledger::countFor({.arrival = "next"}, feeds), 8);
    }

    void heldDeletionsAreListedAndApproved()
    {
        const TestBus bus(stageProject("deletions = true"));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        send(*bus, "in", snapshotOfBodies("mon", {"a", "b", "c"}));
        waitUntil([&] { return countsOf(*bus, "out").active == 3; });
        send(*bus, "in", snapshotOfBodies("tue", {"a"}));
        Operator user(bus.workspace());
        user.openPage("feeds");
        user.see("held", "lacks 2 of 3 keys");
        user.click("listHeld");
        QCOMPARE(user.column("Changes", 2, 2), (QStringList{"Held", "Held"}));
        QStringList bodies = user.column("Changes", 3, 2);
        bodies.sort();
        QCOMPARE(bodies, (QStringList{"b", "c"}));
        QCOMPARE(user.find<QTableView>("Changes").columnSpan(0, 3), 3);
        user.window().resize(1350, 728);
        const auto *scroller = qobject_cast<QScrollArea *>(
            user.find<ui::FeedsPage>("page").parentWidget()->parentWidget());
        waitUntil([&] { return scroller->verticalScrollBar()->maximum() == 0; });

        user.click("approveDeletions");
        user.see("proceed", "Delete 2 keys");
        QVERIFY(!user.find<QPushButton>("proceed").isDefault());
        QCOMPARE(countsOf(*bus, "out").active, 4);
        user.click("proceed");
        user.see("Deleted", "2");
        QCOMPARE(user.column("Changes", 2, 2), (QStringList{"Deleted", "Deleted"}));
    }

    void aFieldThatChangesInEveryRowIsNamedAndIgnored()
    {
        const std::string project = stageProject("compare = 'json' # Mine.\n");
        const TestBus bus(project);
        send(*bus, "in", snapshotOfBodies("mon", {R"({"at":1})", R"({"at":1})"}));
        send(*bus, "in", snapshotOfBodies("tue", {R"({"at":2})", R"({"at":2})"}));
        bus.runUntilIdle();
        ui::Console console(bus.workspace(), ui::Console::Mode::Live);
        ui::MainWindow window(console, {.projectFile = bus.folder().write("mine.toml", project)});
        bool reloads = false;
        connect(&window, &ui::MainWindow::destinationWanted, this,
                [&](const ui::Destination &next) { reloads = next.startsEngine; });
        console.start();
        Operator user(window);
        user.openPage("feeds");
        user.see("culprit", "Every row changed because of at.");
        user.click("ignoreField");
        user.see("explanation", "goes out once more");
        user.click("proceed");
        waitUntil([&] { return reloads; });
        QVERIFY(bus.folder().read("mine.toml").find("# Mine.\nignore = [\"/at\"]\n")
                != std::string::npos);
    }

    void ignoringKeepsTheFileAsTyped_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        const QString stage = "[[dedupe]]\nname = 'd'\nfrom = 'a'\n  to = 'b' # é";
        QTest::newRow("nothing set")
            << stage << stage + "\n  compare = \"json\"\n  ignore = [\"/x\"]";
        QTest::newRow("bytes, and an empty list")
            << stage + "\ncompare = 'bytes' # Why\nignore = []"
            << stage + "\ncompare = \"json\" # Why\nignore = [\"/x\"]";
        QTest::newRow("a list over lines")
            << stage + "\ncompare = 'json'\nignore = [\n '/é', # Old\n]"
            << stage + "\ncompare = 'json'\nignore = [\n '/é', \"/x\", # Old\n]";
        QTest::newRow("an inline table")
            << "dedupe = [{name = 'd', to = 'b', from = 'a'}]"
            << R"(dedupe = [{name = 'd', to = 'b', compare = "json", ignore = ["/x"], from = 'a'}])";
    }

    void ignoringKeepsTheFileAsTyped()
    {
        QFETCH(QString, before);
        QFETCH(QString, after);
        const Scratch folder;
        const std::string queues = "\n[queues.a]\n[queues.b]\n";
        const std::string path = folder.write("weir.toml", before.toStdString() + queues);
        must(workspace::ignoreField(path, "d", "/x"));
        must(workspace::ignoreField(path, "d", "/x"));
        QVERIFY(!workspace::ignoreField(path, "other", "/y"));
        QCOMPARE(folder.read("weir.toml"), after.toStdString() + queues);
    }

    void aClickOnADaySelectsItsArrival()
    {
        const Scratch folder;
        Operator user(must(demo::openAfterBadNight(folder.path())));
        user.openPage("feeds");
        user.column("Arrivals", 0, 19);
        auto &days = user.find<ui::DayBars>("Days");
        const QDate night = QDateTime::fromMSecsSinceEpoch(
                                toUnixMs(now() - std::chrono::minutes(40) - std::chrono::days(9)))
                                .date();
        QTest::mouseClick(&days, Qt::LeftButton, {}, days.columnOf(night).center());
        user.see("culprit", "Every row changed because of exportedAt");
        user.click("ignoreField");
        user.see("qt_msgbox_label", "built-in project");
    }

    void theProjectsOwnStageComesBeforeAnotherEngines()
    {
        const TestBus bus(stageProject(secondFeedStage));
        giveTeamLogs(*bus);
        send(*bus, "in", snapshotOfBodies("mon", {"a", "b"}));
        bus.runUntilIdle();
        EngineElsewhere(bus, {"second"}).stop();
        Operator user(bus.workspace());
        user.openPage("feeds");
        user.see("feedsOrigin", "this data folder");
        user.see("New", "2");
    }

    void anotherDeskAsksTheEngine()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        EngineElsewhere server(bus);
        server.feed(snapshotOfBodies("mon", {"a"}));
        Operator user(bareDeskAt(bus.folder().path("bare"), bus));
        user.openPage("feeds");
        user.see("feedsOrigin", "From the engine");
        QCOMPARE(user.column("Changes", 1, 1), QStringList{"1"});
    }
};

WEIR_REGISTER_TEST(FeedsPageTest)

} // namespace weir::testing

#include "feeds_test.moc"
