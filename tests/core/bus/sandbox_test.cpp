#include "core/bus/dialect/names.h"
#include "core/bus/route.h"
#include "core/bus/sending_link.h"
#include "core/project/workspace/looking.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QTcpSocket>

namespace weir::testing {
namespace {

Message withId(const char *id, const char *body)
{
    Message message = Message::withBody(body);
    message.setField(Message::Field::MessageId, Value::text(id));
    return message;
}

Message withRegion(const Value &region)
{
    Message message = Message::withBody(region.toText());
    message.setProperty("region", region);
    return message;
}

Result<std::string> trySend(const TestBus &bus, const std::string &address,
                            const std::string &bytes)
{
    const auto connection = bus.connect();
    WEIR_ASSIGN(const auto sender, bus::SendingLink::open(*connection, address));
    return connection->await(sender->sendEncoded(std::string(bytes)));
}

} // namespace

class SandboxTest : public QObject
{
    Q_OBJECT

private slots:
    void theKeyIsChecked()
    {
        const TestBus bus("[queues.q]");
        bus::Endpoint wrong = bus.endpoint();
        wrong.key = "guess";
        const workspace::Workspace stranger(bus.folder().path(), {}, wrong);
        QVERIFY(
            failsWith(bus::SendingLink::open(*must(stranger.connect({})), "q"), ErrorKind::Denied));
        QVERIFY(failsWith(workspace::readEntities(stranger, {}), ErrorKind::Denied));
        QCOMPARE(bus.endpoint().host, "127.0.0.1");
    }

    void tokensAreRenewedInTime()
    {
        const TestBus bus("[queues.q]");
        const auto connection =
            must(bus::Connection::open(bus.endpoint(), {.tokenLifetime = std::chrono::seconds(4)}));
        const auto sender = must(bus::SendingLink::open(*connection, "q"));
        QVERIFY(!must(connection->waitFor([&] { return !sender->health(); }, Milliseconds(4500))));
        QVERIFY(connection->await(sender->send(Message::withBody("late"))));
    }

