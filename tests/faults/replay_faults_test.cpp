#include "core/base/worker.h"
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
        for (std::int64_t done = 0, fault = 0; fault < 4; ++fault) {
            waitUntil([&] { return job.finished() || countsOf(*bus, "q").active > done; });
            QTest::qWait(random.bounded(30));
            fault % 2 == 0 ? proxy.dropReplies() : proxy.dropRequests();
            QTest::qWait(60);
            proxy.cut();
            done = countsOf(*bus, "q").active;
        }
        waitUntil([&] { return job.finished(); });
        QCOMPARE(bench.control.status.copy().job.counts.summary(), "6,000 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(6000));
        QCOMPARE(countsOf(*bus, "q").deadLetters, 0);
    }
};

WEIR_REGISTER_TEST(ReplayFaultsTest)

} // namespace weir::testing

#include "replay_faults_test.moc"
