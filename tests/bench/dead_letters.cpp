#include "core/bus/sandbox/planting.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/bus_probe.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/shell/main_window.h"

#include <QAbstractButton>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTableView>

// The workbench in the real window, on a queue of 1,000,000 dead letters, one of them of 10 MB. The
// sandbox has a process of its own.
namespace weir::testing {
namespace {

constexpr int nightLetters = 1'000'000;
constexpr int largeLetterAt = 5000;

sandbox::PlantedLetter nightLetter(int number, Timestamp end)
{
    const std::size_t padding = number == largeLetterAt ? 10'000'000 : 980;
    Message message =
        Message::withBody(fmt::format(R"({{"order":"order-{:06}","notes":"{}"}})", number,
                                      std::string(padding, char('a' + number % 26))));
    message.setField(Message::Field::MessageId, Value::text(fmt::format("{:032}", number)));
    message.setProperty("shard", Value::int32(number % 10));
    message.setProperty("DeadLetterReason", Value::text(number % 7 == 0 ? "Invalid" : "Timeout"));
    message.setProperty(
        "DeadLetterErrorDescription",
        Value::text(fmt::format("Order {} failed after {} ms.", number, number % 977)));
    return {"orders", std::move(message), end - Milliseconds(30) * (nightLetters - number)};
}

/// Gives the arguments for a sandbox that has them.
Texts plantNight(const Scratch &folder)
{
    const std::string project =
        folder.write("weir.toml", "[queues.orders]\nmax_message_kilobytes = 102400");
    const auto owner = must(workspace::Workspace::open({folder.path("bus"), project}));
    int next = 0;
    must(sandbox::plantDeadLetters(
        owner->sandboxStorePath(), owner->project().topology(), [&next, end = now()] {
            return next < nightLetters ? std::optional(nightLetter(next++, end)) : std::nullopt;
        }));
    return {"sandbox", "--data", folder.path("bus"), "--config", project};
}

class Night
{
public:
    explicit Night(std::shared_ptr<const workspace::Workspace> desk)
        : m_console(std::move(desk), ui::Console::Mode::Live)
    {
        m_window.show();
        QTest::qWait(1500);
    }

    void open(const char *step)
    {
        report(
            step, [&] { m_window.showPage("dead-letters"); },
            [&] { return !letters().model()->index(0, 2).data().toString().isEmpty(); });
    }

    void awaitScan() const
    {
        report(
            "rest of the scan", [] {}, [&] { return shows(nightLetters); });
    }

    void searchAndFilter() const
    {
        auto &search = find<QLineEdit>("Search bodies and properties");
        for (const char *text : {"order-09999", "failed after 976 ms", "shard=3"})
            report(
                fmt::format("search for \"{}\"", text), [&] { search.setText(text); },
                [&, before = rowCount()] { return rowCount() != before; });
        report(
            "clearing the search", [&] { search.clear(); }, [&] { return shows(nightLetters); });
        auto &filter = find<QLineEdit>("SQL filter");
        report(
            "SQL filter", [&] { filter.setText("shard < 2"); },
            [&] { return shows(nightLetters / 5); });
        letters().selectAll();
        report(
            "clearing it, with its 200,000 selected", [&] { filter.clear(); },
            [&] { return shows(nightLetters); });
        report("scrolling through those", [&] { scroll(); });
    }

    void chooseCauses() const
    {
        auto &causes = find<QTableView>("Causes");
        report(
            "choosing the largest cause", [&] { causes.selectRow(1); },
            [&] { return rowCount() < nightLetters; });
        report(
            "choosing all causes", [&] { causes.selectRow(0); },
            [&] { return shows(nightLetters); });
    }

    void discardTheLargeOne()
    {
        report(
            "showing 10 MB", [&] { letters().selectRow(largeLetterAt); },
            [&] { return find<QLabel>("bodyLabel").text().startsWith("10,000,"); });
        preview("discard", "preview of one");
        report(
            "discarding it", [&] { find<QAbstractButton>("proceed").click(); },
            [&] { return !m_console.jobs().isBusy(); });
        if (const deadletters::Counts counts = m_console.jobs().entries().back().status.job.counts;
            counts.done != 1)
            giveUp(counts.summary());
        report(
            "scanning again", [] {}, [&] { return shows(nightLetters - 1); });
    }

    void previewAll() const
    {
        report("selecting all", [&] { letters().selectAll(); });
        preview("replay", "preview of all");
        report("cancelling it",
               [&] { qobject_cast<QDialog *>(find<QWidget>("proceed").window())->reject(); });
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

    QTableView &letters() const { return find<QTableView>("Dead letters"); }
    int rowCount() const { return letters().model()->rowCount(); }
    bool shows(int rows) const
    {
        return rowCount() == rows && find<QLabel>("freshness").text().startsWith("Scanned");
    }

    static void report(const std::string &step, const std::function<void()> &begin,
                       const std::function<bool()> &isDone = {})
    {
        const StallWatch stalls;
        const auto start = SteadyClock::now();
        begin();
        if (isDone)
            waitUntil(isDone);
        const double seconds = toSeconds(SteadyClock::now() - start);
        QTest::qWait(100); // Painting the result belongs to the step's stall.
        fmt::print("dead letters, {}: {:.0f} ms, longest stall {} ms, peak so far {} MB\n", step,
                   1000 * seconds, stalls.longestMs(),
                   peakMegabytesOf(QCoreApplication::applicationPid()));
    }

    void scroll() const
    {
        QScrollBar &bar = *letters().verticalScrollBar();
        for (int step = 0; step <= 100; ++step) {
            bar.setValue(bar.maximum() / 100 * step);
            QTest::qWait(15);
        }
    }

    void preview(const char *command, const char *step) const
    {
        report(
            step, [&] { find<QAbstractButton>(command).click(); },
            [&] { return find<QAbstractButton>("proceed").isEnabled(); });
    }

    ui::Console m_console;
    ui::MainWindow m_window{m_console};
};

} // namespace

void benchmarkDeadLetters()
{
    const Scratch folder;
    Program server(plantNight(folder));
    const auto desk =
        must(workspace::Workspace::open({folder.path("desk"), {}, server.readLine()}));
    {
        Night night(desk);
        night.open("first rows, with an empty cache");
        night.awaitScan();
        night.searchAndFilter();
        night.chooseCauses();
        night.discardTheLargeOne();
        night.previewAll();
    }
    Night(desk).open("first rows, with a full cache");
    ui::BackgroundTask::waitForAll(); // Before their bus and their folder go.
}

} // namespace weir::testing
