#include "core/bus/rabbitmq/management_api.h"
#include "tests/support/testing.h"

namespace weir::testing {

/// Only text is made here; nothing connects.
class ManagementUrlTest : public QObject
{
    Q_OBJECT

private slots:
    void onlyAUsualPortSuggestsIt_data()
    {
        QTest::addColumn<QString>("bus");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no port") << "amqp://u:p@mq.invalid/shop"
                                 << "http://mq.invalid:15672";
        QTest::newRow("the usual port") << "amqp://u:p@mq.invalid:5672"
                                        << "http://mq.invalid:15672";
        QTest::newRow("TLS") << "amqps://u:p@mq.invalid"
                             << "https://mq.invalid:15671";
        QTest::newRow("TLS on its usual port") << "amqps://u:p@mq.invalid:5671"
                                               << "https://mq.invalid:15671";
        QTest::newRow("TLS on the port of clear text") << "amqps://u:p@mq.invalid:5672"
                                                       << "";
        QTest::newRow("another port") << "amqp://u:p@mq.invalid:5673"
                                      << "";
        QTest::newRow("named") << "amqp://u:p@mq.invalid?management=https://api.invalid:8443"
                               << "https://api.invalid:8443";
    }

    void onlyAUsualPortSuggestsIt()
    {
        QFETCH(QString, bus);
        QFETCH(QString, expected);
        QCOMPARE(rabbitmq::managementUrlOf(must(weir::bus::Endpoint::fromUrl(bus))),
                 expected.toStdString());
    }
};

WEIR_REGISTER_TEST(ManagementUrlTest)

} // namespace weir::testing

#include "management_url_test.moc"
