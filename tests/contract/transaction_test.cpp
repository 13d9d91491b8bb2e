#include "core/bus/route.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

/// One input received, and its output and completion waiting in a transaction.
struct OpenTransaction
{
    TestBus bus{"[queues.in]\n[queues.out]"};
    std::unique_ptr<bus::Route> route;
    std::string id;

    OpenTransaction()
    {
        send(*bus, "in", {Message::withBody("input")});
        begin();
    }

    void begin()
    {
        route = must(bus::Route::open(bus.connect(), {"in", "out"}));
        bus::Connection &connection = route->connection();
        route->receiver().prefetch(1);
        must(connection.waitUntil([this] { return route->receiver().available() > 0; }));
        id = must(connection.await(route->declare()));
        must(connection.await(route->sender().send(Message::withBody("output"), id)));
        must(connection.await(route->receiver().settle(route->receiver().take(1)[0].lock,
                                                       bus::settlement::complete(), id)));
    }

    Result<std::string> commit() const { return route->connection().await(route->commit(id)); }
    std::string counts() const
    {
        return fmt::format("{} in, {} out", countsOf(*bus, "in").active,
                           countsOf(*bus, "out").active);
    }
};

} // namespace

class TransactionContractTest : public QObject
{
    Q_OBJECT

private slots:
    void nothingShowsUntilTheCommit()
    {
        const OpenTransaction transaction;
        QCOMPARE(transaction.counts(), "1 in, 0 out");
        must(transaction.commit());
        QCOMPARE(transaction.counts(), "0 in, 1 out");
    }

    void aLockThatExpiresRollsBackAndTheRetryGivesOneOutput()
    {
        OpenTransaction transaction;
        transaction.bus.expireLocks();
        QVERIFY(!transaction.commit());
        QCOMPARE(transaction.counts(), "1 in, 0 out");
        transaction.begin();
        must(transaction.commit());
        QCOMPARE(transaction.counts(), "0 in, 1 out");
    }

    void closingRollsBackAndReleases()
    {
        OpenTransaction transaction;
        transaction.route->close();
        QCOMPARE(transaction.counts(), "1 in, 0 out");
        QCOMPARE(
            peekAll(*transaction.bus, "in")[0].header(Message::HeaderField::DeliveryCount).toText(),
            "0");
        transaction.begin();
        QVERIFY(transaction.commit());
    }

    void aDeadClientCommitsNothing()
    {
        OpenTransaction transaction;
        const std::string old = transaction.id;
        transaction.route.reset();
        transaction.bus.expireLocks();
        transaction.begin();
        transaction.id = old;
        QVERIFY(!transaction.commit());
        QCOMPARE(transaction.counts(), "1 in, 0 out");
    }
};

WEIR_REGISTER_TEST(TransactionContractTest)

} // namespace weir::testing

#include "transaction_test.moc"
