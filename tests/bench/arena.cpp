#include "tests/bench/arena.h"

#include "tests/bench/relays.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {

Arena::Arena(Broker broker, Milliseconds roundTrip, std::string_view stageSettings)
    : m_name(broker == Broker::Sandbox ? "sandbox" : "RabbitMQ")
{
    const std::string project = fmt::format("[queues.{}]\nmax_deliveries = 1000\n{}", relayInput,
                                            stageProject(stageSettings));
    const std::string config = m_folder.write("weir.toml", project);
    std::string bus;
    if (broker == Broker::Sandbox) {
        bus =
            m_sandbox.emplace(Texts{"sandbox", "--data", m_folder.path("bus"), "--config", config})
                .readLine();
    } else {
        const RabbitBus declared(m_rabbit.emplace(), project);
        bus = m_rabbit->url();
    }
    m_measured = m_direct = must(workspace::Workspace::open({m_folder.path("data"), config, bus}));
    if (roundTrip == Milliseconds())
        return;

    m_name += fmt::format(" + {} ms", roundTrip.count());
    bus::Endpoint far = must(m_direct->endpoint());
    m_proxy.emplace(far.port).setDelay(roundTrip / 2);
    far.port = m_proxy->port();
    m_measured =
        std::make_shared<workspace::Workspace>(m_folder.path("data"), m_direct->project(), far);
}

std::vector<Arena::Broker> Arena::brokers()
{
    if (Rabbit::isInstalled())
        return {Broker::Sandbox, Broker::RabbitMq};
    fmt::print("RabbitMQ is not installed, so it is left out.\n");
    return {Broker::Sandbox};
}

} // namespace weir::testing
