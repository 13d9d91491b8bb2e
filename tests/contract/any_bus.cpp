#include "tests/contract/any_bus.h"

#include "core/bus/plain/transport.h"
#include "tests/support/testing.h"

namespace weir::testing {

const bus::Capabilities &EveryBusTest::Bus::can() const
{
    must(subject->learnCapabilities({}));
    return subject->capabilities();
}

void EveryBusTest::initTestCase_data()
{
    QTest::addColumn<int>("rabbitVersion");
    QTest::addColumn<bool>("isPlain");
    QTest::addColumn<bool>("hasTransactions");
    QTest::newRow("sandbox") << 0 << false << true;
    QTest::newRow("sandbox without transactions") << 0 << false << false;
    QTest::newRow("sandbox as a plain broker") << 0 << true << true;
    QTest::newRow("RabbitMQ") << 4 << false << false;
    QTest::newRow("RabbitMQ as a plain broker") << 4 << true << false;
    QTest::newRow("RabbitMQ 3") << 3 << false << false;
}

void EveryBusTest::init()
{
    QFETCH_GLOBAL(int, rabbitVersion);
    if (rabbitVersion != 0)
        WEIR_NEEDS_RABBIT();
}

std::unique_ptr<EveryBusTest::Bus> EveryBusTest::makeBus(const std::string &project)
{
    QFETCH_GLOBAL(int, rabbitVersion);
    QFETCH_GLOBAL(bool, isPlain);
    QFETCH_GLOBAL(bool, hasTransactions);
    auto bus = std::make_unique<Bus>();
    bus->hasTransactions = hasTransactions;
    if (rabbitVersion != 0) {
        Rabbit &rabbit = m_rabbits.try_emplace(rabbitVersion, Rabbit::Plugins::None, rabbitVersion)
                             .first->second;
        const QString addressed = QString::fromStdString(project).replace(
            QRegularExpression(R"(\[queues\.(in|out)\])"), "[queues.\\1]\naddress = '/queues/\\1'");
        bus->witness =
            bus->rabbit.emplace(rabbit, isPlain ? addressed.toStdString() : project).workspace();
        bus->subject =
            isPlain ? bus->rabbit->workspaceAt(rabbit.url() + "?dialect=plain") : bus->witness;
        return bus;
    }
    bus->witness = bus->sandbox
                       .emplace(project, hasTransactions ? TestBus::Transactions::Offered
                                                         : TestBus::Transactions::Refused)
                       .workspace();
    bus::Endpoint endpoint = bus->sandbox->endpoint();
    if (isPlain) {
        endpoint.transport = &plain::unrecognised();
        bus->sandbox->setFaults({.freesLocksOnDetach = true});
    }
    bus->subject = std::make_shared<workspace::Workspace>(
        bus->witness->dataFolder(), bus->witness->project(),
        must(bus::Endpoint::parse(endpoint.connectionString())));
    return bus;
}

} // namespace weir::testing
