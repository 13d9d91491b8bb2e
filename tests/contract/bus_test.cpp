#include "core/bus/route.h"
#include "tests/contract/any_bus.h"
#include "tests/support/bus_probe.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

namespace settlement = bus::settlement;

/// The bus of the current row, with the messages "1" to "3" in the queue "in".
struct Scene
{
    std::unique_ptr<EveryBusTest::Bus> bus;
    std::unique_ptr<bus::Route> route;

    explicit Scene(EveryBusTest *test, const std::string &inputSettings = "max_deliveries = 2")
        : bus(test->makeBus("[queues.out]\n[queues.in]\n" + inputSettings))
    {
        send(*bus->subject, "in",
             {Message::withBody("1"), Message::withBody("2"), Message::withBody("3")});
        route = open();
    }

    std::unique_ptr<bus::Route> open() const
    {
        return must(bus::Route::open(must(bus->subject->connect({})), {"in", "out"}));
    }

    bus::Received receive() const
    {
        route->receiver().prefetch(1);
        must(route->connection().waitUntil([this] { return route->receiver().available() > 0; }));
        return route->receiver().take(1).front();
    }

    Result<std::string> settle(const bus::Received &received, const amqp::Outcome &outcome) const
    {
        Result<std::string> answer =
            route->connection().await(route->receiver().settle(received.lock, outcome));
        route->connection().flush();
        return answer;
    }

    std::vector<Message> deadLetters() const
    {
        waitUntil([this] { return countsOf(*bus->witness, "in").deadLetters > 0; });
        return peekAll(*bus->witness, "in/$DeadLetterQueue");
    }
};

std::string describe(const bus::Received &received)
{
    return fmt::format("{} after {}", received.message.body().bytes, received.attempt() - 1);
}

} // namespace

class BusContractTest : public EveryBusTest
{
    Q_OBJECT

private slots:
    void theModeIsKnown()
    {
        const Scene scene(this);
        QCOMPARE(scene.route->hasTransactions(), scene.bus->hasTransactions);
    }

    void completingRemoves()
    {
        const Scene scene(this);
        must(scene.settle(scene.receive(), settlement::complete()));
        scene.route->close();
        QCOMPARE(bodiesOf(takeAll(*scene.bus->witness, "in")), (Texts{"2", "3"}));
    }

    void releasingCountsNoDeliveryAndAbandoningDoes()
    {
        const Scene scene(this);
        if (scene.bus->can().locks) // Elsewhere a release may count.
            must(scene.settle(scene.receive(), settlement::release()));
        for (const char *expected : {"1 after 0", "1 after 1", "2 after 0"}) {
            const bus::Received received = scene.receive();
            QCOMPARE(describe(received), expected);
            must(scene.settle(received, settlement::abandon()));
        }
        QCOMPARE(propertiesOf(scene.deadLetters(), "DeadLetterReason"),
                 Texts{"MaxDeliveryCountExceeded"});
    }

    void aDeadLetterKeepsItsReason()
    {
        const Scene scene(this);
        must(scene.settle(scene.receive(), settlement::deadLetter("Why", "Because")));
        const Message dead = scene.deadLetters().at(0);
        QCOMPARE(dead.body().bytes, "1");
        if (scene.bus->can().reasons)
            QCOMPARE(propertyOf(dead, "DeadLetterReason")
                         + propertyOf(dead, "DeadLetterErrorDescription"),
                     "WhyBecause");
        waitUntil([&] { return countsOf(*scene.bus->witness, "in").deadLetters == 1; });
    }

    void aLostLockIsReported()
    {
        Scene scene(this);
        if (!scene.bus->can().locks)
            QSKIP("A message is held for as long as its connection lasts.");
        const bus::Received received = scene.receive();
        scene.bus->sandbox->expireLocks();
        QVERIFY(failsWith(scene.settle(received, settlement::complete()), ErrorKind::LockLost));
        QCOMPARE(countsOf(*scene.bus->witness, "in").active, 3);
    }

    void aHeldLockIsRenewed()
    {
        const Scene scene(this, "lock_seconds = 2");
        if (!scene.bus->can().locks)
            QSKIP("A message is held for as long as its connection lasts.");
        const bus::Received received = scene.receive();
        must(scene.route->connection().waitFor([] { return false; }, Milliseconds(2500)));
        QVERIFY(scene.settle(received, settlement::complete()));
    }

    void creditBoundsWhatIsLocked()
    {
        Scene scene(this);
        scene.receive();
        const auto first = std::exchange(scene.route, scene.open());
        QCOMPARE(describe(scene.receive()), "2 after 0");
    }

    void closingGivesMessagesBack()
    {
        Scene scene(this);
        scene.route->receiver().prefetch(10);
        scene.receive();
        scene.route->close();
        waitUntil([&] { return countsOf(*scene.bus->witness, "in").active == 3; });
        scene.route = scene.open();
        QCOMPARE(describe(scene.receive()), scene.bus->rabbit ? "1 after 1" : "1 after 0");
    }

    void aMissingQueueIsNamed()
    {
        const Scene scene(this);
        const std::string address =
            scene.bus->rabbit && !scene.bus->can().counts ? "/queues/nowhere" : "nowhere";
        const auto sender = bus::Sender::open(scene.route->connection(), address);
        QVERIFY(failsWith(sender, ErrorKind::NotFound));
        WEIR_CONTAINS(problemOf(sender), "nowhere");
    }
};

WEIR_REGISTER_TEST(BusContractTest)

} // namespace weir::testing

#include "bus_test.moc"
