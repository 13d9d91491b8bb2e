#include "core/bus/route.h"
#include "core/engine/engine.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/support/threads/worker.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

// How a job goes about its messages.
namespace weir::testing {
namespace {

using namespace deadletters;
using namespace std::chrono_literals;
using Refusal = sandbox::Faults::Refusal;

/// Someone else's hands on a dead-letter queue.
struct Stranger
{
    std::unique_ptr<bus::Connection> connection;
    std::unique_ptr<bus::Receiver> receiver;

    Stranger(const TestBus &bus, const std::string &entity)
        : connection(bus.connect()),
          receiver(must(bus::Receiver::open(*connection, dialect::deadLetterAddress(entity))))
    {}

    std::vector<bus::Received> lock(std::size_t count) const
    {
        must(connection->waitUntil([&] {
            receiver->prefetch(count);
            return receiver->available() == count;
        }));
        return receiver->take(count);
    }
};

} // namespace

class JobsTest : public QObject
{
    Q_OBJECT

private slots:
    void aJobActsOnExactlyThePreviewedLetters()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(10)));
        Workbench bench(*bus, "q");
        const Preview preview = bench.preview();
        WEIR_CONTAINS(textOf(preview), "Replay 10 messages to q on the bus");
        bury(*bus, "q", withBodies(Texts(500, "later")));
        QCOMPARE(bench.carryOut(preview).summary(), "10 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(10));

        rejectAll(*bus, "q");
        QCOMPARE(bench.carryOut(preview).summary(), "0 done, 10 skipped");
        QCOMPARE(bench.letters().size(), 510U);
    }

    void withoutTransactionsAReplayGoesStepByStep_data()
    {
        QTest::addColumn<bool>("isOffered");
        QTest::addColumn<int>("refusal");
        QTest::newRow("the bus has none") << false << int(Refusal::Never);
        QTest::newRow("refused on attaching") << true << int(Refusal::OnAttach);
        QTest::newRow("refused on settling") << true << int(Refusal::OnSettlement);
    }

    void withoutTransactionsAReplayGoesStepByStep()
    {
        QFETCH(bool, isOffered);
        QFETCH(int, refusal);
        const TestBus bus("[queues.q]", isOffered ? TestBus::Transactions::Offered
                                                  : TestBus::Transactions::Refused);
        bury(*bus, "q", withBodies(numbers(250)));
        bus.setFaults({.deadLetterTransactions = Refusal(refusal)});
        Workbench bench(*bus, "q");
        QCOMPARE(bench.preview().hasTransactions, Refusal(refusal) == Refusal::OnSettlement);
        const Workbench::Outcome outcome = bench.run();
        QCOMPARE(outcome.summary(), "250 done");
        QVERIFY(!outcome.job.usedTransactions);
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(250));
        QCOMPARE(bench.letters().size(), 0U);
    }

    void aLetterThatCannotBeSentHoldsNoOtherBack()
    {
        for (const auto transactions :
             {TestBus::Transactions::Offered, TestBus::Transactions::Refused}) {
            const std::string large = "[queues.q]\nmax_message_kilobytes = 1024\n[queues.to]\n";
            TestBus bus(large + "max_message_kilobytes = 1024", transactions);
            std::vector<Message> messages =
                withBodies({"a", std::string(300'000, 'x'), "c", "no session", "e"});
            for (const int index : {0, 1, 2, 4})
                messages[index].setField(Message::Field::GroupId, Value::text("s"));
            bury(*bus, "q", messages);
            const Preview preview = Workbench(*bus, "q").preview({.to = "to"});
            bus.restart(large + "sessions = true");
            Workbench bench(*bus, "q");
            const Workbench::Outcome outcome = bench.carryOut(preview);
            QCOMPARE(outcome.summary(), "3 done, 2 failed");
            WEIR_CONTAINS(outcome.problem, "stayed in the queue");
            QCOMPARE(bodiesOf(peekAll(*bus, "to")), Texts({"a", "c", "e"}));
            QCOMPARE(Stranger(bus, "q").lock(2).size(), 2U);
        }
    }

    void oneDeepLetterMovesAndFreesTheOthers()
    {
        const TestBus bus("[queues.q]\nlock_seconds = 5");
        bury(*bus, "q", withBodies(numbers(20'000)));
        QCOMPARE(Workbench(*bus, "q").run({}, {.sequences = {19'990}}).summary(), "1 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), Texts{"19989"});
        const std::vector<bus::Received> others = Stranger(bus, "q").lock(19'999);
        QVERIFY(std::ranges::is_sorted(others, {}, [](const bus::Received &each) {
            return dialect::positionOf(each.message);
        }));
    }

    void aDeferredLetterIsDiscardedToo()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(3)));
        {
            const Stranger stranger(bus, "q");
            must(stranger.connection->await(stranger.receiver->settle(
                stranger.lock(2)[1].lock,
                {.kind = amqp::Outcome::Kind::Modified, .undeliverable = true})));
            must(stranger.receiver->releaseAll());
        }
        Workbench bench(*bus, "q");
        QCOMPARE(bench.run({Action::Discard}).summary(), "3 done");
        QCOMPARE(bench.letters().size(), 0U);
    }

    void aLockedLetterIsWaitedForToKeepTheOrder()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(5)));
        const Stranger stranger(bus, "q");
        stranger.lock(2);
        Workbench bench(*bus, "q");
        const Worker job("job", [&](const std::stop_token &) { bench.run(); });
        waitUntil(
            [&] { return bench.control.status.copy().phase == JobStatus::Phase::WaitingForLocks; });
        WEIR_CONTAINS(Workbench(*bus, "q").run().problem, "Another job is at work on q");
        must(stranger.receiver->releaseAll());
        waitUntil([&] { return job.finished(); });
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(5));
    }

    void aLetterThatStaysLockedIsReported()
    {
        const TestBus bus("[queues.q]\nlock_seconds = 1");
        bury(*bus, "q", withBodies(numbers(3)));
        const Stranger stranger(bus, "q");
        stranger.lock(1);
        Workbench bench(*bus, "q");
        const Worker job("job", [&](const std::stop_token &) { bench.run(); });
        waitUntil([&] { return job.finished(); }); // That also renews the stranger's lock.
        QCOMPARE(bench.control.status.copy().job.counts.summary(), "2 done, 1 failed");
    }

    void aFailedTrialStopsTheJob()
    {
        std::atomic<bool> isBroken = true;
        const Script script([&](const Message &message, handlers::HandlerContext &context) {
            return isBroken ? handlers::permanentFailure("Broken", "Still.")
                            : echo(message, context);
        });
        const TestBus bus(consumerProject());
        bury(*bus, "in", withBodies(numbers(5000)));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        Workbench bench(*bus, "in");
        const Workbench::Outcome outcome = bench.run({.pace = {50, 5}});
        QCOMPARE(outcome.summary(), "5 done, 4,995 left");
        WEIR_CONTAINS(outcome.problem, "came back as dead letters. Broken: Still.");
        waitUntil([&] { return countsOf(*bus, "in").deadLetters == 5000; });

        isBroken = false;
        QCOMPARE(bench.resume(outcome.job.id, Pace{0, 5}).summary(), "5,000 done");
    }

    void aTrialThatNobodyConsumesDoesNotPass()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(9)));
        send(*bus, "q", withBodies(numbers(77)));
        const Workbench::Outcome outcome = Workbench(*bus, "q").run({.pace = {0, 2, 100ms}});
        QCOMPARE(outcome.summary(), "2 done, 7 left");
        WEIR_CONTAINS(outcome.problem, "2 of 2 had not been consumed");
    }

    void aPacedJobPausesWithoutLocksAndCanBeCancelled()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(20)));
        Workbench bench(*bus, "q");
        const Preview preview = bench.preview({.pace = {0.01}});
        WEIR_CONTAINS(textOf(preview), "About 33 minutes");
        {
            const Worker job("job",
                             [&](const std::stop_token &stop) { bench.carryOut(preview, stop); });
            waitUntil([&] { return bench.control.status.copy().job.counts.done == 1; });
            bench.control.isPaused.set(true);
            waitUntil(
                [&] { return bench.control.status.copy().phase == JobStatus::Phase::Paused; });
            const Stranger stranger(bus, "q");
            QCOMPARE(stranger.lock(19).size(), 19U);
            must(stranger.receiver->releaseAll());
            bench.control.isPaused.set(false);
            waitUntil(
                [&] { return bench.control.status.copy().phase == JobStatus::Phase::Working; });
        }
        const JobRecord job = must(must(Journal::open(*bus)).job(1));
        QCOMPARE(nameOf(job.state) + ": " + job.counts.summary(), "cancelled: 1 done, 19 left");
        QCOMPARE(bench.resume(1, Pace()).summary(), "20 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(20));
    }

    void twoQueuesAreReplayedWhileAThirdIsBrowsed()
    {
        const TestBus bus("[queues.a]\n[queues.b]\n[queues.c]\n[queues.to]");
        for (const char *queue : {"a", "b", "c"})
            bury(*bus, queue, withBodies(numbers(250)));
        Workbench first(*bus, "a");
        Workbench second(*bus, "b");
        {
            const Worker one("job", [&](const std::stop_token &) { first.run({.to = "to"}); });
            const Worker two("job", [&](const std::stop_token &) { second.run({.to = "to"}); });
            QCOMPARE(Workbench(*bus, "c").scan().cached, 250);
        }
        QCOMPARE(countsOf(*bus, "to").active, 500);
        QVERIFY(first.control.status.copy().job.usedTransactions
                && second.control.status.copy().job.usedTransactions);
    }

    void whatAFullDestinationTurnsAwayCanBeReplayedAgain()
    {
        const TestBus bus("[queues.q]\n[queues.to]");
        bury(*bus, "q", withBodies(numbers(300)));
        Workbench bench(*bus, "q");
        bus.setFaults({.disabled = {"to"}});
        WEIR_CONTAINS(textOf(bench.preview({.to = "to"})),
                      "Blocked: 300 messages: to is disabled.");
        bus.setFaults({.full = {"to"}});
        const Workbench::Outcome outcome = bench.run({.to = "to"});
        WEIR_CONTAINS(outcome.problem, "q/$Transfer/$DeadLetterQueue");
        QCOMPARE(outcome.job.counts.done, 0);
        QVERIFY(outcome.job.counts.failed <= 100);
        QCOMPARE(countsOf(*bus, "q").transferDeadLetters, outcome.job.counts.failed);

        bus.setFaults({});
        QCOMPARE(Workbench(*bus, "q", dialect::SubQueue::TransferDeadLetters).run().problem, "");
        bench.resume(outcome.job.id);
        QCOMPARE(bodiesOf(peekAll(*bus, "to")), numbers(300));
    }

    void withoutTransactionsAFullDestinationTakesNothingAway()
    {
        const TestBus bus("[queues.q]", TestBus::Transactions::Refused);
        bury(*bus, "q", withBodies(numbers(3)));
        bus.setFaults({.full = {"q"}});
        Workbench bench(*bus, "q");
        QCOMPARE(bench.run().summary(), "0 done, 3 failed");
        QCOMPARE(bench.letters().size(), 3U);
    }

    void aLostAnswerIsNotClaimedIfAnotherJobRemovedTheLetter()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies({"x"}));
        Workbench bench(*bus, "q");
        const Preview killed = bench.preview();
        Item item;
        QVERIFY(must(ItemList::Reader(killed.items).next(item)));
        item.state = Item::State::InFlight;
        ItemList items;
        must(items.add(item));
        const std::int64_t job = must(must(Journal::open(*bus)).begin(killed.request, items, {}));
        bench.run({Action::Discard});
        QCOMPARE(bench.resume(job).summary(), "0 done, 1 skipped");
    }

    void restoringAReplayWarnsOfASecondDelivery()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies({"x"}));
        Workbench bench(*bus, "q");
        WEIR_CONTAINS(
            textOf(bench.preview({.action = Action::Restore, .restoredJob = bench.run().job.id})),
            "a second time");
    }

    void aDiscardIsRestoredOnce()
    {
        const TestBus bus("[topics.t]\nduplicate_window_seconds = "
                          "600\n[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]");
        bury(*bus, "t/Subscriptions/a", identified(numbers(3)));
        Workbench bench(*bus, "t/Subscriptions/a");
        const Request restore{.action = Action::Restore,
                              .restoredJob = bench.run({Action::Discard}).job.id};
        QCOMPARE(bench.letters().size(), 0U);
        const Preview preview = bench.preview(restore);
        QCOMPARE(bench.carryOut(preview).summary(), "3 done");
        WEIR_CONTAINS(bench.carryOut(preview).problem, "has been restored since");
        QCOMPARE(bench.preview(restore).counts.selected, 0);
        QCOMPARE(propertiesOf(peekAll(*bus, "t/Subscriptions/a"), "WeirOriginalId"), numbers(3));
        QCOMPARE(countsOf(*bus, "t/Subscriptions/b").active, 3);
    }
};

WEIR_REGISTER_TEST(JobsTest)

} // namespace weir::testing

#include "jobs_test.moc"
