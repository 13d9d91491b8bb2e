#pragma once

#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/rabbit.h"

namespace weir::testing {

/// A broker in a process of its own, with a dedupe stage from the queue "in" to the queue "out".
class Arena
{
public:
    enum class Broker { Sandbox, RabbitMq };

    /// With a round trip, a proxy adds it between the stage and the broker.
    explicit Arena(Broker broker, Milliseconds roundTrip = {}, std::string_view stageSettings = {});

    const std::string &name() const { return m_name; }
    const Scratch &folder() const { return m_folder; }
    /// For feeding and checking.
    const workspace::Workspace &direct() const { return *m_direct; }
    /// For what is measured.
    const std::shared_ptr<const workspace::Workspace> &measured() const { return m_measured; }

    /// RabbitMQ only if it is installed.
    static std::vector<Broker> brokers();

private:
    Scratch m_folder;
    std::string m_name;
    std::optional<Program> m_sandbox;
    std::optional<Rabbit> m_rabbit;
    std::optional<FaultProxy> m_proxy;
    std::shared_ptr<const workspace::Workspace> m_direct;
    std::shared_ptr<const workspace::Workspace> m_measured;
};

} // namespace weir::testing
