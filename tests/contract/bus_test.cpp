#include "core/bus/route.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

namespace settlement = bus::settlement;

/// The bus of the current row, with the messages "1" to "3" in the queue "in".
struct Scene
{
    TestBus bus;
    std::unique_ptr<bus::Route> route;

    explicit Scene(const std::string &inputSettings = "max_deliveries = 2")
        : bus("[queues.out]\n[queues.in]\n" + inputSettings,
              *static_cast<TestBus::Transactions *>(
                  QTest::qGlobalData("transactions", qMetaTypeId<TestBus::Transactions>())))
    {
        send(*bus, "in", {Message::withBody("1"), Message::withBody("2"), Message::withBody("3")});
        route = must(bus::Route::open(bus.connect(), {"in", "out"}));
    }

    bus::Received receive() const
    {
        route->receiver().prefetch(1);
        must(route->connection().waitUntil([this] { return route->receiver().available() > 0; }));
        return route->receiver().take(1).front();
    }

    Result<std::string> await(const bus::Answer &answer) const
    {
        return route->connection().await(answer);
    }

    Result<std::string> settle(const bus::Received &received, const amqp::Outcome &outcome,
                               const std::string &transaction = {}) const
    {
        return await(route->receiver().settle(received.lock, outcome, transaction));
    }
};

std::string describe(const bus::Received &received)
{
    return received.message.body().bytes + " after "
           + received.message.header(Message::HeaderField::DeliveryCount).toText();
}

} // namespace

class BusContractTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<TestBus::Transactions>("transactions");
        QTest::newRow("sandbox") << TestBus::Transactions::Offered;
        QTest::newRow("sandbox without transactions") << TestBus::Transactions::Refused;
    }

    void theModeIsKnown()
    {
        QFETCH_GLOBAL(TestBus::Transactions, transactions);
        QCOMPARE(Scene().route->hasTransactions(), transactions == TestBus::Transactions::Offered);
    }

    void completingRemoves()
    {
        const Scene scene;
        must(scene.settle(scene.receive(), settlement::complete()));
        QCOMPARE(bodiesOf(peekAll(*scene.bus, "in")), (Texts{"2", "3"}));
    }

    void releasingCountsNoDeliveryAndAbandoningDoes()
    {
        const Scene scene;
        must(scene.settle(scene.receive(), settlement::release()));
        for (const char *expected : {"1 after 0", "1 after 1", "2 after 0"}) {
            const bus::Received received = scene.receive();
            QCOMPARE(describe(received), expected);
            must(scene.settle(received, settlement::abandon()));
        }
        QCOMPARE(propertiesOf(peekAll(*scene.bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"MaxDeliveryCountExceeded"});
    }

    void aDeadLetterKeepsItsReason()
    {
        const Scene scene;
        must(scene.settle(scene.receive(), settlement::deadLetter("Why", "Because")));
        const Message dead = peekAll(*scene.bus, "in/$DeadLetterQueue").at(0);
        QCOMPARE(propertyOf(dead, "DeadLetterReason")
                     + propertyOf(dead, "DeadLetterErrorDescription"),
                 "WhyBecause");
        QCOMPARE(countsOf(*scene.bus, "in").deadLetters, 1);
    }

    void aLostLockIsReported()
    {
        Scene scene;
        const bus::Received received = scene.receive();
        scene.bus.expireLocks();
        QVERIFY(failsWith(scene.settle(received, settlement::complete()), ErrorKind::LockLost));
        QCOMPARE(countsOf(*scene.bus, "in").active, 3);
    }

    void aHeldLockIsRenewed()
    {
        const Scene scene("lock_seconds = 2");
        const bus::Received received = scene.receive();
        must(scene.route->connection().waitFor([] { return false; }, Milliseconds(2500)));
        QVERIFY(scene.settle(received, settlement::complete()));
    }

    void creditBoundsWhatIsLocked()
    {
        Scene scene;
        scene.receive();
        const auto first =
            std::exchange(scene.route, must(bus::Route::open(scene.bus.connect(), {"in"})));
        QCOMPARE(describe(scene.receive()), "2 after 0");
    }

    void closingGivesMessagesBack()
    {
        Scene scene;
        scene.route->receiver().prefetch(10);
        scene.receive();
        scene.route->close();
        scene.route = must(bus::Route::open(scene.bus.connect(), {"in"}));
        QCOMPARE(describe(scene.receive()), "1 after 0");
    }
};

WEIR_REGISTER_TEST(BusContractTest)

} // namespace weir::testing

#include "bus_test.moc"
