#include "core/bus/sandbox/planting.h"
#include "core/operations/deadletters/plan/preview.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/shell/main_window.h"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTableView>

// The workbench in the real window, on a queue of 100,000 dead letters and one of 10 MB. The
// sandbox runs in the same process.
namespace weir::testing {
namespace {

constexpr int letterCount = 100'000;
constexpr int largeAt = 5000;

sandbox::PlantedLetter letterNumber(int number)
{
    const std::size_t padding = number == largeAt ? 10'000'000 : 980;
    Message message =
        Message::withBody(fmt::format(R"({{"order":"order-{:06}","notes":"{}"}})", number,
                                      std::string(padding, char('a' + number % 26))));
    message.setField(Message::Field::MessageId, Value::text(fmt::format("{:032}", number)));
    message.setProperty("shard", Value::int32(number % 10));
    message.setProperty("DeadLetterReason", Value::text(number % 7 == 0 ? "Invalid" : "Timeout"));
    message.setProperty(
        "DeadLetterErrorDescription",
        Value::text(fmt::format("Order {} failed after {} ms.", number, number % 977)));
    return {"orders", std::move(message), now() - std::chrono::seconds(letterCount - number)};
}

std::shared_ptr<workspace::Workspace> planted(const Scratch &folder, int last, int first = 0)
{
    auto workspace = must(workspace::Workspace::open(
        {folder.path("data"),
         folder.write("weir.toml", "[queues.orders]\nmax_message_kilobytes = 102400")}));
    int next = first;
    must(sandbox::plantDeadLetters(
        workspace->sandboxStorePath(), workspace->project().topology(),
        [&] { return next <= last ? std::optional(letterNumber(next++)) : std::nullopt; }));
    return workspace;
}

class Night
{
public:
    void run()
    {
        const QAbstractItemModel &rows = *find<QTableView>("Dead letters").model();
        report(
            "first rows", [&] { m_window.showPage("dead-letters"); },
            [&] { return !rows.index(0, 2).data().toString().isEmpty(); });
        report(
            "rest of the scan", [] {},
            [&] { return rows.rowCount() == letterCount + 1 && isSettled(); });
        auto &search = find<QLineEdit>("Search bodies and properties");
        for (const char *text : {"order-09999", "failed after 976 ms", "shard=3"})
            report(
                fmt::format("search for \"{}\"", text).c_str(), [&] { search.setText(text); },
                [&, before = rows.rowCount()] { return rows.rowCount() != before; });
        search.clear();
        auto &filter = find<QLineEdit>("SQL filter");
        report(
            "SQL filter", [&] { filter.setText("shard < 2"); },
            [&] { return rows.rowCount() == letterCount / 5 + 1; });
        report(
            "clearing it", [&] { filter.clear(); },
            [&] { return rows.rowCount() == letterCount + 1; });
        scroll();
        find<QTableView>("Dead letters").selectRow(largeAt);
        report(
            "showing 10 MB", [] {},
            [&] { return find<QLabel>("bodyLabel").text().startsWith("10,000,"); });
        act("discard", "discarding it");
        waitUntil([&] { return rows.rowCount() == letterCount && isSettled(); });
        find<QTableView>("Dead letters").selectAll();
        const double seconds = act("replay", "replay");
        fmt::print("dead letters: {}/s, longest stall {} ms, peak {} MB\n",
                   grouped(std::int64_t(letterCount / seconds)), m_stalls.longestMs(),
                   peakMegabytesOf(QCoreApplication::applicationPid()));
    }

    /// The letters before it stay locked meanwhile, which takes memory in the client and the
    /// sandbox.
    void discardTheLast()
    {
        m_window.showPage("dead-letters");
        auto &table = find<QTableView>("Dead letters");
        waitUntil([&] { return table.model()->rowCount() == letterCount + 1 && isSettled(); });
        table.selectRow(letterCount);
        act("discard", "discarding the last");
    }

private:
    template<typename T>
    T &find(const QString &name) const
    {
        const QList<T *> all = m_window.findChildren<T *>();
        return **std::find_if(all.rbegin(), all.rend(), [&name](const T *widget) {
            return widget->accessibleName() == name || widget->objectName() == name;
        });
    }

    bool isSettled() const { return find<QLabel>("freshness").text().startsWith("Scanned"); }

    double report(const char *step, const std::function<void()> &begin,
                  const std::function<bool()> &isDone) const
    {
        const auto start = SteadyClock::now();
        begin();
        waitUntil(isDone);
        const double seconds = toSeconds(SteadyClock::now() - start);
        fmt::print("dead letters, {}: {:.0f} ms (so far: stall {} ms, peak {} MB)\n", step,
                   1000 * seconds, m_stalls.longestMs(),
                   peakMegabytesOf(QCoreApplication::applicationPid()));
        return seconds;
    }

    void scroll() const
    {
        QScrollBar &bar = *find<QTableView>("Dead letters").verticalScrollBar();
        for (int step = 0; step <= 100; ++step) {
            bar.setValue(bar.maximum() / 100 * step);
            QTest::qWait(15);
        }
    }

    double act(const char *command, const char *step)
    {
        report(
            "preview", [&] { find<QAbstractButton>(command).click(); },
            [&] { return find<QAbstractButton>("proceed").isEnabled(); });
        find<QAbstractButton>("hasTrial").setChecked(false);
        const double seconds = report(
            step, [&] { find<QAbstractButton>("proceed").click(); },
            [&] { return !m_console.jobs().isBusy(); });
        if (const deadletters::Counts counts = m_console.jobs().entries().back().status.job.counts;
            counts.done != counts.selected)
            giveUp(counts.summary());
        return seconds;
    }

    Scratch m_folder;
    ui::Console m_console{planted(m_folder, letterCount), ui::Console::Mode::Live};
    ui::MainWindow m_window{m_console};
    const StallWatch m_stalls = [this] {
        m_window.show();
        QTest::qWait(1500);
        return StallWatch();
    }();
};

Measurement replayInWeirctl(int count)
{
    const Scratch folder;
    planted(folder, largeAt + count, largeAt + 1);
    const auto start = SteadyClock::now();
    const auto [result, peak] =
        runWeirctl({"dlq", "replay", "orders", "--yes", "--data", folder.path("data"), "--config",
                    folder.path("weir.toml")});
    if (at(result, "done") != std::to_string(count))
        giveUp(json::compact(result));
    return {count / toSeconds(SteadyClock::now() - start), peak};
}

} // namespace

void benchmarkDeadLetters()
{
    Night().run();
    Night().discardTheLast();
}

void benchmarkReplays()
{
    const Measurement few = repeated([] { return replayInWeirctl(letterCount / 10); });
    const Measurement many = repeated([] { return replayInWeirctl(letterCount); });
    fmt::print("replays, 10,000: {}, peak {} MB\n", rateText(few.rate), few.peakMegabytes);
    fmt::print("replays, 100,000: {}, peak {} MB, in {:.1f} times the time\n", rateText(many.rate),
               many.peakMegabytes, 10 * few.rate / many.rate);
}

} // namespace weir::testing
