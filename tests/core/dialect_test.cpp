#include "core/dialect/address.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/sas_token.h"
#include "tests/support/testing.h"

namespace weir::testing {

class DialectTest : public QObject
{
    Q_OBJECT

private slots:
    void connectionStringsAreRead()
    {
        const auto endpoint = must(dialect::Endpoint::parse(
            "Endpoint=sb://localhost:5673/;SharedAccessKeyName=k;"
            "SharedAccessKey=YQ==;EntityPath=q;UseDevelopmentEmulator=true;\n"));
        QCOMPARE(endpoint.port, 5673);
        QCOMPARE(endpoint.key, "YQ==");
        QCOMPARE(endpoint.entityPath, "q");
        QVERIFY(!endpoint.useTls);
    }

    void errorsNeverRepeatTheKey()
    {
        WEIR_CONTAINS(problemOf(dialect::Endpoint::parse("AccountName=a;AccountKey=hush")),
                      "Storage");
        for (const char *text :
             {"AccountName=a;AccountKey=hush", "hush", "Endpoint=sb://h/;SharedAccessKey=hush"}) {
            const auto endpoint = dialect::Endpoint::parse(text);
            QVERIFY(!endpoint && problemOf(endpoint).find("hush") == std::string::npos);
        }
    }

    void tokenMatchesMicrosoftsSignature()
    {
        const dialect::Endpoint endpoint{.keyName = "test-policy",
                                         .key = "RkFLRS1LRVktRk9SLVRFU1RTLU5PVC1BLVNFQ1JFVCE="};
        const Timestamp expiry = fromUnixMs(1893456000000);
        const std::string token = dialect::sasToken(
            endpoint, "sb://example.servicebus.windows.net/orders/$DeadLetterQueue", expiry);
        WEIR_CONTAINS(token,
                      "&sig=o%2BrKjviqY9Nfh8Uc77zd%2BMmCYrv4umLLgF8C8aMH6b4%3D&se=1893456000");

        const Timestamp before = expiry - Milliseconds(1);
        const dialect::Grant grant = must(dialect::verifySasToken(token, endpoint, before));
        QVERIFY(grant.covers("ORDERS/$deadletterqueue/$management", before));
        QVERIFY(!grant.covers("orders", before));
        QVERIFY(!dialect::verifySasToken(token, endpoint, expiry));
    }

    void addressesComeInAnyCase()
    {
        const auto address =
            dialect::Address::parse("/t/subscriptions/s/$transfer/$deadletterqueue/$Management");
        QCOMPARE(address.entity, "t/subscriptions/s");
        QVERIFY(address.subQueue == dialect::SubQueue::TransferDeadLetters && address.isManagement);
        QCOMPARE(dialect::topLevelEntity(address.entity), "t");
    }

    void lockTokensAreDotNetGuids()
    {
        QCOMPARE(dialect::swapLockTokenOrder("3210547689abcdef"), "0123456789abcdef");
    }
};

WEIR_REGISTER_TEST(DialectTest)

} // namespace weir::testing

#include "dialect_test.moc"
