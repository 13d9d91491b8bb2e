#include "tests/support/fault_proxy.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace weir::testing {

using engine::Step;

class DedupeFaultsTest : public QObject
{
    Q_OBJECT

private slots:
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
                                            {.detectsIdle = true, .observer = strike}));
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] { return engine->snapshot().stages[0].unknownOutcomes == 1; });
        QCOMPARE(engine->snapshot().total().received(), 0);

        bus.expireLocks();
        engine->setPaused(false);
        waitUntil([&] { return engine->snapshot().total().received() > 0; });
        waitForIdle(*engine);
        QCOMPARE(textOf(engine->snapshot().total()), "new 1");
        QCOMPARE(propertiesOf(peekAll(*bus, "out"), "WeirChange"), Texts{"new"});
        QCOMPARE(engine->snapshot().stages[0].unknownOutcomes, 0);
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"A"});
        engine.reset();
    }
};

WEIR_REGISTER_TEST(DedupeFaultsTest)

} // namespace weir::testing

#include "dedupe_faults_test.moc"
