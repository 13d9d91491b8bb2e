#include "core/bus/queue_queries.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/route.h"
#include "core/support/storage/folder.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/promises.h"
#include "tests/support/rabbit.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/system.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

/// A dedupe stage on RabbitMQ, fed so that most keys change back and forth.
struct Warren : RabbitBus
{
    Messages sent;
    QRandomGenerator random{11};

    Warren(const Rabbit &rabbit, const char *settings) : RabbitBus(rabbit, stageProject(settings))
    {}

    void feed(int count, int keys)
    {
        Messages messages;
        for (int i = 0; i < count; ++i)
            messages.push_back(keyed(std::to_string(random.bounded(keys)),
                                     std::string(100, char('A' + random.bounded(3)))));
        send(**this, "in", messages);
        sent.insert(sent.end(), messages.begin(), messages.end());
    }

    void waitForProgress() const
    {
        const std::int64_t before = countsOf(**this, "out").active;
        waitUntil([&] { return countsOf(**this, "out").active > before; });
    }

    std::string findBreach(const std::string &url = {}) const
    {
        runUntilIdle(url.empty() ? workspace() : workspaceAt(url));
        const Messages outputs = takeAll(**this, "out");
        const bool drops = workspace()->project().dedupeStages[0].duplicates
                           == project::DedupeSettings::Duplicates::Drop;
        return findLostChange(sent, outputs)
               + findWrongOutputs(sent, outputs, {drops ? 0 : 1, 100});
    }
};

/// The way to the broker for a program that is to be killed. Wine keeps a socket open for good if
/// its owner dies in the middle of a call on it, so there a proxy hangs up, as Windows would.
class KillableLine
{
public:
    explicit KillableLine(const Rabbit &rabbit)
        : m_proxy(rabbit.port()), m_url(rabbit.url(isWindows() ? m_proxy.port() : 0))
    {}

    const std::string &url() const { return m_url; }

    void kill(Program &program)
    {
        program.kill();
        m_proxy.cut();
    }

private:
    FaultProxy m_proxy;
    std::string m_url;
};

/// As if somebody else had made the queues.
std::shared_ptr<const workspace::Workspace> withProject(const RabbitBus &bus,
                                                        const std::string &project)
{
    return std::make_shared<workspace::Workspace>((*bus).dataFolder(),
                                                  must(project::Project::parse(project, "test")),
                                                  must((*bus).endpoint()));
}

} // namespace

class RabbitFaultsTest : public QObject
{
    Q_OBJECT

    std::optional<Rabbit> m_rabbit;

    /// Takes so many, and dies. Gives their bodies.
    static Texts takeAndDie(const RabbitBus &bus, std::size_t count, bool recoversOrder = false)
    {
        const auto route =
            must(bus::Route::open(must((*bus).connect({})), {.from = "in", .needsSoleUse = true}));
        if (recoversOrder)
            must(route->receiver().recoverOrder());
        route->receiver().prefetch(count);
        must(route->connection().waitUntil([&] { return route->receiver().available() >= count; }));
        Texts bodies;
        for (const bus::Received &received : route->receiver().take(count))
            bodies.push_back(received.message.body().bytes);
        return bodies;
    }

private slots:
    void initTestCase()
    {
        WEIR_NEEDS_RABBIT();
        m_rabbit.emplace();
    }

    void cleanupTestCase() { m_rabbit.reset(); }

    void twoFailuresRotateAQueueAndTheOrderIsRecovered()
    {
        const RabbitBus bus(*m_rabbit, stageProject());
        send(*bus, "in", withBodies(numbers(20)));
        takeAndDie(bus, 6);
        QCOMPARE(takeAndDie(bus, 2), (Texts{"0", "1"}));
        QCOMPARE(takeAndDie(bus, 8), (Texts{"2", "3", "4", "5", "0", "1", "6", "7"}));
        QRandomGenerator random(3);
        for (int round = 0; round < 6; ++round) {
            for (int failures = random.bounded(1, 4); failures > 0; --failures)
                takeAndDie(bus, random.bounded(1, 19));
            QCOMPARE(takeAndDie(bus, 20, true), numbers(20));
        }
    }

    // On a queue that RabbitMQ does not itself limit to one active consumer.
    void twoThatAttachAtOnceAreBothTold()
    {
        const RabbitBus bus(*m_rabbit, stageProject());
        const auto first = must(bus::Route::open(must((*bus).connect({})), {.from = "out"}));
        must(bus::checkSoleUse(first->receiver()));
        const auto second = must(bus::Route::open(must((*bus).connect({})), {.from = "out"}));
        for (bus::Route *route : {second.get(), first.get()})
            WEIR_CONTAINS(problemOf(bus::checkSoleUse(route->receiver())), "Somebody else");
    }