    void filtersChooseSubscriptions()
    {
        const TestBus bus(
            "[queues.q]\n[topics.t.subscriptions.all]\n[topics.t.subscriptions.eu]\nfilter = "
            "\"region = 'EU'\"\n"
            "forward_to = 'q'\n[topics.t.subscriptions.sum]\nfilter = '10 / region > 1'");
        send(*bus, "T",
             {withRegion(Value::text("EU")), withRegion(Value::int64(2)),
              withRegion(Value::int64(0))});
        QCOMPARE(bodiesOf(peekAll(*bus, "t/Subscriptions/all")), (Texts{"EU", "2", "0"}));
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), Texts{"EU"});
        QCOMPARE(countsOf(*bus, "t/Subscriptions/eu").active, 0);
        QCOMPARE(bodiesOf(peekAll(*bus, "t/Subscriptions/sum")), Texts{"2"});
        QCOMPARE(bodiesOf(peekAll(*bus, "t/Subscriptions/sum/$DeadLetterQueue")).back(), "0");
    }

    void forwardingEndsAfterFourHops()
    {
        std::string project = "[queues.q5]\n";
        for (int i = 0; i < 5; ++i)
            project += fmt::format("[queues.q{}]\nforward_to = 'q{}'\n", i, i + 1);
        const TestBus bus(project);
        send(*bus, "q1", {Message::withBody("four")});
        send(*bus, "q0", {Message::withBody("five")});
        QCOMPARE(bodiesOf(peekAll(*bus, "q5")), Texts{"four"});
        QCOMPARE(propertiesOf(peekAll(*bus, "q4/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"MaxTransferHopCountExceeded"});
    }

    void anIdIsTakenOnceInItsWindow()
    {
        TestBus bus("[queues.q]\nduplicate_window_seconds = 30");
        send(*bus, "q", {withId("m", "first"), withId("m", "swallowed")});
        bus.restart();
        send(*bus, "q", {withId("m", "swallowed too")});
        bus.advanceClock(std::chrono::seconds(31));
        send(*bus, "q", {withId("m", "later")});
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), (Texts{"first", "later"}));
    }

    void whatAzureRefusesIsRefused()
    {
        const TestBus bus("[queues.q]\n[queues.f]\nforward_to = 'q'\n[queues.s]\nsessions = "
                          "true\n[topics.t.subscriptions.s]");
        const std::string small = Message::withBody("x").encode();
        QVERIFY(failsWith(
            trySend(bus, "q",
                    Message::withBody(std::string(dialect::limit::messageBytes, 'x')).encode()),
            ErrorKind::TooLarge));
        QVERIFY(failsWith(
            trySend(bus, "q", withRegion(Value::text(std::string(33 << 10, 'x'))).encode()),
            ErrorKind::TooLarge));
        QVERIFY(failsWith(trySend(bus, "q", withId(std::string(129, 'i').c_str(), "").encode()),
                          ErrorKind::Refused));
        QVERIFY(failsWith(trySend(bus, "q", "not AMQP"), ErrorKind::Refused));
        QVERIFY(failsWith(trySend(bus, "nowhere", small), ErrorKind::NotFound));
        for (const char *address : {"s", "t/Subscriptions/s", "q/$DeadLetterQueue"})
            QVERIFY2(failsWith(trySend(bus, address, small), ErrorKind::Refused), address);
        for (const char *address : {"t", "f", "s"})
            QVERIFY2(failsWith(bus::Receiver::open(*bus.connect(), address), ErrorKind::Refused),
                     address);
        QCOMPARE(countsOf(*bus, "q").active, 0);
    }

    void transactionsHaveAzuresLimits()
    {
        TestBus bus("[queues.a]\n[queues.b]");
        const auto route = must(bus::Route::open(bus.connect(), {"a", "b"}));
        bus::Connection &connection = route->connection();
        const std::string id = must(connection.await(route->declare()));
        for (int i = 0; i < 100; ++i)
            must(connection.await(route->sender().send(Message::withBody("x"), id)));
        WEIR_CONTAINS(problemOf(connection.await(route->sender().send(Message::withBody("x"), id))),
                      "at most 100");
        WEIR_CONTAINS(problemOf(bus::Receiver::open(connection, "b")), "cannot span");
        bus.advanceClock(std::chrono::seconds(121));
        WEIR_CONTAINS(problemOf(connection.await(route->commit(id))), "more than 2 minutes");
        QCOMPARE(countsOf(*bus, "b").active, 0);
    }

    void aRestartKeepsMessagesNumbersAndKey()
    {
        TestBus bus("[queues.q]");
        const std::string key = bus.endpoint().key;
        send(*bus, "q", {Message::withBody("1")});
        bus.advanceClock(-std::chrono::hours(1));
        bus.restart("[queues.other]");
        send(*bus, "q", {Message::withBody("2")});
        const std::vector<Message> messages = peekAll(*bus, "q");
        QCOMPARE(bodiesOf(messages), (Texts{"1", "2"}));
        QVERIFY(dialect::positionOf(messages[0]) < dialect::positionOf(messages[1]));
        QCOMPARE(bus.endpoint().key, key);
    }

    void aRenamedSubscriptionDoesNotDoubleMessages()
    {
        const auto project = [](const char *name) {
            return fmt::format("[queues.q]\n[topics.t.subscriptions.{}]\nforward_to = 'q'", name);
        };
        TestBus bus(project("old"));
        for (const std::string &next :
             Texts{project("new"), "[queues.unrelated]", project("old")}) {
            bus.restart(next);
            send(*bus, "t", {Message::withBody("x")});
        }
        QCOMPARE(countsOf(*bus, "q").active, 3);
    }

    void largeMessagesAreFetchedFewAtATime()
    {
        const TestBus bus("[queues.q]");
        send(*bus, "q", std::vector(60, Message::withBody(std::string(250'000, 'x'))));
        const auto route = must(bus::Route::open(bus.connect(), {"q"}));
        for (int round = 0; round < 3; ++round) {
            route->receiver().prefetch(500);
            must(route->connection().waitUntil([&] { return route->receiver().available() > 18; }));
            must(route->receiver().management().peek(1, 1));
        }
        QVERIFY(route->receiver().available() < 25);
    }

    void manyEntitiesAreListedInPages()
    {
        std::string project;
        for (int i = 0; i < 250; ++i)
            project += fmt::format("[queues.q{}]\n", i);
        const TestBus bus(project);
        QCOMPARE(must(workspace::readEntities(*bus, {})).size(), 250U);
    }

    void aBrokenClientHarmsNoOther()
    {
        const TestBus bus("[queues.q]");
        QTcpSocket socket;
        socket.connectToHost(QHostAddress::LocalHost, bus.endpoint().port);
        socket.write(QByteArray("AMQP\0\1\0\0", 8) + QByteArray(4000, '\xFF'));
        waitUntil([&] { return socket.state() == QTcpSocket::UnconnectedState; });
        QVERIFY(trySend(bus, "q", Message::withBody("x").encode()));
    }
};

WEIR_REGISTER_TEST(SandboxTest)

} // namespace weir::testing

#include "sandbox_test.moc"
