// Each fault at each step of a batch: for dedupe, a consumer and a replay, on every bus, with
// default settings. WEIR_SEED varies the messages and the faults that follow closely.

#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/project/workspace/looking.h"
#include "core/support/threads/worker.h"
#include "tests/faults/fault_rig.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>
#include <set>

namespace weir::testing {
namespace {

using bus::Step;

const std::vector batcherSteps{Step::Sent, Step::Acknowledged, Step::CommitSent, Step::Committed};
const std::vector dedupeSteps{Step::Received,   Step::Stored,    Step::Sent,     Step::Acknowledged,
                              Step::CommitSent, Step::Committed, Step::Confirmed};

/// An engine on the rig's line, which is started again after a crash.
class StageUnderFire
{
public:
    explicit StageUnderFire(EveryBusTest::Bus &bus) : rig(bus), m_bus(bus) { start(); }

    ~StageUnderFire()
    {
        if (const std::optional<Error> problem = statusOf(*m_engine).problem;
            problem && std::uncaught_exceptions() > 0)
            qWarning("The stage says: %s", problem->message.c_str());
    }

    void sendQuietly(const Messages &messages)
    {
        sent.insert(sent.end(), messages.begin(), messages.end());
        send(*m_bus.witness, "in", messages);
    }

    void sendInto(Fault fault, Step step, const Messages &messages, int spared = 0)
    {
        rig.arm(fault, step, spared);
        sendQuietly(messages);
        rig.awaitStrike(fault);
        if (fault == Fault::Crash) {
            waitUntil([this] { return m_engine->finished(); });
            start();
        }
    }

    /// All so far, once the stage has worked off its input.
    const Messages &outputs()
    {
        // Only a message that follows the others shows when a bus without a peek has none left.
        const std::string last = "last " + std::to_string(sent.size());
        sendQuietly({keyed("last", last)});
        rig.waitForRecovery([&] {
            if (!m_bus.sandbox)
                std::ranges::move(takeAll(*m_bus.witness, "out"), std::back_inserter(m_outputs));
            else if (std::ranges::all_of(peekAll(*m_bus.witness, "in"), [](const Message &left) {
                         return dedupe::Baton::in(left).has_value();
                     }))
                m_outputs = peekAll(*m_bus.witness, "out");
            return std::ranges::count(bodiesOf(m_outputs), last) > 0
                   && (m_bus.sandbox || m_engine->isIdle());
        });
        if (!m_bus.sandbox)
            std::ranges::move(takeAll(*m_bus.witness, "out"), std::back_inserter(m_outputs));
        return m_outputs;
    }

    FaultRig rig;
    Messages sent;

private:
    void start()
    {
        m_engine = must(engine::Engine::start(
            rig.workspace(), {.detectsIdle = !m_bus.sandbox, .observer = rig.observer()}));
    }

    EveryBusTest::Bus &m_bus;
    Messages m_outputs;
    std::unique_ptr<engine::Engine> m_engine; ///< Last, so that it stops first.
};

} // namespace

class EveryStepTest : public EveryBusTest
{
    Q_OBJECT

    QRandomGenerator m_random{quint32(qEnvironmentVariableIntValue("WEIR_SEED"))};

    template<typename T>
    T anyOf(const std::vector<T> &choices)
    {
        return choices[m_random.bounded(int(choices.size()))];
    }

    /// A plain broker takes half a second to show that it has no more, so there each step meets one
    /// fault, in turn.
    std::vector<std::pair<Fault, Step>> rounds(const Bus &bus, const FaultRig &rig,
                                               const std::vector<Step> &steps)
    {
        std::vector<std::pair<Fault, Step>> all;
        const std::vector<Fault> faults = rig.faults();
        std::size_t turn = m_random.bounded(4);
        for (const Step step : steps) {
            ++turn;
            for (const Fault fault : faults) {
                if (bus.can().counts || fault == faults[turn % faults.size()])
                    all.emplace_back(fault, step);
            }
        }
        return all;
    }

    /// Newer messages overtake those that are still locked, and may meet a fault too.
    void underFire(const std::string &project, const std::vector<Step> &steps,
                   const std::function<std::string()> &nextBody,
                   const std::function<std::string(const Bus &, const Messages &sent,
                                                   const Messages &outputs)> &findBreach)
    {
        const auto bus = makeBus(project);
        StageUnderFire stage(*bus);
        const auto someMessages = [&] {
            Messages messages;
            for (int count = m_random.bounded(1, 6); count > 0; --count)
                messages.push_back(keyed(std::to_string(m_random.bounded(3)), nextBody()));
            return messages;
        };
        for (const auto &[fault, step] : rounds(*bus, stage.rig, steps)) {
            stage.sendInto(fault, step, someMessages());
            // A consumer's keys wait for what is still locked, so it would not reach the step.
            if (steps == dedupeSteps && m_random.bounded(2) == 0)
                stage.sendInto(anyOf(stage.rig.faults()), anyOf(steps), someMessages());
            const Messages &outputs = stage.outputs();
            QCOMPARE(findBreach(*bus, stage.sent, outputs), "");
        }
        QCOMPARE(countsOf(*bus->witness, "in").deadLetters, 0);
    }

private slots:
    void dedupeLosesNoChange_data()
    {
        QTest::addColumn<bool>("drops");
        QTest::newRow("tagging") << false;
        QTest::newRow("dropping") << true;
    }

