#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"
#include "ui/pages/simulator/lane_view.h"
#include "ui/pages/simulator/simulator_page.h"

#include <QAction>
#include <QComboBox>
#include <QFileDialog>
#include <QGraphicsTextItem>
#include <QGraphicsView>
#include <QLabel>
#include <QSlider>

namespace weir::testing {
namespace {

using namespace simulation;

/// The simulator's page, with the test in place of the wall clock.
struct Presenter : Operator
{
    ui::Player &player;

    explicit Presenter(const TestBus &bus)
        : Operator(bus.workspace()), player(window().findChild<ui::SimulatorPage *>()->player())
    {
        openPage("simulator");
        player.setShown(false);
    }

    void pass(double seconds) const
    {
        constexpr double frame = 0.0625;
        for (int count = int(seconds / frame); count > 0; --count)
            player.playFrame(frame);
    }

    void slide(const QString &name, Qt::Key key) { QTest::keyClick(&find<QSlider>(name), key); }

    void choose(const QString &name, const QString &entry)
    {
        auto &box = find<QComboBox>(name);
        box.setCurrentText(entry);
        emit box.activated(box.currentIndex());
    }

    void useFile(const char *command, const std::string &path)
    {
        window().findChild<QAction *>(command)->trigger();
        QDialog *chooser = window().findChildren<QFileDialog *>().back();
        emit static_cast<QFileDialog *>(chooser)->fileSelected(QString::fromStdString(path));
        chooser->reject();
        // On Windows a file exists for an instant before it can be opened.
        waitUntil([&] { return QFile(QString::fromStdString(path)).open(QFile::ReadOnly); });
    }

