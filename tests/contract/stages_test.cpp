#include "tests/contract/any_bus.h"
#include "tests/support/bus_probe.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {

class StagesContractTest : public EveryBusTest
{
    Q_OBJECT

private slots:
    // Both wait before the stage starts, so one follows the other within a millisecond.
    void aSnapshotDeletesWhatTheOneBeforeItHadLast()
    {
        const auto bus = makeBus(stageProject("deletions = true\ndeletion_limit = 50"));
        send(*bus->witness, "in", snapshotOf("1", {"a=A", "b=A", "c=A"}));
        send(*bus->witness, "in", snapshotOf("2", {"a=A", "b=B"}));
        QCOMPARE(runUntilIdle(bus->subject).deleted(), 1);
        QCOMPARE(backendAfter(takeAll(*bus->witness, "out")), (Texts{"a=A", "b=B"}));
    }

    void dedupeForwardsEachChangeExactly()
    {
        const auto bus = makeBus(stageProject());
        Messages sent{keyed("k", "A"), keyed("k", "A"), keyed("k", "B"), keyed("k", "A")};
        sent[0].setProperty("n", Value::int32(7));
        send(*bus->subject, "in", sent);
        send(*bus->subject, "in", {Message::withBody("no key")});
        const metrics::EngineSnapshot run = runUntilIdle(bus->subject);
        QCOMPARE(textOf(run.total()), "new 1, changed 2, duplicate 1, dead 1");
        QCOMPARE(run.stages[0].usesTransactions, bus->hasTransactions);

        const Messages outputs = takeAll(*bus->witness, "out");
        QCOMPARE(propertiesOf(outputs, "IsDuplicate"), (Texts{"FALSE", "TRUE", "FALSE", "FALSE"}));
        QCOMPARE(findWrongOutputs(sent, outputs, {1, 1}), "");
        QVERIFY(outputs[0].property("n") == Value::int32(7));
        waitUntil([&] { return countsOf(*bus->witness, "in").deadLetters == 1; });
    }

    void aConsumerRetriesInOrderAndGivesUpOnTime()
    {
        std::atomic<bool> hasRecovered = false;
        const Script script(
            [&](const Message &message, handlers::HandlerContext &context) -> handlers::Handled {
                const std::string body = message.body().bytes;
                if (body == "after")
                    hasRecovered = true;
                // While both still fail it is an outage, and the consumer would rightly pause.
                while (body == "never" && context.attempt() == 3 && !hasRecovered
                       && sleepFor(Milliseconds(1), context.stop())) {
                }
                if (body == "never" || (body == "slow" && context.attempt() < 3))
                    return handlers::transientFailure("Down", "It is down.");
                return echo(message, context);
            });
        const auto bus = makeBus(consumerProject("concurrency = 4"));
        send(*bus->subject, "in",
             {keyed("k", "slow"), keyed("k", "after"), keyed("other", "never")});
        QCOMPARE(textOf(runUntilIdle(bus->subject).stages[0]), "completed 2, retried 4, dead 1");
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), (Texts{"slow", "after"}));
        waitUntil([&] { return countsOf(*bus->witness, "in").deadLetters == 1; });
        const Message letter = peekAll(*bus->witness, "in/$DeadLetterQueue").at(0);
        if (bus->can().reasons)
            QCOMPARE(propertyOf(letter, "DeadLetterReason") + propertyOf(letter, "WeirLastError"),
                     "MaxDeliveryCountExceededDown: It is down.");
    }

    void chosenDeadLettersAreReplayedDiscardedAndRestored()
    {
        const auto bus = makeBus(consumerProject());
        bury(*bus->witness, "in", identified(numbers(30)));
        if (!bus->can().counts) {
            const auto cache = must(
                deadletters::Cache::open(*bus->subject, {"in", dialect::SubQueue::DeadLetters}));
            WEIR_CONTAINS(problemOf(cache.scan([](std::int64_t) {}, {})), "no safe way to look");
            return;
        }
        Workbench bench(*bus->subject, "in");
        const auto where = [](const char *filter) {
            return must(deadletters::Query::parse(filter, ""));
        };
        QCOMPARE(bench.run({}, where("sys.MessageId LIKE '%7'")).summary(), "3 done");
        const Messages copies = takeAll(*bus->witness, "in");
        QCOMPARE(propertiesOf(copies, "WeirOriginalId"), (Texts{"7", "17", "27"}));
        QCOMPARE(propertyOf(copies[0], "DeadLetterReason"), "(missing)");

        const auto discard =
            bench.run({deadletters::Action::Discard}, where("sys.MessageId <> '29'"));
        QCOMPARE(discard.summary(), "26 done");
        QCOMPARE(bodiesOf(bench.letters()), Texts{"29"});
        QCOMPARE(bench.run({.action = deadletters::Action::Restore, .restoredJob = discard.job.id})
                     .summary(),
                 "26 done");
        QCOMPARE(takeAll(*bus->witness, "in").size(), 26U);
    }
};

WEIR_REGISTER_TEST(StagesContractTest)

} // namespace weir::testing

#include "stages_test.moc"
