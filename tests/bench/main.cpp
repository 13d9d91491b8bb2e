// The dedupe stage through the sandbox, with transactions and durable writes, first in weirctl and
// then in the window. docs/benchmarks.md has the method.
#include "core/base/text.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/shell/main_window.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QThread>

#include <algorithm>

namespace weir::testing {
namespace {

struct Measurement
{
    double rate = 0;
    std::int64_t peakMegabytes = 0;
    std::int64_t longestStallMs = 0;
};

/// Rows of 1 KiB with scattered keys. On each later day a tenth of them has changed.
std::string feedFor(std::int64_t rows, int day)
{
    std::string text;
    for (std::int64_t row = 0; row < rows; ++row) {
        const std::string id = toHex(Digest::of(std::to_string(row)).view()).substr(0, 16);
        json::Node record =
            json::Node::object().add("id", id).add("version", row % 10 == 0 ? day : 0);
        for (int field = 0; field < 12; ++field)
            record.add(fmt::format("field{:02}", field),
                       std::string(69, char('a' + (row + field) % 26)));
        text += json::compact(record) + '\n';
    }
    return text;
}

class Bench
{
public:
    explicit Bench(std::int64_t rows) : m_rows(rows)
    {
        sendNextDay();
        ctl({"run", "--until-idle", "--only", "dedupe"});
    }

    Measurement inWeirctl()
    {
        sendNextDay();
        const json::Node result = ctl({"run", "--until-idle", "--only", "dedupe"}).json();
        checkVerdicts(std::stoll(at(result, "dedupe/changed")),
                      std::stoll(at(result, "dedupe/duplicate")));
        return {double(m_rows) / std::stod(at(result, "seconds")), m_peakKilobytes / 1024};
    }

    Measurement inTheWindow()
    {
        sendNextDay();
        ui::Console console(must(workspace::Workspace::open({m_folder.path("data"), m_project})),
                            ui::Console::Mode::Live);
        ui::MainWindow window(console);
        window.show();
        QTest::qWait(1000);

        Measurement measurement;
        QElapsedTimer sinceBeat;
        QTimer heartbeat;
        QEventLoop loop;
        heartbeat.setTimerType(Qt::PreciseTimer);
        heartbeat.callOnTimeout([&] {
            measurement.longestStallMs =
                std::max<std::int64_t>(measurement.longestStallMs, sinceBeat.restart());
            if (console.engine().total().received() >= m_rows
                || console.engineState() == ui::Console::EngineState::Stopped)
                loop.quit();
        });
        sinceBeat.start();
        heartbeat.start(5);
        console.start();
        loop.exec();

        const metrics::Tally total = console.engine().total();
        checkVerdicts(total[dedupe::Verdict::Changed], total[dedupe::Verdict::Duplicate]);
        measurement.rate = double(m_rows) / console.engine().busySeconds();
        return measurement;
    }

private:
    Program::Ending ctl(std::vector<std::string> arguments)
    {
        arguments.insert(arguments.end(),
                         {"--json", "--data", m_folder.path("data"), "--config", m_project});
        Program program(arguments);
        // The kernel's high-water mark, read for as long as the process is there.
        QFile status(QString("/proc/%1/status").arg(program.id()));
        for (; status.open(QFile::ReadOnly); status.close(), QThread::msleep(100)) {
            const QString mark = QString(status.readAll()).section("VmHWM:", 1).section("kB", 0, 0);
            if (mark.isEmpty())
                break;
            m_peakKilobytes = mark.toLongLong();
        }
        Program::Ending ending = program.finish();
        if (ending.status != 0)
            giveUp(ending.err);
        return ending;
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
    std::int64_t m_peakKilobytes = 0;
};

/// The median rate, and the worst of the other figures.
Measurement repeated(const std::function<Measurement()> &measure)
{
    std::array runs = {measure(), measure(), measure()};
    std::ranges::sort(runs, {}, &Measurement::rate);
    return {runs[1].rate, std::ranges::max(runs, {}, &Measurement::peakMegabytes).peakMegabytes,
            std::ranges::max(runs, {}, &Measurement::longestStallMs).longestStallMs};
}

void benchmarkDedupe(std::int64_t rows, bool tenfold)
{
    Bench bench(rows);
    const Measurement alone = repeated([&] { return bench.inWeirctl(); });
    fmt::print("{} messages in weirctl: {}/s, peak {} MB\n", grouped(rows),
               grouped(std::int64_t(alone.rate)), alone.peakMegabytes);
    const Measurement shown = repeated([&] { return bench.inTheWindow(); });
    fmt::print("{} messages in the window: {}/s ({:.2f} of weirctl), longest stall {} ms\n",
               grouped(rows), grouped(std::int64_t(shown.rate)), shown.rate / alone.rate,
               shown.longestStallMs);
    if (!tenfold)
        return;
    Bench large(10 * rows);
    const Measurement many = repeated([&] { return large.inWeirctl(); });
    fmt::print("{} messages in weirctl: {}/s ({:.2f} of the first), peak {} MB\n",
               grouped(10 * rows), grouped(std::int64_t(many.rate)), many.rate / alone.rate,
               many.peakMegabytes);
}

} // namespace
} // namespace weir::testing

int main(int argc, char **argv)
{
    if (qEnvironmentVariableIsEmpty("DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    weir::testing::benchmarkDedupe(50'000, !QApplication::arguments().contains("--quick"));
}
