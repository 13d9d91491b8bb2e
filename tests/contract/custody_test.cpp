#include "core/support/storage/backup.h"
#include "tests/contract/any_bus.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

using Workspace = std::shared_ptr<const workspace::Workspace>;

/// Runs one day's feed of the key "k", and gives the stage's status.
metrics::StageStatus day(const Workspace &desk, const char *content)
{
    send(*desk, "in", {keyed("k", content)});
    return runUntilIdle(desk).stages.at(0);
}

} // namespace

/// The stage never believes that the backend has content which it lacks.
class CustodyContractTest : public EveryBusTest
{
    Q_OBJECT

    const std::string m_project = stageProject("duplicates = 'drop'");

private slots:
    void restartsAndIdleVisitorsResendNothing()
    {
        const auto bus = makeBus(m_project);
        const Scratch other;
        day(bus->subject, "A");
        runUntilIdle(bus->subject);
        runUntilIdle(deskAt(other.path(), *bus->subject));
        for (int days = 0; days < 12; ++days)
            QCOMPARE(day(bus->subject, "A").whyResending, "");
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), Texts{"A"});
        QCOMPARE(countsOf(*bus->witness, "in").deadLetters, 0);
    }

    void anotherDeskHasJudgedInBetween()
    {
        const auto bus = makeBus(m_project);
        const Scratch other;
        day(bus->subject, "A");
        day(deskAt(other.path(), *bus->subject), "B");
        const metrics::StageStatus third = day(bus->subject, "A");
        WEIR_CONTAINS(third.whyResending, bus->can().positions ? "Another engine" : other.path());
        QCOMPARE(textOf(third.dedupe.total), "changed 1");
        QCOMPARE(textOf(day(bus->subject, "A").dedupe.total), "duplicate 1");
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), (Texts{"A", "B", "A"}));
    }

    void theStateGoesBackInTime_data()
    {
        QTest::addColumn<bool>("whileRunning");
        QTest::newRow("a backup between two runs") << false;
        QTest::newRow("a backup of a running engine") << true;
    }

    void theStateGoesBackInTime()
    {
        QFETCH(bool, whileRunning);
        const auto bus = makeBus(m_project);
        const Scratch backup;
        {
            auto engine = must(engine::Engine::start(bus->subject, {.detectsIdle = true}));
            send(*bus->subject, "in", {keyed("k", "A")});
            waitUntil([&] { return engine->snapshot().total().received() == 1; });
            if (!whileRunning)
                engine.reset();
            must(storage::backUp(bus->subject->dataFolder(), backup.path("b"), {}));
            if (!whileRunning)
                engine = must(engine::Engine::start(bus->subject, {.detectsIdle = true}));
            send(*bus->subject, "in", {keyed("k", "B")});
            waitUntil([&] { return countsOf(*bus->witness, "out").active == 2; });
        }
        must(storage::restore(backup.path("b"), bus->subject->dataFolder(), {}));
        QVERIFY(!day(bus->subject, "A").whyResending.empty());
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), (Texts{"A", "B", "A"}));
    }

    void aDeskWithoutStateOrProjectDiscardsAChange()
    {
        const auto bus = makeBus(m_project);
        day(bus->subject, "B");
        rejectAll(*bus->witness, "out");
        waitUntil([&] { return countsOf(*bus->witness, "out").deadLetters == 1; });
        const Scratch other;
        const workspace::Workspace stranger(other.path(), {}, must(bus->witness->endpoint()));
        Workbench bench(stranger, "out");
        WEIR_CONTAINS(textOf(bench.preview({deadletters::Action::Discard})),
                      "The stage that reads in is told of 1 message");
        QCOMPARE(bench.run({deadletters::Action::Discard}).summary(), "1 done");
        QCOMPARE(textOf(day(bus->subject, "B").dedupe.total), "changed 1");
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), Texts{"B"});
        QCOMPARE(countsOf(*bus->witness, "in").deadLetters, 0);
    }

    void oldContentIsSentAfterNew_data()
    {
        QTest::addColumn<bool>("isRestored");
        QTest::newRow("replayed although superseded") << false;
        QTest::newRow("discarded and restored") << true;
    }

    void oldContentIsSentAfterNew()
    {
        using deadletters::Action;
        QFETCH(bool, isRestored);
        const auto bus = makeBus(m_project);
        day(bus->subject, "OLD");
        rejectAll(*bus->witness, "out");
        waitUntil([&] { return countsOf(*bus->witness, "out").deadLetters == 1; });
        Workbench bench(*bus->witness, "out");
        const std::int64_t discard = isRestored ? bench.run({Action::Discard}).job.id : 0;
        day(bus->subject, "NEW");
        QCOMPARE(bench
                     .run({.action = isRestored ? Action::Restore : Action::Replay,
                           .includesSuperseded = true,
                           .restoredJob = discard})
                     .summary(),
                 "1 done");
        day(bus->subject, "NEW");
        QCOMPARE(bodiesOf(takeAll(*bus->witness, "out")), (Texts{"NEW", "OLD", "NEW"}));
    }

    void aMessageIdThatIsUsedAgainGivesNewIds_data()
    {
        QTest::addColumn<bool>("isConsumer");
        QTest::newRow("dedupe") << false;
        QTest::newRow("consumer") << true;
    }

    void aMessageIdThatIsUsedAgainGivesNewIds()
    {
        QFETCH(bool, isConsumer);
        Guarded<std::set<std::string>> idempotencyKeys;
        const Script script([&](const Message &message, handlers::HandlerContext &context) {
            idempotencyKeys.update([&](auto &keys) { keys.insert(context.idempotencyKey()); });
            return echo(message, context);
        });
        const auto bus = makeBus(isConsumer ? consumerProject() : m_project);
        for (const Texts &bodies : {Texts{"A", "B", "A"}, Texts{"B"}, Texts{"A"}}) {
            for (const std::string &body : bodies) {
                Message message = keyed("k", body);
                message.setField(Message::Field::MessageId, Value::text("k"));
                send(*bus->subject, "in", {message});
            }
            runUntilIdle(bus->subject);
        }
        std::set<std::string> ids;
        for (const Message &output : takeAll(*bus->witness, "out"))
            ids.insert(idOf(output));
        QCOMPARE(ids.size(), 5U);
        QCOMPARE(idempotencyKeys.copy().size(), isConsumer ? 5U : 0U);
    }
};

WEIR_REGISTER_TEST(CustodyContractTest)

} // namespace weir::testing

#include "custody_test.moc"