    // Few keys and few contents, so that A, B, A happens all the time.
    void dedupeLosesNoChange()
    {
        QFETCH(bool, drops);
        underFire(
            stageProject(drops ? "duplicates = 'drop'" : ""), dedupeSteps,
            [this] {
                return anyOf<std::string>({"A", "B"});
            },
            [drops](const Bus &bus, const Messages &sent, const Messages &outputs) {
                return findLostChange(sent, outputs)
                       + findWrongOutputs(sent, outputs,
                                          {drops ? 0 : 1, bus.hasTransactions ? 1 : INT_MAX});
            });
    }

    // The first batch is the snapshot's only row, and the second has its deletion.
    void dedupeLosesNoDeletion()
    {
        const auto bus = makeBus(stageProject("deletions = true\ndeletion_limit = 100"));
        StageUnderFire stage(*bus);
        const std::vector<Fault> faults = stage.rig.faults();
        std::size_t turn = m_random.bounded(5);
        for (const Step step : dedupeSteps) {
            for (const int spared : {0, 1}) {
                const std::string round = std::to_string(++turn);
                stage.sendQuietly({keyed("gone", round)});
                stage.outputs();
                stage.sendInto(faults[turn % faults.size()], step,
                               snapshotOf(round, {"kept=" + round}), spared);
                Messages outputs;
                waitUntil([&] {
                    outputs = stage.outputs();
                    return !backendAfter(outputs).front().starts_with("gone");
                });
                QCOMPARE(backendAfter(outputs).front(), "kept=" + round);
                const auto deletions = std::ranges::count_if(outputs, [&](const Message &output) {
                    return dedupe::isDeletion(output) && output.body().bytes == round;
                });
                QVERIFY(deletions == 1 || (deletions > 1 && !bus->hasTransactions));
            }
        }
        QCOMPARE(countsOf(*bus->witness, "in").deadLetters, 0);
    }

    void aCrashAfterTheVerdictForwardsOnRedelivery()
    {
        const auto bus = makeBus(stageProject());
        StageUnderFire stage(*bus);
        stage.sendInto(Fault::Crash, Step::Stored, {keyed("k", "A")});
        QCOMPARE(propertiesOf(stage.outputs(), "IsDuplicate"), (Texts{"FALSE", "FALSE"}));
    }

    void aCrashAfterForwardingCannotHideTheWayBack()
    {
        const auto bus = makeBus(stageProject());
        StageUnderFire stage(*bus);
        stage.sendQuietly({keyed("k", "A")});
        stage.outputs();
        stage.sendInto(Fault::Crash, Step::Committed, {keyed("k", "B")});
        stage.sendQuietly({keyed("k", "A")});
        const Messages &outputs = stage.outputs();
        QCOMPARE(propertiesOf(outputs, "IsDuplicate"), Texts(outputs.size(), "FALSE"));
        QCOMPARE(findLostChange(stage.sent, outputs), "");
    }

    void aConsumerHandlesEachMessage()
    {
        int number = 0;
        underFire(
            consumerProject("handler = 'forward'", ""), batcherSteps,
            [&number] { return std::to_string(number++); },
            [](const Bus &bus, const Messages &sent, const Messages &outputs) {
                return findWrongOutputs(sent, outputs, {1, bus.hasTransactions ? 1 : INT_MAX})
                       + (bus.can().locks ? findSkippedOrReordered(sent, bodiesOf(outputs)) : "");
            });
    }

    void aReplayMovesEachLetter()
    {
        const auto bus = makeBus("[queues.in]\n[queues.out]");
        if (!bus->can().counts) {
            WEIR_CONTAINS(
                problemOf(workspace::peek(*bus->subject, "in/$DeadLetterQueue", 1, {}, {})),
                "no safe way");
            return;
        }
        FaultRig rig(*bus);
        Workbench bench(*rig.workspace(), "in");
        bench.control.observer = rig.observer();
        int number = 0;
        for (const auto &[fault, step] : rounds(*bus, rig, batcherSteps)) {
            const Texts bodies{std::to_string(++number), std::to_string(++number),
                               std::to_string(++number)};
            bury(*bus->witness, "in", identified(bodies));
            const deadletters::Preview preview = bench.preview();
            rig.arm(fault, step);
            Workbench::Outcome outcome;
            const Worker job("job", [&, crashes = fault == Fault::Crash](const std::stop_token &) {
                outcome = bench.carryOut(preview);
                if (crashes)
                    outcome = bench.resume(outcome.job.id);
            });
            rig.awaitStrike(fault);
            rig.waitForRecovery([&job] { return job.finished(); });
            QCOMPARE(outcome.summary() + outcome.problem, "3 done");
            Texts copies;
            std::set<std::string> ids;
            for (const Message &copy : takeAll(*bus->witness, "in")) {
                if (ids.insert(idOf(copy)).second
                    || bus->hasTransactions) // A repeat has the same id.
                    copies.push_back(copy.body().bytes);
            }
            QCOMPARE(sorted(copies), sorted(bodies));
            QCOMPARE(bench.letters().size(), 0U);
        }
    }
};

WEIR_REGISTER_TEST(EveryStepTest)

} // namespace weir::testing

#include "every_step_test.moc"