    void aRotatedQueueLosesNoChange()
    {
        Warren bus(*m_rabbit, "");
        bus.sent = {keyed("k", "old"), keyed("k", "new")};
        send(*bus, "in", bus.sent);
        takeAndDie(bus, 2);
        takeAndDie(bus, 1);
        QCOMPARE(bus.findBreach(), "");
    }

    void theEngineIsKilledInMidFeed_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::newRow("tagging") << "";
        QTest::newRow("dropping") << "duplicates = 'drop'";
    }

    void theEngineIsKilledInMidFeed()
    {
        QFETCH(QString, settings);
        Warren bus(*m_rabbit, qPrintable(settings));
        KillableLine line(*m_rabbit);
        int midFeed = 0;
        for (int kill = 0; kill < 5; ++kill) {
            bus.feed(2500, 1500);
            Program engine(bus.with({"run"}, line.url()));
            bus.waitForProgress();
            line.kill(engine);
            midFeed += countsOf(*bus, "in").active > 0 ? 1 : 0;
        }
        QVERIFY(midFeed > 0);
        QCOMPARE(bus.findBreach(line.url()), "");
    }

    void aSecondEngineIsKeptOut()
    {
        const Warren bus(*m_rabbit, "");
        const auto first = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        waitForIdle(*first);
        Texts elsewhere = bus.with({"run", "--until-idle"});
        elsewhere.insert(elsewhere.end(), {"--data", bus.folder().path("other")});
        WEIR_CONTAINS(Program(elsewhere).finish().err,
                      "must be the only one. The stage was last started by "
                          + storage::operatorName() + ", in " + (*bus).dataFolder());
    }

    void aUserWithTheLeastRightsKeepsRunning_data()
    {
        QTest::addColumn<QString>("user");
        QTest::addColumn<QString>("secondDay");
        QTest::newRow("it may send to its input") << "queues"
                                                  << "duplicate 1";
        QTest::newRow("it may not") << "topics"
                                    << "changed 1";
    }

    void aUserWithTheLeastRightsKeepsRunning()
    {
        QFETCH(QString, user);
        QFETCH(QString, secondDay);
        const RabbitBus bus(
            *m_rabbit,
            "[topics.t.subscriptions.s]\nforward_to = 'out'\n"
                + QString::fromStdString(stageProject("duplicates = 'drop'"))
                      .replace("to = 'out'", user == "topics" ? "to = 't'" : "to = 'out'")
                      .toStdString());
        const auto limited = bus.workspaceAt(
            QString::fromStdString(m_rabbit->url()).replace("guest:", user + ':').toStdString());
        const auto day = [&bus](const auto &desk, const char *content) {
            send(*bus, "in", {keyed("k", content)});
            return textOf(runUntilIdle(desk).total());
        };
        QCOMPARE(day(limited, "A"), "new 1");
        QCOMPARE(day(limited, "A"), secondDay.toStdString());
        QCOMPARE(day(deskAt(bus.folder().path("other"), *bus), "B"), "new 1");
        QCOMPARE(day(limited, "A"), "changed 1");
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
    }

    void aFullDestinationUsesUpNoMessage_data()
    {
        QTest::addColumn<QString>("project");
        QTest::newRow("dedupe") << QString::fromStdString(stageProject());
        QTest::newRow("consumer") << QString::fromStdString(consumerProject("handler = 'forward'"));
    }

    void aFullDestinationUsesUpNoMessage()
    {
        QFETCH(QString, project);
        const RabbitBus bus(*m_rabbit, "[queues.in]\nmax_deliveries = 1\n[queues.out]");
        const auto connection = must((*bus).connect({}));
        rabbitmq::RabbitNode &node = *must(rabbitmq::RabbitNode::of(*connection));
        must(node.remove("/queues/out"));
        must(node.putQueue("/queues/out", {{"x-max-length", Value::int64(30)},
                                           {"x-overflow", Value::text("reject-publish")}}));
        const Messages sent = onKeys(70, 7);
        send(*bus, "in", sent);
        const auto engine =
            must(engine::Engine::start(withProject(bus, project.toStdString()), {}));
        waitUntil([&] {
            const metrics::StageStatus status = engine->snapshot().stages[0];
            return status.state == metrics::StageStatus::State::Waiting || status.hasPausedItself();
        });
        Messages outputs;
        waitUntil([&] {
            const bool isDone = engine->snapshot().settled() == 70;
            std::ranges::move(takeAll(*bus, "out"), std::back_inserter(outputs));
            return isDone;
        });
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
        std::map<std::string, std::string> last;
        std::set<std::string> bodies;
        for (const Message &output : outputs)
            bodies.insert(last[propertyOf(output, "PrimaryKey")] = output.body().bytes);
        QCOMPARE(bodies.size(), 70U);
        for (const auto &[key, body] : last)
            QCOMPARE(std::stoi(body), 63 + std::stoi(key));
    }

    void restartsUseUpNoMessage_data()
    {
        QTest::addColumn<bool>("hasSpareDeliveries");
        QTest::addColumn<bool>("isBackendDown");
        QTest::newRow("a queue that Weir made") << true << false;
        QTest::newRow("the same, in an outage") << true << true;
        QTest::newRow("a queue that allows three deliveries") << false << false;
    }

    void restartsUseUpNoMessage()
    {
        QFETCH(bool, hasSpareDeliveries);
        QFETCH(bool, isBackendDown);
        std::atomic<bool> isDown = isBackendDown;
        const Script script([&](const Message &message, handlers::HandlerContext &context) {
            QThread::msleep(3);
            return isDown ? handlers::transientFailure("Down", {}) : echo(message, context);
        });
        const std::string project = consumerProject("concurrency = 2\nbackoff_seconds = 30");
        const RabbitBus bus(*m_rabbit,
                            hasSpareDeliveries ? project : project.substr(0, project.find("[[")));
        const auto desk = withProject(bus, project);
        const Messages sent = onKeys(1200, 1);
        send(*bus, "in", sent);
        for (int restart = 0; restart < 10; ++restart) {
            const std::size_t before = script.calls().size();
            const auto engine = must(engine::Engine::start(desk, {}));
            waitUntil([&] { return script.calls().size() > before + (isDown ? 0 : 5); });
        }
        isDown = false;
        runUntilIdle(desk);
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
        QCOMPARE(bodiesOf(takeAll(*bus, "out")), numbers(1200));
    }

    void aStoppedDedupeStageFinishesWhatItFetched()
    {
        const RabbitBus bus(*m_rabbit, "[queues.in]\nmax_deliveries = 1\n[queues.out]");
        const auto desk = withProject(bus, stageProject());
        send(*bus, "in", onKeys(12'000, 5000));
        for (int restart = 0; restart < 3; ++restart) {
            const auto engine = must(engine::Engine::start(desk, {}));
            waitUntil([&] { return engine->snapshot().total().received() > 0; });
        }
        runUntilIdle(desk);
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
        QCOMPARE(countsOf(*bus, "out").active, 12'000);
    }

    // RabbitMQ ends the link that brings it a message in another user's name, with its neighbours
    // unanswered. The culprit comes last, as one more transfer would end the whole session.
    void aRefusalThatEndsItsLinkFailsNoNeighbour()
    {
        const RabbitBus bus(*m_rabbit, "[queues.in]");
        Messages letters = identified(numbers(9));
        letters.back().setField(Message::Field::UserId, Value::binary("guest"));
        bury(*bus, "in", letters);
        FaultProxy proxy(m_rabbit->port());
        proxy.rewriteRequests(QByteArray::fromStdString(Value::binary("guest").encoded()),
                              QByteArray::fromStdString(Value::binary("ghost").encoded()));
        const auto other = bus.workspaceAt(m_rabbit->url(proxy.port()));
        QCOMPARE(Workbench(*other, "in").run().summary(), "8 done, 1 failed");
        const Texts copies = bodiesOf(takeAll(*bus, "in"));
        QVERIFY(std::set(copies.begin(), copies.end())
                == (std::set<std::string>{"0", "1", "2", "3", "4", "5", "6", "7"}));
        QCOMPARE(bodiesOf(peekAll(*bus, "in/$DeadLetterQueue")), Texts{"8"});
    }

    void aKilledReplayResumesWithoutLoss()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]");
        bury(*bus, "q", identified(numbers(1000)));
        KillableLine line(*m_rabbit);
        Program job(bus.with({"dlq", "replay", "q", "--yes", "--rate", "1000"}, line.url()));
        waitUntil([&] { return countsOf(*bus, "q").active >= 400; });
        line.kill(job);
        QCOMPARE(at(Program(bus.with({"dlq", "resume", "1", "--json"}, line.url())).finish().json(),
                    "done"),
                 "1000");
        std::map<std::string, std::string> bodyById;
        for (const Message &copy : takeAll(*bus, "q"))
            bodyById[idOf(copy)] = copy.body().bytes;
        QCOMPARE(bodyById.size(), 1000U);
        QCOMPARE(countsOf(*bus, "q").deadLetters, 0);
    }

    void theBrokerIsKilledInMidFeed()
    {
        Warren bus(*m_rabbit, "");
        m_rabbit->restart(); // RabbitMQ loses a quorum queue that was declared just before a kill.
        bus.feed(8000, 1500);
        Program engine(bus.with({"run", "--until-idle"}));
        bus.waitForProgress();
        m_rabbit->crashAndRestart();
        QCOMPARE(engine.finish().status, 0);
        QCOMPARE(bus.findBreach(), "");
    }
};

WEIR_REGISTER_TEST(RabbitFaultsTest)

} // namespace weir::testing

#include "rabbit_faults_test.moc"
