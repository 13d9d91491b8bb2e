#include "core/bus/dialect/conditions.h"
#include "core/bus/receiving_link.h"
#include "core/bus/route.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using sandbox::Faults;

} // namespace

class OddAnswersTest : public QObject
{
    Q_OBJECT

private slots:
    void silenceIsNoRefusal_data()
    {
        QTest::addColumn<bool>("weNoticeFirst");
        QTest::newRow("we hear nothing") << true;
        QTest::newRow("the bus hears nothing") << false;
    }

    void silenceIsNoRefusal()
    {
        QFETCH(bool, weNoticeFirst);
        const TestBus bus("[queues.q]");
        bus.setFaults({.idleTimeout = weNoticeFirst ? 60s : 2s});
        FaultProxy proxy(bus.endpoint().port);
        bus::Endpoint far = bus.endpoint();
        far.port = proxy.port();
        const auto route = must(bus::Route::open(
            must(bus::Connection::open(far, {.idleTimeout = weNoticeFirst ? 2s : 60s})),
            {"q", "q"}));
        weNoticeFirst ? proxy.dropReplies() : proxy.dropRequests();
        const Result<std::string> answer = route->connection().await(route->declare());
        QVERIFY(failsWith(answer, ErrorKind::Transient));
        QVERIFY(!dialect::awaitsOperator(answer.error()));
        WEIR_CONTAINS(problemOf(answer), "went silent");
    }

    void aRunUntilIdleOutlastsASilence()
    {
        std::optional<FaultProxy> proxy;
        std::atomic<bool> isFirst = true;
        const Script script([&](const Message &message, handlers::HandlerContext &context) {
            if (isFirst.exchange(false))
                proxy->stallFor(3s);
            return echo(message, context);
        });
        TestBus bus(consumerProject());
        send(*bus, "in", withBodies({"m"}));
        bus.setFaults({.idleTimeout = 2s});
        proxy.emplace(bus.endpoint().port);
        const auto engine =
            must(engine::Engine::start(bus.workspaceVia(proxy->port()), {.detectsIdle = true}));
        waitUntil([&] { return engine->snapshot().stages[0].problem.has_value(); });
        QCOMPARE(engine->snapshot().stages[0].state, metrics::StageStatus::State::Reconnecting);
        bus.expireLocks();
        waitForIdle(*engine);
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"m"});
    }

    void aCoordinatorThatIsNoneGivesNoTransactions_data()
    {
        QTest::addColumn<int>("coordinator");
        QTest::newRow("an ordinary target") << int(Faults::Coordinator::OrdinaryTarget);
        QTest::newRow("a declare is accepted") << int(Faults::Coordinator::DeclaresNothing);
    }

    void aCoordinatorThatIsNoneGivesNoTransactions()
    {
        QFETCH(int, coordinator);
        const TestBus bus(stageProject());
        bus.setFaults({.coordinator = Faults::Coordinator(coordinator)});
        send(*bus, "in", {keyed("1", "a"), keyed("2", "b")});
        QCOMPARE(bus.runUntilIdle().stages[0].usesTransactions, false);
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"a", "b"}));
    }

    void aRejectionWithoutAConditionKeepsItsWords()
    {
        const TestBus bus("[queues.q]\nsessions = true");
        bus.setFaults({.omitsConditions = true});
        const auto connection = bus.connect();
        const auto sender = must(bus::Sender::open(*connection, "q"));
        WEIR_CONTAINS(problemOf(connection->await(sender->send(Message::withBody("m")))),
                      "needs a session id");
    }

    void aNullSessionFilterIsNoSession()
    {
        const TestBus bus("[queues.q]\nsessions = true");
        Message message = Message::withBody("m");
        message.setField(Message::Field::GroupId, Value::text("s"));
        send(*bus, "q", {message});
        const auto asks = std::make_shared<std::atomic<int>>();
        bus.setFaults({.echoedSessionFilters = asks});
        const auto route =
            must(bus::Route::open(bus.connect(), {.from = "q", .usesSessions = true}));
        bus::Connection &connection = route->connection();
        bus::ReceivingLink inlet(connection, "q");
        inlet.askForSession(std::nullopt, 50s);
        must(connection.waitUntil([&] { return inlet.isAttached() || !inlet.health(); }));
        QCOMPARE(problemOf(inlet.health()), "The bus gave no session.");

        route->receiver().fetchSessions(8, 1);
        must(connection.waitUntil([&] { return *asks > 2; }));
        bus.setFaults({});
        must(connection.waitUntil([&] { return route->receiver().available() > 0; }));
        QCOMPARE(asks->load(), 3); // One at a time, and not eight.
    }

    void aSenderBehindDeadLettersCanBeRefused()
    {
        const TestBus bus("[queues.q]");
        bus.setFaults({.deadLetterTransactions = Faults::Refusal::OnSenderAttach});
        const auto route = must(bus::Route::open(bus.connect(), {"q/$DeadLetterQueue"}));
        const Result<bus::Sender *> sender = route->senderTo("q");
        QVERIFY(!sender && dialect::objectsToTransactions(sender.error()));
        QVERIFY(bus::Route::open(bus.connect(), {"q/$DeadLetterQueue", "q", false}));
    }
};

WEIR_REGISTER_TEST(OddAnswersTest)

} // namespace weir::testing

#include "odd_answers_test.moc"
