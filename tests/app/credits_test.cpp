#include "tests/support/credits.h"
#include "tests/support/testing.h"

namespace weir::testing {

class CreditsTest : public QObject
{
    Q_OBJECT

private slots:
    void workCostsLittleMoreThanItMust_data()
    {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const Billable &work : billableWork())
            QTest::newRow(work.name) << index++;
    }

    void workCostsLittleMoreThanItMust()
    {
        QFETCH(int, index);
        constexpr std::int64_t count = 3000;
        const Billable work = billableWork().at(index);
        const quint32 seed = qEnvironmentVariable("WEIR_SEED", "1").toUInt();
        const Bill bill = billFor(work, count, seed);
        qInfo("WEIR_SEED=%u: %d credits, %d on peeks", seed, int(bill.credits), int(bill.onPeeks));

        const std::int64_t least = work.leastEach * count;
        QVERIFY(bill.credits >= least);
        QVERIFY(bill.credits <= least + least / 10);
        if (work.takesDeadLetters) // The preview must see each, so none was peeked twice.
            QCOMPARE(bill.onPeeks, count);
    }
};

WEIR_REGISTER_TEST(CreditsTest)

} // namespace weir::testing

#include "credits_test.moc"
