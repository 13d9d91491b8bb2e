#include "core/bus/dialect/conditions.h"
#include "core/bus/route.h"
#include "core/project/workspace/editing.h"
#include "core/project/workspace/looking.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using sandbox::Faults;
using State = metrics::StageStatus::State;

Messages keyedNumbers(int count)
{
    Messages messages;
    for (const std::string &number : numbers(count))
        messages.push_back(keyed(number, number));
    return messages;
}

} // namespace

class StayingUpTest : public QObject
{
    Q_OBJECT

private slots:
    void everyConditionHasItsTreatment()
    {
        using enum ErrorKind;
        const std::map<ErrorKind, Texts> treatments{
            {Transient,
             {"com.microsoft:server-busy", "com.microsoft:timeout", "amqp:internal-error",
              "com.microsoft:operation-cancelled", "amqp:link:detach-forced",
              "amqp:connection:forced", "amqp:link:transfer-limit-exceeded", "never:heard-of"}},
            {LockLost,
             {"com.microsoft:message-lock-lost", "com.microsoft:session-lock-lost",
              "com.microsoft:session-cannot-be-locked"}},
            {Denied, {"amqp:unauthorized-access", "com.microsoft:auth-failed"}},
            {NotFound, {"amqp:not-found", "com.microsoft:message-not-found"}},
            {TooLarge, {"amqp:link:message-size-exceeded"}},
            {Refused,
             {"com.microsoft:entity-disabled", "amqp:resource-limit-exceeded", "amqp:not-allowed",
              "com.microsoft:argument-error", "com.microsoft:argument-out-of-range",
              "com.microsoft:entity-already-exists", "amqp:not-implemented"}}};
        for (const auto &[kind, conditions] : treatments) {
            for (const std::string &condition : conditions)
                QVERIFY2(dialect::errorFrom(condition, "").kind == kind, condition.c_str());
        }
    }