    Reading read(Lane lane = EventDriven) const { return player.run().read(lane); }
};

} // namespace

class SimulatorTest : public QObject
{
    Q_OBJECT

private slots:
    void eachSliderActsOnTheRunningSimulation()
    {
        Presenter user(m_bus);
        user.see("verdict", "40% more");
        user.pass(2);
        QVERIFY(!user.find("verdict").property("text").toString().contains(
            QRegularExpression(R"(\d m?s\b)")));
        user.slide("Failure rate", Qt::Key_Home);
        user.slide("Arrival rate", Qt::Key_Home);
        user.see("verdict", "gain in throughput is zero");
        user.slide("Arrival rate", Qt::Key_End);
        user.pass(2);
        QVERIFY(user.read().backlog > 15'000);
        QVERIFY(user.find<ui::LaneView>("Event-driven lane").dotCount() < 200);
        user.see("Event-driven: Utilisation", "%");

        user.slide("Consumers", Qt::Key_End);
        user.pass(6);
        QVERIFY(user.read().throughput > 2400);
        user.slide("Service time", Qt::Key_Home);
        user.pass(1);
        user.see("Event-driven: Backlog", "0");
        user.click("fixedTime");
        user.pass(1);
        QVERIFY(*user.read().p99Latency < 0.000101);

        user.slide("Failure rate", Qt::Key_End);
        user.slide("Max deliveries", Qt::Key_End);
        user.click("refreshSimulation");
        user.pass(0.5);
        QCOMPARE(user.read().totals.retried / user.read().totals.failed, 19);
        user.click("retries");
        const std::int64_t retried = user.read().totals.retried;
        user.pass(0.5);
        QCOMPARE(user.read().totals.retried, retried);
    }

    void bothQueuesAreDrawnAtOneScale()
    {
        Presenter user(m_bus);
        const auto &left = user.find<ui::LaneView>("Synchronous lane");
        const auto &right = user.find<ui::LaneView>("Event-driven lane");
        QCOMPARE(right.documentsPerSquare(), 1);
        user.player.restart({.arrival = 100, .consumers = 20});
        user.pass(6);
        QVERIFY(user.read().backlog < 20 && user.read(Synchronous).backlog > 400);
        QCOMPARE(left.documentsPerSquare(), 10);
        QCOMPARE(right.documentsPerSquare(), 10);
    }

    void theSynchronousSideIsGivenWorkers()
    {
        Presenter user(m_bus);
        user.choose("Preset", "Equal workers");
        user.see("Sync workers", "3");
        user.see("verdict", "7.5% more");
        user.slide("Sync workers", Qt::Key_End);
        QCOMPARE(user.player.run().station(Synchronous).service().workers, 256);
        user.slide("Consumers", Qt::Key_Home);
        user.see("verdict", "completes fewer");
    }

    void theClockObeysItsControls()
    {
        Presenter user(m_bus);
        user.click("refreshSimulation");
        user.choose("Speed", "10×");
        user.pass(1);
        QCOMPARE(user.player.run().time(), 10.0);
        user.click("pauseSimulation");
        user.pass(1);
        user.see("clock", "Simulated: 10.000 s");
        user.press(Qt::Key_S);
        QVERIFY(user.player.run().time() > 10 && user.player.run().time() < 10.5);
        user.press(Qt::Key_R);
        QCOMPARE(user.read().totals.arrived, 0);
    }

    void mishapsHaveTheirEffects()
    {
        Presenter user(m_bus);
        user.choose("Preset", "A flaky backend");
        user.see("story", "Three attempts in ten");
        user.pass(30);
        user.click("outageSimulation");
        user.see("verdict", "With the workers down");
        user.pass(2);
        const Totals before = user.read().totals;
        user.click("burstSimulation");
        user.pass(3);
        QVERIFY(user.read().totals.arrived > before.arrived + 120);
        QCOMPARE(user.read().totals.completed, before.completed);

        QVERIFY(before.failed > 0);
        user.click("replaySimulation");
        QCOMPARE(user.read().totals.failed, 0);
        user.click("outageSimulation");
        user.pass(30);
        QVERIFY(user.read().backlog < 10 && user.read(Synchronous).backlog > 50);
    }

    void aSlowStepIsGivenMoreConsumers()
    {
        Presenter user(m_bus);
        user.choose("Preset", "A slow step");
        user.pass(30);
        QVERIFY(user.read(Indexing).backlog > 50 && user.read(Validation).backlog < 5);
        user.slide("Consumers of indexing", Qt::Key_End);
        user.slide("Service time of notification", Qt::Key_End);
        user.pass(5);
        WEIR_CONTAINS(user.find("Fan-out").accessibleDescription().toStdString(),
                      "Indexing has 0 waiting");
        QVERIFY(user.read(Notification).backlog > 20);
    }

    void sizingTakesLiveFigures()
    {
        const Script script(echo);
        const TestBus bus(consumerProject("concurrency = 7"));
        send(*bus, "in", withBodies(numbers(50)));
        Presenter user(bus);
        user.openTab("Sizing");
        user.see("answer", "It takes 3 consumers");
        user.slide("95% done within", Qt::Key_End);
        user.see("answer", "It takes 2 consumers");
        user.click("applySizing");
        QCOMPARE(user.player.scenario().consumers, 2);
        QCOMPARE(user.player.scenario().syncWorkers, 2);
        user.click("useLiveFigures");
        user.see("source", "c is not running");

        user.openPage("overview");
        user.click("start");
        user.see("out", "50");
        user.openPage("simulator");
        waitUntil([&] {
            user.click("useLiveFigures");
            return user.player.scenario().consumers == 7;
        });
        QCOMPARE(user.player.scenario().failure, 0.0);
    }

    void runningItForRealLeavesTheBusAlone()
    {
        Presenter user(m_bus);
        user.player.setShown(true);
        user.openTab("For real");
        user.click("runForReal");
        waitUntil([&] { return user.column("Measured and simulated", 1, 5).at(1) != "0/s"; });
        user.click("runForReal");
        user.see("measurement", "Stopped");
        QCOMPARE(countsOf(*m_bus, "documents").active, 0);
    }

    void scenariosAndResultsGoToFiles()
    {
        const Scratch folder;
        Presenter user(m_bus);
        user.choose("Preset", "A burst");
        user.pass(2);
        user.useFile("saveScenario", folder.path("s.json"));
        user.useFile("exportResults", folder.path("r.csv"));
        user.useFile("exportPicture", folder.path("p.png"));
        QCOMPARE(std::ranges::count(folder.read("r.csv"), '\n'), 1 + 5 * 5);
        QVERIFY(QImage(QString::fromStdString(folder.path("p.png"))).width() > 1000);

        user.choose("Preset", "A quiet day");
        user.useFile("openScenario",
                     folder.write("huge.json", "{\"weir_scenario\":1,\"arrival\":1e6}"));
        user.see("problem", "weirctl simulate --scenario takes more");
        user.useFile("openScenario", folder.path("s.json"));
        user.see("story", "After four seconds");
    }

    void presentingTakesTheWholeScreen()
    {
        Presenter user(m_bus);
        const QWidget &sidebar = user.find("sidebar");
        user.click("present");
        QVERIFY(user.window().isFullScreen() && !sidebar.isVisible());
        user.press(Qt::Key_Escape);
        QVERIFY(!user.window().isFullScreen() && sidebar.isVisible());
    }

    void presentingEnlargesAllText()
    {
        Presenter user(m_bus);
        const auto *page = user.window().findChild<ui::SimulatorPage *>();
        const auto sizes = [&user, page] {
            user.pass(4); // The charts take their turns to redraw.
            QCoreApplication::processEvents();
            QList<int> pixels;
            for (const QLabel *label : page->findChildren<QLabel *>()) {
                label->ensurePolished();
                pixels << label->font().pixelSize();
            }
            for (const char *name : {"Synchronous lane", "Backlog", "pauseSimulation"})
                pixels << user.find(name).font().pixelSize();
            // An axis draws its labels as items of the chart's scene.
            int largest = 0;
            for (QGraphicsItem *item : user.find("Backlog").findChild<QGraphicsView *>()->items()) {
                const auto *text = qgraphicsitem_cast<QGraphicsTextItem *>(item);
                if (text && text->toPlainText() == "now")
                    largest = std::max(largest, text->font().pixelSize());
            }
            pixels << largest;
            return pixels;
        };
        const QList<int> usual = sizes();
        user.click("present");
        QVERIFY(std::ranges::equal(sizes(), usual, std::greater<>()));
        user.press(Qt::Key_Escape);
        QCOMPARE(sizes(), usual);
    }

private:
    const TestBus m_bus{"[queues.documents]"};
};

WEIR_REGISTER_TEST(SimulatorTest)

} // namespace weir::testing

#include "simulator_test.moc"
