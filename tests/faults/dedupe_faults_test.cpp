#include "core/support/threads/guarded.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/promises.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

using engine::Step;

enum class Fault {
    Crash,
    LostLock,
    LostRequests, ///< What the stage sends from this step on never lands, and the line breaks.
    LostReplies,  ///< It lands, but the stage never hears of it.
};

constexpr std::array steps = {Step::Received,   Step::Stored,    Step::Sent,     Step::Acknowledged,
                              Step::CommitSent, Step::Committed, Step::Confirmed};
constexpr std::array faults = {Fault::Crash, Fault::LostLock, Fault::LostRequests,
                               Fault::LostReplies};

/// A real engine and sandbox with a proxy between them, and a fault that can be armed.
class Rig
{
public:
    Rig(const std::string &settings, TestBus::Transactions transactions)
        : bus(stageProject(settings), transactions)
    {
        startEngine();
    }

    /// Sends the messages, and returns once the fault has struck their batch.
    void sendInto(Fault fault, Step step, const Messages &messages)
    {
        m_armed.update([&](auto &armed) { armed = {fault, step}; });
        sendQuietly(messages);
        waitUntil([this] { return !m_armed.copy(); });
        if (fault == Fault::Crash) {
            waitUntil([this] { return engine->finished(); });
            startEngine();
        } else if (fault != Fault::LostLock) {
            // The next step may be out of reach without the answers, and then the cut comes from
            // here.
            const QDeadlineTimer nextStep(40);
            waitUntil([&] { return !m_cutsAtNextStep || nextStep.hasExpired(); });
            if (m_cutsAtNextStep.exchange(false))
                m_proxy.cut();
        }
    }

    void sendQuietly(const Messages &messages)
    {
        sent.insert(sent.end(), messages.begin(), messages.end());
        send(*bus, "in", messages);
    }

    Messages outputsOnceIdle()
    {
        QDeadlineTimer stalled(0);
        waitUntil([&] {
            if (stalled.hasExpired()) {
                bus.expireLocks();
                stalled.setRemainingTime(500);
            }
            return peekAll(*bus, "in").empty();
        });
        waitForIdle(*engine);
        return peekAll(*bus, "out");
    }

    TestBus bus;
    Messages sent;

private:
    void startEngine()
    {
        engine = must(engine::Engine::start(
            bus.workspaceVia(m_proxy.port()),
            {.watchesForIdle = true, .observer = [this](Step step) { return strike(step); }}));
    }

    Result<> strike(Step step)
    {
        if (m_cutsAtNextStep.exchange(false))
            m_proxy.cut();
        return m_armed.update([&](auto &armed) -> Result<> {
            if (!armed || armed->second != step)
                return {};
            const Fault fault = std::exchange(armed, std::nullopt)->first;
            if (fault == Fault::LostLock) {
                bus.expireLocks();
            } else if (fault == Fault::Crash) {
                // With the line cut, the stage's way out can reach neither the bus nor its state.
                m_proxy.cut();
                return fail(ErrorKind::Storage, "crash");
            } else {
                fault == Fault::LostRequests ? m_proxy.dropRequests() : m_proxy.dropReplies();
                m_cutsAtNextStep = true;
            }
            return {};
        });
    }

    FaultProxy m_proxy{bus.endpoint().port};
    Guarded<std::optional<std::pair<Fault, Step>>> m_armed;
    std::atomic<bool> m_cutsAtNextStep = false;

public:
    std::unique_ptr<engine::Engine> engine; ///< Last, so that it stops first.
};

// Few keys and few contents, so that A, B, A and overtaking happen all the time.
Messages randomMessages(QRandomGenerator &random)
{
    Messages messages;
    for (int count = random.bounded(1, 6); count > 0; --count)
        messages.push_back(
            keyed(std::to_string(random.bounded(3)), random.bounded(2) == 0 ? "A" : "B"));
    return messages;
}

} // namespace

class DedupeFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void noFaultAtAnyStepBreaksThePromises_data()
    {
        QTest::addColumn<TestBus::Transactions>("transactions");
        QTest::addColumn<QString>("duplicates");
        QTest::addColumn<int>("seed");
        // WEIR_SEED tries others.
        int seed = qEnvironmentVariableIntValue("WEIR_SEED");
        for (const auto transactions :
             {TestBus::Transactions::Offered, TestBus::Transactions::Refused}) {
            for (const char *duplicates : {"tag", "drop"}) {
                QTest::addRow("%s transactions, %s, seed %d",
                              transactions == TestBus::Transactions::Offered ? "with" : "without",
                              duplicates, seed)
                    << transactions << duplicates << seed;
                ++seed;
            }
        }
    }

    void noFaultAtAnyStepBreaksThePromises()
    {
        QFETCH(TestBus::Transactions, transactions);
        QFETCH(QString, duplicates);
        QFETCH(int, seed);
        QRandomGenerator random(seed);
        const OutputCount allowed{duplicates == "tag" ? 1 : 0,
                                  transactions == TestBus::Transactions::Offered ? 1 : INT_MAX};
        Rig rig(fmt::format("duplicates = '{}'", duplicates.toStdString()), transactions);
        for (const Step step : steps) {
            for (const Fault fault : faults) {
                rig.sendInto(fault, step, randomMessages(random));
                // Newer messages overtake those that are still locked, and may meet a fault too.
                if (random.bounded(2) == 0)
                    rig.sendInto(faults[random.bounded(4)], steps[random.bounded(7)],
                                 randomMessages(random));
                if (random.bounded(2) == 0)
                    rig.sendQuietly(randomMessages(random));

                const Messages outputs = rig.outputsOnceIdle();
                QCOMPARE(findLostChange(rig.sent, outputs), "");
                QCOMPARE(findWrongOutputs(rig.sent, outputs, allowed), "");
            }
        }
    }

    void aCrashAfterTheVerdictForwardsOnRedelivery()
    {
        Rig rig("", TestBus::Transactions::Offered);
        rig.sendInto(Fault::Crash, Step::Stored, {keyed("k", "A")});
        QCOMPARE(propertiesOf(rig.outputsOnceIdle(), "IsDuplicate"), Texts{"FALSE"});
    }

    void aCrashAfterForwardingCannotHideTheWayBack()
    {
        Rig rig("", TestBus::Transactions::Offered);
        rig.sendQuietly({keyed("k", "A")});
        rig.outputsOnceIdle();
        rig.sendInto(Fault::Crash, Step::Committed, {keyed("k", "B")});
        rig.sendQuietly({keyed("k", "A")});
        QCOMPARE(propertiesOf(rig.outputsOnceIdle(), "IsDuplicate"),
                 (Texts{"FALSE", "FALSE", "FALSE"}));
    }

    void anUnansweredCommitIsUnknownUntilReconciled_data()
    {
        QTest::addColumn<bool>("lands");
        QTest::newRow("the commit landed") << true;
        QTest::newRow("the commit was lost") << false;
    }

    void anUnansweredCommitIsUnknownUntilReconciled()
    {
        QFETCH(bool, lands);
        TestBus bus(stageProject());
        FaultProxy proxy(bus.endpoint().port);
        std::unique_ptr<engine::Engine> engine;
        bool hasStruck = false;
        const auto strike = [&](Step step) {
            if (step == Step::Acknowledged && !hasStruck)
                lands ? proxy.dropReplies() : proxy.dropRequests();
            if (step == Step::CommitSent && !std::exchange(hasStruck, true)) {
                engine->setPaused(
                    true); // Keeps it from connecting again until the test has looked.
                proxy.cut();
            }
            return Result<>();
        };
        engine = must(engine::Engine::start(bus.workspaceVia(proxy.port()),
                                            {.watchesForIdle = true, .observer = strike}));
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] { return engine->snapshot().stages[0].unknownOutcomes == 1; });
        QCOMPARE(engine->snapshot().total().received(), 0);

        bus.expireLocks();
        engine->setPaused(false);
        waitUntil([&] { return engine->snapshot().total().received() > 0; });
        waitForIdle(*engine);
        QCOMPARE(textOf(engine->snapshot().total()), lands ? "new 1" : "changed 1");
        QCOMPARE(engine->snapshot().stages[0].unknownOutcomes, 0);
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"A"});
        engine.reset();
    }
};

WEIR_REGISTER_TEST(DedupeFaultsTest)

} // namespace weir::testing

#include "dedupe_faults_test.moc"
