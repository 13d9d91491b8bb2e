#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <set>

namespace weir::testing {
namespace {

using engine::Step;

/// An engine in which something happens the first time that it reaches a step.
std::unique_ptr<engine::Engine> startWith(std::shared_ptr<const workspace::Workspace> workspace,
                                          Step step, const std::function<void()> &event)
{
    const auto observer = [=, hasStruck = std::make_shared<bool>()](Step reached) {
        if (reached == step && !std::exchange(*hasStruck, true))
            event();
        return Result<>();
    };
    return must(
        engine::Engine::start(std::move(workspace), {.detectsIdle = true, .observer = observer}));
}

} // namespace

class ConsumerFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void anOutputIsInvisibleUntilTheCommit()
    {
        const TestBus bus(consumerProject("handler = 'forward'"));
        send(*bus, "in", withBodies({"a"}));
        std::string counts;
        waitForIdle(*startWith(bus.workspace(), Step::Acknowledged, [&] {
            counts = fmt::format("{} in, {} out", peekAll(*bus, "in").size(),
                                 peekAll(*bus, "out").size());
        }));
        QCOMPARE(counts, "1 in, 0 out");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"a"});
    }

    void theLockExpiresBetweenSendAndComplete_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<int>("copies");
        QTest::newRow("rolled back, and the retry gives one output") << "" << 1;
        QTest::newRow("without transactions it repeats, under one id")
            << "transactions = false" << 2;
    }

    void theLockExpiresBetweenSendAndComplete()
    {
        QFETCH(QString, settings);
        QFETCH(int, copies);
        const Script script(echo);
        TestBus bus(consumerProject(settings.toStdString()));
        send(*bus, "in", {keyed("k", "a")});
        const auto engine =
            startWith(bus.workspace(), Step::Acknowledged, [&] { bus.expireLocks(); });
        waitForIdle(*engine);
        const std::vector<Message> outputs = peekAll(*bus, "out");
        QCOMPARE(int(outputs.size()), copies);
        QCOMPARE(idOf(outputs.front()), idOf(outputs.back()));
        QCOMPARE(script.calls().size(), 2U);
        QCOMPARE(textOf(engine->snapshot().stages[0]), "completed 1, retried 1");
    }

    void theConnectionDropsJustAfterTheDischarge_data()
    {
        QTest::addColumn<bool>("lands");
        QTest::newRow("the commit landed") << true;
        QTest::newRow("the commit was lost") << false;
    }

    void theConnectionDropsJustAfterTheDischarge()
    {
        QFETCH(bool, lands);
        TestBus bus(consumerProject("handler = 'forward'"));
        FaultProxy proxy(bus.endpoint().port);
        std::atomic<bool> hasStruck = false;
        send(*bus, "in", withBodies({"a"}));
        const auto engine = startWith(bus.workspaceVia(proxy.port()), Step::Acknowledged, [&] {
            lands ? proxy.dropReplies() : proxy.dropRequests();
            hasStruck = true;
        });
        waitUntil([&] { return hasStruck && countsOf(*bus, "out").active == (lands ? 1 : 0); });
        engine->setPaused(true); // So that it does not find out before the test has looked.
        proxy.cut();
        waitUntil([&] { return engine->snapshot().stages[0].unknownOutcomes == 1; });
        QCOMPARE(engine->snapshot().stages[0].consumer->total.completed, 0);

        bus.expireLocks();
        engine->setPaused(false);
        waitForIdle(*engine);
        QCOMPARE(engine->snapshot().stages[0].unknownOutcomes, 0);
        QCOMPARE(textOf(engine->snapshot().stages[0]), "completed 1");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"a"});
    }

    void aKillInMidRunLeavesOneOutputForEachInput()
    {
        const std::string project = consumerProject("handler = 'forward'\nconcurrency = 8", "");
        TestBus bus(project);
        const Texts run = {"run",      "--until-idle",
                           "--data",   bus.folder().path("data"),
                           "--config", bus.folder().write("weir.toml", project),
                           "--bus",    bus.endpoint().connectionString()};
        std::vector<Message> messages;
        for (const std::string &number : numbers(20'000))
            messages.push_back(keyed(number, number));
        send(*bus, "in", messages);
        for (int kill = 0; kill < 3; ++kill) {
            const std::int64_t before = countsOf(*bus, "out").active;
            Program engine(run);
            waitUntil([&] { return countsOf(*bus, "out").active > before; });
            engine.kill();
            QVERIFY(countsOf(*bus, "in").active > 0);
        }
        bus.expireLocks();
        QCOMPARE(Program(run).finish().status, 0);
        QCOMPARE(sorted(bodiesOf(peekAll(*bus, "out"))), sorted(numbers(20'000)));
    }

    void failingCompletionsRepeatOutputsOnlyWithoutTransactions()
    {
        const auto outputsWith = [](const char *settings) {
            const Scratch folder;
            const auto workspace = must(workspace::Workspace::open(
                {folder.path(),
                 folder.write("weir.toml", consumerProject(settings, "max_deliveries = 100"))}));
            workspace->sandboxFaults().update([](sandbox::Faults &faults) {
                faults = {"in", 0.3};
            });
            send(*workspace, "in", withBodies(numbers(200)));
            const auto engine = must(engine::Engine::start(workspace, {.detectsIdle = true}));
            waitForIdle(*engine);
            return sorted(bodiesOf(peekAll(*workspace, "out")));
        };
        QCOMPARE(outputsWith("handler = 'forward'"), sorted(numbers(200)));
        const Texts repeated = outputsWith("handler = 'forward'\ntransactions = false");
        QVERIFY(repeated.size() > 220);
        QCOMPARE(std::set(repeated.begin(), repeated.end()).size(), 200U);
    }
};

WEIR_REGISTER_TEST(ConsumerFaultsTest)

} // namespace weir::testing

#include "consumer_faults_test.moc"
