#include "core/bus/dialect/address.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/servicebus/connection_string.h"
#include "core/bus/servicebus/sas_token.h"
#include "tests/support/testing.h"

namespace weir::testing {

class DialectTest : public QObject
{
    Q_OBJECT

private slots:
    void connectionStringsAreRead()
    {
        const auto endpoint = must(bus::Endpoint::parse(
            "Endpoint=sb://localhost:5673/;SharedAccessKeyName=k;"
            "SharedAccessKey=YQ==;EntityPath=q;UseDevelopmentEmulator=true;\n"));
        QCOMPARE(endpoint.port, 5673);
        QCOMPARE(endpoint.key, "YQ==");
        QCOMPARE(endpoint.entityPath, "q");
        QVERIFY(!endpoint.useTls);
    }

    void everyFormIsRead_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const QString key =
            "Endpoint=sb://n.servicebus.windows.net;SharedAccessKeyName=k;SharedAccessKey=a/b=";
        QTest::newRow("quoted, in any case and order")
            << "\" sharedaccesskey = a/b= "
               ";;endpoint=sb://n.servicebus.windows.net/;SHAREDACCESSKEYNAME=k\""
            << key;
        QTest::newRow("a namespace's URL") << "amqps://k:a%2Fb%3D@n.servicebus.windows.net" << key;
        QTest::newRow("legacy keys")
            << key + ";OperationTimeout=00:01:00;TransportType=AmqpWebSockets"
            << key + ";TransportType=AmqpWebSockets";
        QTest::newRow("a bare name")
            << "n.servicebus.windows.net"
            << "Endpoint=sb://n.servicebus.windows.net;Authentication=AzureCli";
        QTest::newRow("a token")
            << "Endpoint=sb://h;SharedAccessSignature=SharedAccessSignature sr=a&sig=b%3D"
            << "Endpoint=sb://h;SharedAccessSignature=SharedAccessSignature sr=a&sig=b%3D";
        QTest::newRow("the default virtual host") << "AMQP://me:p%40ss@rabbit:5673/%2F"
                                                  << "amqp://me:p%40ss@rabbit:5673";
        QTest::newRow("a plain broker") << "amqps://broker/v?dialect=plain"
                                        << "amqps://broker/v?dialect=plain";
    }

    void everyFormIsRead()
    {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        qunsetenv("AZURE_CLIENT_SECRET");
        QCOMPARE(must(bus::Endpoint::parse(text.toStdString())).connectionString(),
                 expected.toStdString());
    }

    void errorsNeverRepeatTheKey()
    {
        WEIR_CONTAINS(problemOf(bus::Endpoint::parse("AccountName=a;AccountKey=hush")), "Storage");
        for (const char *text :
             {"AccountName=a;AccountKey=hush", "hush", "Endpoint=sb://h/;SharedAccessKey=hush",
              "amqp://me:hush/@h", "amqp://me:hush#@h", "Endpoint=sb://h;Authentication=hush"}) {
            const auto endpoint = bus::Endpoint::parse(text);
            QVERIFY(!endpoint && problemOf(endpoint).find("hush") == std::string::npos);
        }
    }

    void tokenMatchesMicrosoftsSignature()
    {
        const bus::Endpoint endpoint{.keyName = "test-policy",
                                     .key = "RkFLRS1LRVktRk9SLVRFU1RTLU5PVC1BLVNFQ1JFVCE="};
        const Timestamp expiry = fromUnixMs(1893456000000);
        const std::string token = servicebus::sasToken(
            endpoint, "sb://example.servicebus.windows.net/orders/$DeadLetterQueue", expiry);
        WEIR_CONTAINS(token,
                      "&sig=o%2BrKjviqY9Nfh8Uc77zd%2BMmCYrv4umLLgF8C8aMH6b4%3D&se=1893456000");

        const Timestamp before = expiry - Milliseconds(1);
        const servicebus::Grant grant = must(servicebus::verifySasToken(token, endpoint, before));
        QVERIFY(grant.covers("ORDERS/$deadletterqueue/$management", before));
        QVERIFY(!grant.covers("orders", before));
        QVERIFY(!servicebus::verifySasToken(token, endpoint, expiry));
    }

    void microsoftsEmulatorIsManagedOnAPortOfItsOwn()
    {
        const auto webUrl = [](const char *authority, const char *keyName) {
            return servicebus::webUrlOf(
                must(bus::Endpoint::parse(fmt::format("Endpoint=sb://"
                                                      "{};SharedAccessKeyName={};SharedAccessKey=k;"
                                                      "UseDevelopmentEmulator=true",
                                                      authority, keyName))));
        };
        QCOMPARE(webUrl("localhost", "Root"), "http://localhost:5300");
        QCOMPARE(webUrl("localhost:5672", "Root"), "http://localhost:5300");
        QCOMPARE(webUrl("localhost:7000", "Root"), "http://localhost:7000");
        QCOMPARE(webUrl("localhost:5672", "weir-sandbox-1"), "http://localhost:5672");
    }

    void onlyAnObjectionToTransactionsEndsThem()
    {
        const auto objects = [](const char *words) {
            return dialect::objectsToTransactions(dialect::errorFrom("amqp:not-allowed", words));
        };
        for (const char *words : {"Transactions are not supported.", "Not in the 'Basic' tier.",
                                  "It can't join a transaction on 'q'.",
                                  "A transaction on this entity requires a PartitionKey."})
            QVERIFY2(objects(words), words);
        for (const char *words :
             {"The partition is being moved.", "'old transactions' needs a session id.",
              "A message in the transaction has a PartitionKey that differs from its SessionId."})
            QVERIFY2(!objects(words), words);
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
