#include "core/bus/sandbox/planting.h"
#include "core/project/workspace/workspace.h"
#include "tests/bench/bench.h"
#include "tests/support/bus_probe.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/live/console.h"
#include "ui/pages/estate/estate_model.h"
#include "ui/pages/estate/estate_view.h"
#include "ui/shell/main_window.h"

#include <QLineEdit>
#include <QScrollBar>
#include <QTableView>

// The estate in the real window, without a project. The sandbox has a process of its own.
namespace weir::testing {
namespace {

constexpr int estateQueues = 1500;
constexpr int estateTopics = 100;
constexpr int subscriptionsPerTopic = 4;
constexpr int estateSize = estateQueues + estateTopics * (1 + subscriptionsPerTopic);

std::string estateQueueName(int number)
{
    return fmt::format("shop-{:04}", number);
}

/// Every third queue has messages, and every ninth dead letters instead. Gives the project file.
std::string plantEstate(const Scratch &folder)
{
    std::string project;
    for (int queue = 0; queue < estateQueues; ++queue)
        project += fmt::format("[queues.{}]\n", estateQueueName(queue));
    for (int number = 0; number < estateTopics * subscriptionsPerTopic; ++number)
        project += fmt::format("[topics.events-{}.subscriptions.s{}]\nforward_to = '{}'\n",
                               number / subscriptionsPerTopic, number, estateQueueName(number));
    std::string file = folder.write("weir.toml", project);
    const auto owner = must(workspace::Workspace::open({folder.path("bus"), file}));
    int next = 0;
    const auto nextMessage = [&next]() -> std::optional<sandbox::PlantedLetter> {
        const int queue = 3 * next++;
        if (queue >= estateQueues)
            return std::nullopt;
        return sandbox::PlantedLetter{
            estateQueueName(queue), Message::withBody("order"), now() - std::chrono::minutes(queue),
            queue % 9 == 0 ? dialect::SubQueue::DeadLetters : dialect::SubQueue::Main};
    };
    must(sandbox::plantDeadLetters(owner->sandboxStorePath(), owner->project().topology(),
                                   nextMessage));
    return file;
}

void timeEstateStep(const char *step, const std::function<void()> &act)
{
    const StallWatch stalls;
    act();
    QTest::qWait(100);
    fmt::print("estate, {}: longest stall {} ms\n", step, stalls.longestMs());
}

void awaitEstateReading(ui::Console &console)
{
    console.refreshCounts();
    waitUntil([&console, before = console.bus().readAt] { return console.bus().readAt != before; });
}

} // namespace

void benchmarkEstate()
{
    const Scratch folder;
    const std::string project = plantEstate(folder);
    Program server(Texts{"sandbox", "--data", folder.path("bus"), "--config", project});
    const auto desk =
        must(workspace::Workspace::open({folder.path("desk"), {}, server.readLine()}));

    const auto start = SteadyClock::now();
    ui::Console console(desk, ui::Console::Mode::Live);
    ui::MainWindow window(console);
    window.show();
    QCoreApplication::processEvents();
    const ui::EstateView &view = *window.findChild<ui::EstateView *>();
    QTableView &table = *view.findChild<QTableView *>();
    timeEstateStep("first reading", [&] {
        waitUntil([&table] { return table.model()->rowCount() == estateSize; });
        fmt::print("estate, first rows of {}: {:.0f} ms\n", estateSize,
                   1000 * toSeconds(SteadyClock::now() - start));
    });
    timeEstateStep("ten more readings", [&] {
        for (int reading = 0; reading < 10; ++reading)
            awaitEstateReading(console);
    });
    timeEstateStep("scrolling", [&table] {
        for (int step = 0; step <= 100; ++step) {
            table.verticalScrollBar()->setValue(table.verticalScrollBar()->maximum() * step / 100);
            QTest::qWait(15);
        }
    });
    timeEstateStep("sorting by each column", [&table] {
        for (int column = ui::EstateModel::ColumnCount - 1; column >= 0; --column) {
            table.sortByColumn(column, Qt::DescendingOrder);
            QTest::qWait(50);
        }
    });
    timeEstateStep("filtering", [&view] {
        for (const char *text : {"1", "12", "", "events", ""}) {
            view.filterField()->setText(text);
            QTest::qWait(50);
        }
    });
    fmt::print("estate: peak {} MB\n", peakMegabytesOf(QCoreApplication::applicationPid()));
}

} // namespace weir::testing
