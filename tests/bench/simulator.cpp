#include "core/simulation/measurement/measurement.h"
#include "core/simulation/run.h"
#include "core/simulation/story.h"
#include "tests/bench/bench.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/live/console.h"
#include "ui/pages/simulator/simulator_page.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QTabBar>

namespace weir::testing {
namespace {

using namespace simulation;

void measureEvents()
{
    const Measurement events = repeated([] {
        const auto start = SteadyClock::now();
        const Totals totals =
            must(run({.arrival = 1000, .consumers = 128, .failure = 0.1, .seconds = 10'000},
                     EventDriven))
                .totals;
        return Measurement{
            double(totals.arrived + totals.completed + totals.failed + totals.retried)
            / toSeconds(SteadyClock::now() - start)};
    });
    fmt::print("simulator, events with 128 consumers: {}\n", rateText(events.rate));
    const auto start = SteadyClock::now();
    const Run overloaded =
        runWeirctl({"simulate", "--arrival", "1e6", "--seconds", "50", "--failure", "0.5"});
    fmt::print("simulator, 50 million arrivals, overloaded: {:.1f} s, peak {} MB\n",
               toSeconds(SteadyClock::now() - start), overloaded.peakMegabytes);
}

void measureFrames(int tab, const char *name)
{
    constexpr int frames = 600;
    const Scratch folder;
    ui::Console console(must(workspace::Workspace::open({folder.path()})), ui::Console::Mode::Live);
    ui::MainWindow window(console);
    window.showPage("simulator");
    window.show();
    auto &page = *window.findChild<ui::SimulatorPage *>();
    page.findChild<QTabBar *>()->setCurrentIndex(tab);
    QTest::qWait(1000);
    page.player().setShown(false);
    page.player().restart({.arrival = ui::Player::maxArrival,
                           .serviceMs = 20,
                           .consumers = ui::Player::maxConsumers,
                           .failure = 0.3,
                           .maxDeliveries = 3});
    page.player().setSpeed(10);
    std::vector<double> times;
    for (int frame = 0; frame < frames; ++frame) {
        const auto start = SteadyClock::now();
        page.player().playFrame(1.0 / 60);
        // Charts repaint in the turn after the one in which they change.
        QApplication::processEvents();
        QApplication::processEvents();
        times.push_back(1000 * toSeconds(SteadyClock::now() - start));
    }
    std::ranges::sort(times);
    fmt::print("simulator, a frame with {}: median {:.1f} ms, 99th percentile {:.1f} ms, longest "
               "{:.1f} ms\n",
               name, times[frames / 2], times[frames * 99 / 100], times.back());
}

void measureAgreement()
{
    for (Preset preset : presets()) {
        preset.scenario.seconds = 20;
        const measurement::Moment end =
            must(measurement::play(preset.scenario, [](const measurement::Moment &) {}, {}));
        fmt::print("simulator, measured over simulated in \"{}\":", preset.name);
        for (std::size_t lane = 0; lane < LaneCount; ++lane)
            fmt::print(" {:.3f}", double(end.measured[lane]) / double(end.simulated[lane]));
        fmt::print("\n");
    }
}

} // namespace

void benchmarkSimulator()
{
    measureEvents();
    measureFrames(0, "the charts");
    measureFrames(1, "the fan-out");
    measureAgreement();
}

} // namespace weir::testing
