#include "core/bus/dialect/partition.h"
#include "core/operations/deadletters/run/queue_peeker.h"
#include "core/operations/deadletters/run/unordered_receiver.h"
#include "core/project/workspace/looking.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

constexpr const char *partitioned = "[queues.q]\npartitioned = true";

std::int64_t sequenceOf(const Message &message)
{
    return dialect::positionOf(message)->sequence;
}

} // namespace

class PeekTest : public QObject
{
    Q_OBJECT

private slots:
    void everyPartitionIsSeenInOrder_data()
    {
        QTest::addColumn<bool>("anyAnswers");
        QTest::newRow("the number's own partition answers first") << false;
        QTest::newRow("any partition answers first") << true;
    }

    void everyPartitionIsSeenInOrder()
    {
        QFETCH(bool, anyAnswers);
        const TestBus bus(partitioned);
        bus.setFaults({.peekPages = {1, 3}, .anyPartitionAnswersPeeks = anyAnswers});
        send(*bus, "q", identified(numbers(100)));
        const std::vector<Message> seen = peekAll(*bus, "q");
        QCOMPARE(sorted(bodiesOf(seen)), sorted(numbers(100)));
        QVERIFY(std::ranges::is_sorted(seen, {}, sequenceOf));
        QCOMPARE(dialect::partitionIdOf(sequenceOf(seen.back())), 16);
        const auto connection = bus.connect();
        QCOMPARE(must(must(connection->openManagement("q"))->ends()).at(16),
                 sequenceOf(seen.back()) + 1);
    }

    void aPeekerSeesArrivalsInEveryPartition()
    {
        const TestBus bus(partitioned);
        send(*bus, "q", withBodies(Texts(40, "old")));
        deadletters::QueuePeeker peeker(*bus, {});
        must(peeker.skipPresent("q"));
        send(*bus, "q", withBodies(Texts(16, "new")));
        Texts bodies;
        must(peeker.look("q", [&](const std::string &, const Message &message) {
            bodies.push_back(message.body().bytes);
        }));
        QCOMPARE(bodies, Texts(16, "new"));
    }

    void aScanThatSawFewerThanTheBusCountsIsPartial()
    {
        const TestBus bus(partitioned);
        bury(*bus, "q", withBodies(numbers(32)));
        bus.setFaults({.silentPartition = 3});
        const auto cache =
            must(deadletters::Cache::open(*bus, {"q", dialect::SubQueue::DeadLetters}));
        WEIR_CONTAINS(problemOf(cache.scan([](std::int64_t) {}, {})),
                      "counts 32 messages, but has shown only 30");
        const deadletters::Listing listing = must(cache.list({}, {}));
        QVERIFY(!listing.isComplete);
        QCOMPARE(listing.cached, 30);
    }

    void anUnseenLetterIsNotGone_data()
    {
        QTest::addColumn<int>("partition");
        QTest::newRow("another partition answers") << 3;
        QTest::newRow("none answers") << 16;
    }

    void anUnseenLetterIsNotGone()
    {
        QFETCH(int, partition);
        const TestBus bus(partitioned);
        bury(*bus, "q", withBodies(numbers(16)));
        const std::string queue = dialect::deadLetterAddress("q");
        const deadletters::Wanted item{
            .position = *dialect::positionOf(peekAll(*bus, queue).at(partition - 1))};
        const auto harvest = [&] {
            const auto route = must(bus::Route::open(bus.connect(), {.from = queue}));
            std::array wanted{item};
            const auto found = must(deadletters::UnorderedReceiver(*route, wanted, {}).next(1, 0));
            return fmt::format("{} gone, {} busy", found.gone.size(), found.busy.size());
        };
        const auto rival = must(bus::Route::open(bus.connect(), {.from = queue}));
        QVERIFY(must(rival->receiver().fetchAtHand(16)));
        bus.setFaults({.silentPartition = partition});
        QCOMPARE(harvest(), "0 gone, 1 busy");

        bus.setFaults({});
        for (const bus::Received &received : rival->receiver().take(16)) {
            if (received.position() == item.position)
                must(rival->connection().await(
                    rival->receiver().settle(received.lock, bus::settlement::complete())));
        }
        QCOMPARE(harvest(), "1 gone, 0 busy");
    }

    void anUnreadableMessageIsListedAndHidesNoOther()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified(numbers(12)));
        Workbench bench(*bus, "q");
        QCOMPARE(bench
                     .run({deadletters::Action::Discard},
                          must(deadletters::Query::parse("sys.MessageId IN ('4', '5', '6')", "")))
                     .summary(),
                 "3 done");
        bus.setFaults({.cutsPeeked = {{2, 1}, {8, SIZE_MAX}, {12, 1}}});
        Texts listed;
        for (const Message &letter : bench.letters())
            listed.push_back(
                fmt::format("{}{}", sequenceOf(letter),
                            letter.property(dialect::unreadableProperty) ? " unreadable" : ""));
        QCOMPARE(listed, (Texts{"1", "2 unreadable", "3", "4", "8 unreadable", "9", "10", "11",
                                "12 unreadable"}));
        QCOMPARE(propertyOf(bench.letters().at(1), dialect::deadLetterReason), "Failed");
        QVERIFY(bench.scan().isComplete);
    }

    void aMessageWhoseTimeHasComeIsNotScheduled()
    {
        TestBus bus("[queues.q]");
        Message later = Message::withBody("later");
        later.setAnnotation(dialect::annotation::scheduledTime,
                            Value::time(now() + std::chrono::hours(1)));
        send(*bus, "q", {later});
        bus.advanceClock(std::chrono::hours(2));
        waitUntil([&] { return countsOf(*bus, "q").active == 1; });
        const Message due = peekAll(*bus, "q").at(0);
        QCOMPARE(due.annotation(dialect::annotation::messageState)->toText(), "2");
        QCOMPARE(nameOf(dialect::stateOf(due)), "active");
        rejectAll(*bus, "q");
        Workbench bench(*bus, "q");
        QVERIFY(dialect::isActive(bench.letters().at(0)));
        QCOMPARE(bench.run().summary(), "1 done");
    }

    void peeksCanGoUnanswered()
    {
        const TestBus bus("[queues.q]");
        bus.setFaults({.ignoresPeeks = true});
        std::stop_source stop;
        const auto connection = must(bus::Connection::open(bus.endpoint(), {stop.get_token()}));
        const auto management = must(connection->openManagement("q"));
        stop.request_stop();
        QVERIFY(failsWith(management->peek(0, 1), ErrorKind::Cancelled));
    }
};

WEIR_REGISTER_TEST(PeekTest)

} // namespace weir::testing

#include "peek_test.moc"
