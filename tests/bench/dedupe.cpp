// The dedupe stage through the sandbox, with transactions and durable writes, first in weirctl and
// then in the window.
#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/shell/main_window.h"

namespace weir::testing {
namespace {

class Bench
{
public:
    explicit Bench(std::int64_t rows) : m_rows(rows)
    {
        sendNextDay();
        ctl({"run", "--until-idle"});
    }

    Measurement inWeirctl()
    {
        sendNextDay();
        const auto [result, peak, seconds] = ctl({"run", "--until-idle"});
        checkVerdicts(std::stoll(at(result, "dedupe/changed")),
                      std::stoll(at(result, "dedupe/duplicate")));
        return {double(m_rows) / std::stod(at(result, "seconds")), peak};
    }

    Measurement inTheWindow()
    {
        sendNextDay();
        ui::Console console(must(workspace::Workspace::open({m_folder.path("data"), m_project})),
                            ui::Console::Mode::Live);
        ui::MainWindow window(console);
        window.show();
        QTest::qWait(1000);

        const StallWatch stalls;
        QEventLoop loop;
        QObject::connect(&console, &ui::Console::updated, &loop, [&] {
            if (console.engine().total().received() >= m_rows
                || console.engineState() == ui::Console::EngineState::Stopped)
                loop.quit();
        });
        console.start();
        loop.exec();

        const metrics::Tally total = console.engine().total();
        checkVerdicts(total[dedupe::Verdict::Changed], total[dedupe::Verdict::Duplicate]);
        return {double(m_rows) / console.engine().busySeconds(), 0, stalls.longestMs()};
    }

private:
    Run ctl(std::vector<std::string> arguments)
    {
        arguments.insert(arguments.end(), {"--data", m_folder.path("data"), "--config", m_project});
        return runWeirctl(arguments);
    }

    void sendNextDay()
    {
        ctl({"send", "dedupe-queue", m_folder.write("feed.jsonl", feedFor(m_rows, m_day++)),
             "--process", "Bench", "--key", "id"});
    }

    void checkVerdicts(std::int64_t changed, std::int64_t duplicates) const
    {
        if (changed != m_rows / 10 || changed + duplicates != m_rows)
            giveUp(
                fmt::format("wrong verdicts: {} changed and {} duplicates", changed, duplicates));
    }

    Scratch m_folder;
    std::string m_project = m_folder.write("weir.toml", R"(
        [queues.dedupe-queue]
        [queues.worker-queue]
        [topics.approved-updates.subscriptions.changed]
        filter = "IsDuplicate = 'FALSE'"
        forward_to = "worker-queue"
        [[dedupe]]
        name = "dedupe"
        from = "dedupe-queue"
        to = "approved-updates"
        compare = "json")");
    std::int64_t m_rows;
    int m_day = 0;
};

} // namespace

void benchmarkDedupe()
{
    Bench bench(50'000);
    Measurement alone;
    Measurement shown;
    std::vector<double> rates, shares;
    for (int day = 0; day < 7; ++day) { // In turns, so that both meet the same load on the machine.
        const Measurement first = bench.inWeirctl();
        const Measurement second = bench.inTheWindow();
        rates.push_back(first.rate);
        shares.push_back(second.rate / first.rate);
        alone = {median(rates), std::max(alone.peakMegabytes, first.peakMegabytes)};
        shown.longestStallMs = std::max(shown.longestStallMs, second.longestStallMs);
    }
    fmt::print("dedupe, 50,000 in weirctl: {}, peak {} MB\n", rateText(alone.rate),
               alone.peakMegabytes);
    fmt::print("dedupe, 50,000 in the window: {:.2f} of weirctl, longest stall {} ms\n",
               median(shares), shown.longestStallMs);

    Bench large(500'000);
    const Measurement many = repeated([&] { return large.inWeirctl(); });
    fmt::print("dedupe, 500,000 in weirctl: {} ({:.2f} of 50,000), peak {} MB\n",
               rateText(many.rate), many.rate / alone.rate, many.peakMegabytes);
}

} // namespace weir::testing
