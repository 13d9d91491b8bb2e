#include "core/support/threads/worker.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

/// Step by step a copy may be sent twice, under one id, so there the queue detects duplicates.
struct FilledBus : TestBus
{
    FilledBus(bool hasTransactions, int count)
        : TestBus(std::string("[queues.q]\nlock_seconds = 1\n")
                      + (hasTransactions ? "" : "duplicate_window_seconds = 600"),
                  hasTransactions ? Transactions::Offered : Transactions::Refused)
    {
        bury(**this, "q", identified(numbers(count)));
    }
};

} // namespace

class ReplayFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("hasTransactions");
        QTest::newRow("in transactions") << true;
        QTest::newRow("step by step") << false;
    }

    void aKilledJobResumesWithoutLoss()
    {
        QFETCH_GLOBAL(bool, hasTransactions);
        const FilledBus bus(hasTransactions, 1000);
        const Texts site{"--data", bus.folder().path("data"), "--bus",
                         bus.endpoint().connectionString()};
        const auto with = [&site](Texts arguments) {
            arguments.insert(arguments.end(), site.begin(), site.end());
            return arguments;
        };
        Program job(with({"dlq", "replay", "q", "--yes", "--rate", "1000"}));
        waitUntil([&] { return countsOf(*bus, "q").active >= 400; });
        job.kill();
        WEIR_CONTAINS(Program(with({"dlq", "list", "q", "--limit", "1"})).finish().err,
                      "weirctl dlq resume 1");

        const Program::Ending resumed = Program(with({"dlq", "resume", "1", "--json"})).finish();
        QCOMPARE(resumed.status, 0);
        QCOMPARE(at(resumed.json(), "done"), "1000");
        const std::vector<Message> copies = peekAll(*bus, "q");
        QCOMPARE(bodiesOf(copies), numbers(1000));
        const json::Node history = Program(with({"dlq", "history", "--json"})).finish().json();
        for (std::size_t i = 0; i < copies.size(); ++i) {
            const json::Node &entry = history["messages"].children.at(i);
            QCOMPARE(at(entry, "outcome") + at(entry, "message_id") + at(entry, "new_message_id"),
                     "done" + std::to_string(i) + idOf(copies[i]));
        }
    }

    void aKilledImportNamesWhatMayHaveArrivedTwice()
    {
        const TestBus bus("[queues.q]");
        std::string lines;
        for (const std::string &number : numbers(4000))
            lines += fmt::format(R"({{"body":"{0}","messageId":"{0}"}})", number) + ',';
        lines.back() = ']';
        FaultProxy proxy(bus.endpoint().port);
        const std::string via = must(bus.workspaceVia(proxy.port())->endpoint()).connectionString();
        const auto with = [&](Texts arguments) {
            arguments.insert(arguments.end(), {"--data", bus.folder().path("data"), "--bus", via});
            return arguments;
        };
        proxy.setDelay(Milliseconds(50)); // So that each kill comes before the answers do.
        for (int kill = 0; kill < 3; ++kill) {
            waitUntil([&] { return proxy.isDrained(); });
            const std::int64_t before = countsOf(*bus, "q").active;
            const Program job(kill > 0 ? with({"dlq", "resume", "1"})
                                       : with({"dlq", "import", "q", "--rate", "1000",
                                               bus.folder().write("in.json", '[' + lines)}));
            waitUntil([&] { return countsOf(*bus, "q").active > before; });
        }
        proxy.setDelay({});
        const json::Node job =
            Program(with({"dlq", "resume", "1", "--json", "--rate", "100000"})).finish().json();
        QCOMPARE(at(job, "done"), "4000");
        std::map<std::string, int> arrivals;
        for (const Message &copy : peekAll(*bus, "q"))
            ++arrivals[idOf(copy)];
        QCOMPARE(arrivals.size(), 4000U);
        int named = 0;
        int repeated = 0;
        const json::Node history = Program(with({"dlq", "history", "--json"})).finish().json();
        for (const json::Node &entry : history["messages"].children) {
            const bool isNamed = at(entry, "note") == deadletters::repeatNote;
            named += isNamed ? 1 : 0;
            repeated += arrivals[at(entry, "message_id")] > 1 ? 1 : 0;
            QVERIFY(isNamed || arrivals[at(entry, "message_id")] == 1);
        }
        QVERIFY2(repeated > 0 && named <= 600,
                 fmt::format("{} repeated, {} named", repeated, named).c_str());
        QCOMPARE(at(job, "possible_repeats"), std::to_string(named));
        QCOMPARE(at(history, "possible_repeats"), std::to_string(named));
    }

    void aSilentLineEndsNoTransactions()
    {
        QFETCH_GLOBAL(bool, hasTransactions);
        const FilledBus bus(hasTransactions, 3000);
        bus.setFaults({.idleTimeout = Milliseconds(600)});
        FaultProxy proxy(bus.endpoint().port);
        const auto workspace = bus.workspaceVia(proxy.port());
        Workbench bench(*workspace, "q");
        const deadletters::Preview preview = bench.preview({.pace = {3000}});
        const Worker job("job", [&](const std::stop_token &) { bench.carryOut(preview); });
        waitUntil([&] { return countsOf(*bus, "q").active > 200; });
        proxy.stallFor(Milliseconds(1500));
        waitUntil([&] { return job.finished(); });
        const deadletters::JobRecord record = bench.control.status.copy().job;
        QCOMPARE(record.counts.summary(), "3,000 done");
        QCOMPARE(record.usedTransactions, hasTransactions);
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(3000));
    }

    void brokenConnectionsLoseAndDoubleNothing()
    {
        QFETCH_GLOBAL(bool, hasTransactions);
        const FilledBus bus(hasTransactions, 6000);
        FaultProxy proxy(bus.endpoint().port);
        const auto workspace = bus.workspaceVia(proxy.port());
        Workbench bench(*workspace, "q");
        const deadletters::Preview preview = bench.preview();
        const Worker job("job", [&](const std::stop_token &) { bench.carryOut(preview); });
        QRandomGenerator random(4);
        int struck = 0;
        for (std::int64_t done = 0, fault = 0; fault < 4; ++fault) {
            waitUntil([&] { return job.finished() || countsOf(*bus, "q").active > done; });
            QTest::qWait(random.bounded(30));
            const std::int64_t dropped = proxy.droppedBytes();
            fault % 2 == 0 ? proxy.dropReplies() : proxy.dropRequests();
            waitUntil([&] { return job.finished() || proxy.droppedBytes() > dropped; });
            struck += job.finished() ? 0 : 1;
            proxy.cut();
            done = countsOf(*bus, "q").active;
        }
        QVERIFY2(struck >= 2, "The job ended before both kinds of fault could strike.");
        waitUntil([&] { return job.finished(); });
        QCOMPARE(bench.control.status.copy().job.counts.summary(), "6,000 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(6000));
        QCOMPARE(countsOf(*bus, "q").deadLetters, 0);
    }
};

WEIR_REGISTER_TEST(ReplayFaultsTest)

} // namespace weir::testing

#include "replay_faults_test.moc"