    void idleDetachesDoNotDisturbASlowHandler()
    {
        Gate gate;
        const TestBus bus(consumerProject({}, ""));
        // Longer than a step of time, or each try at a renewal would cross a detach on the wire.
        bus.setFaults({.idleLinkTime = 12s});
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] { return engine->snapshot().stages[0].state == State::Running; });
        passTime(20s, 5s);
        send(*bus, "in", withBodies({"slow"}));
        waitUntil([&] { return !gate.script.calls().empty(); });
        passTime(70s, 5s);
        bus.setFaults({}); // An output that crossed a detach would rightly be made again.
        passTime(4s, 1s);
        gate.isOpen = true;
        waitUntil([&] { return countsOf(*bus, "out").active == 1; });
        QCOMPARE(gate.script.calls(), Texts{"slow"});
    }

    void aForcedCloseIsRoutine()
    {
        const TestBus bus(stageProject());
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        const auto runsNext = [&] {
            return engine->waitForChange({}, 90s)
                   && engine->snapshot().stages[0].state == State::Running;
        };
        QVERIFY(runsNext());
        skipTime(2s);
        bus.setFaults({.forcedCloses = 1});
        QVERIFY(runsNext()); // On a new connection, without a word of reconnecting.
        send(*bus, "in", keyedNumbers(1));
        waitUntil([&] { return countsOf(*bus, "out").active == 1; });
    }

    void aConnectionEndsAtOnceAfterSleep()
    {
        const TestBus bus("[queues.q]");
        Milliseconds slept{};
        const auto connection = must(
            bus::Connection::open(bus.endpoint(), {.clock = [&slept] { return now() + slept; }}));
        slept = 8h;
        const Result<> ended = connection->waitUntil([] { return false; });
        QVERIFY(failsWith(ended, ErrorKind::Transient) && dialect::isRoutine(ended.error()));
    }

    void theBasicTierFallsBackVisibly_data()
    {
        QTest::addColumn<int>("step");
        QTest::addColumn<bool>("isDedupe");
        for (const Faults::Refusal step : {Faults::Refusal::OnAttach, Faults::Refusal::OnDeclare,
                                           Faults::Refusal::OnSettlement}) {
            QTest::addRow("dedupe, refused at step %d", int(step)) << int(step) << true;
            QTest::addRow("consumer, refused at step %d", int(step)) << int(step) << false;
        }
    }

    // The tier is first learnt as Standard, as with a key that may not ask.
    void theBasicTierFallsBackVisibly()
    {
        QFETCH(int, step);
        QFETCH(bool, isDedupe);
        const Script script(echo);
        // A refused settlement leaves its message locked, which costs it one delivery.
        const std::string input = Faults::Refusal(step) == Faults::Refusal::OnSettlement
                                      ? "max_deliveries = 2\nlock_seconds = 5"
                                      : "max_deliveries = 1";
        const TestBus bus(
            isDedupe ? fmt::format(
                "[queues.in]\n{}\n[queues.out]\n[[dedupe]]\nname = 'd'\nfrom = 'in'\nto = 'out'",
                input)
                     : consumerProject({}, input));
        QCOMPARE((*bus).tier({}), "Standard");
        bus.setFaults({.tier = "Basic", .basicTransactions = Faults::Refusal(step)});
        const Messages sent = keyedNumbers(150);
        send(*bus, "in", sent);
        QCOMPARE(bus.runUntilIdle().stages[0].usesTransactions, false);
        QCOMPARE(findWrongOutputs(sent, peekAll(*bus, "out"), {1, 1}), "");
    }

    void aStageWaitsForADisabledEntity()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", keyedNumbers(5));
        must(workspace::setEnabled(*bus, "in", false, {}, {}));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] { return engine->snapshot().stages[0].problem.has_value(); });
        WEIR_CONTAINS(engine->snapshot().stages[0].problem->message, "disabled");
        must(workspace::setEnabled(*bus, "in", true, {}, {}));
        waitUntil([&] { return countsOf(*bus, "out").active == 5; });
    }

    void workSharesTheBudgetAndIsNeverThrottled()
    {
        const TestBus bus("credits_per_second = 500\n" + stageProject());
        const auto unbudgeted = std::make_shared<workspace::Workspace>(
            bus.folder().path(), project::Project(), bus.endpoint());
        bury(*unbudgeted, "out", identified(numbers(200)));
        send(*unbudgeted, "in", keyedNumbers(500));
        skipTime(1s); // The bus counts credits by the second.
        const Faults faults{.creditsPerSecond = 1000};
        bus.setFaults(faults);

        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        Workbench bench(*bus, "out");
        deadletters::Preview preview = bench.preview();
        preview.roundTrip = {}; // It depends on the machine.
        QCOMPARE(preview.estimate().count(), 800);
        WEIR_CONTAINS(textOf(preview), "400 credits within a budget of 500");
        QCOMPARE(bench.carryOut(preview).summary(), "200 done");
        waitForIdle(*engine);
        QCOMPARE(engine->snapshot().total().received(), 500);
        QCOMPARE(faults.timesThrottled->load(), 0);
    }

    void throttledWorkBacksOffAndLosesNoDelivery()
    {
        const Script script(echo);
        const TestBus bus(consumerProject("concurrency = 8", "max_deliveries = 1"));
        const Messages sent = keyedNumbers(400);
        send(*bus, "in", sent);
        const Faults faults{.creditsPerSecond = 500};
        bus.setFaults(faults);
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 400");
        QCOMPARE(findWrongOutputs(sent, peekAll(*bus, "out"), {1, 1}), "");
        QVERIFY(*faults.timesThrottled > 0);
    }

    void stallsAndDelaysInMidBatchAndMidReplayLoseNothing()
    {
        const TestBus bus(stageProject() + "\n[queues.q]");
        const Messages sent = keyedNumbers(3000);
        send(*bus, "in", sent);
        bury(*bus, "q", identified(numbers(2000)));
        FaultProxy proxy(bus.endpoint().port);
        const auto workspace = bus.workspaceVia(proxy.port());
        Workbench bench(*workspace, "q");
        const deadletters::Preview preview = bench.preview();
        proxy.setDelay(10ms);
        const auto engine = must(engine::Engine::start(workspace, {.detectsIdle = true}));
        const Worker job("job", [&](const std::stop_token &) { bench.carryOut(preview); });
        waitUntil([&] { return countsOf(*bus, "q").active > 0; });
        for (const Milliseconds stall : {700ms, 1500ms}) {
            proxy.stallFor(stall);
            passTime(stall + 100ms, 200ms);
        }
        waitForIdle(*engine);
        waitUntil([&] { return job.finished(); });
        QCOMPARE(findWrongOutputs(sent, peekAll(*bus, "out"), {1, 1}), "");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), numbers(2000));
    }

    void bothAnswersToWhatIsUndocumentedWork()
    {
        std::string project = "[queues.Mixed]\npartitioned = true\n[queues.Q]\n";
        for (int i = 0; i < 250; ++i)
            project += fmt::format("[queues.q{}]\n", i);
        const TestBus bus(project);
        QCOMPARE(must(workspace::readEntities(*bus, {})).size(), 252U); // In pages of 100.
        bus.setFaults({.echoesOutcomes = true,
                       .freesLocksOnDetach = true,
                       .countsDeadLetterDeliveries = true,
                       .renumbersDeadLetters = true,
                       .refusesForeignPeeks = true,
                       .reversesPartitionedPeeks = true,
                       .listsInLowerCase = true,
                       .missingIs404 = true,
                       .listPage = 40});
        QCOMPARE(must(workspace::readEntities(*bus, {})).size(), 252U);
        QVERIFY(failsWith(workspace::describe(*bus, "nowhere", {}), ErrorKind::NotFound));
        for (const char *queue : {"Q", "Mixed"}) {
            bury(*bus, queue, identified(numbers(300)));
            Workbench bench(*bus, queue);
            QCOMPARE(bench.run({}, must(deadletters::Query::parse("sys.MessageId <> '5'", "")))
                         .summary(),
                     "299 done");
            QCOMPARE(bodiesOf(bench.letters()), Texts{"5"});
        }
    }
};

WEIR_REGISTER_TEST(StayingUpTest)

} // namespace weir::testing

#include "staying_up_test.moc"
