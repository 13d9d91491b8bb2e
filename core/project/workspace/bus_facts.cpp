// What a workspace finds out about its bus once, and then remembers.
#include "core/bus/servicebus/atom_catalog.h"
#include "core/support/retry.h"
#include "core/bus/connection.h"
#include "core/bus/dialect/names.h"
#include "core/bus/catalog.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::workspace {

Result<std::unique_ptr<bus::Connection>> Workspace::connect(const std::stop_token &stop) const
{
    WEIR_ASSIGN(const dialect::Endpoint target, endpoint());
    WEIR_ASSIGN(
        auto connection,
        bus::Connection::open(target, {.stop = stop, .budget = m_budget, .layout = m_layout}));
    m_facts.update([&](Facts &facts) { facts.kind = connection->kind(); });
    if (!usesSandbox())
        tier(stop); // The budget depends on it.
    return connection;
}

Result<dialect::BusKind> Workspace::kind(const std::stop_token &stop) const
{
    if (const std::optional<dialect::BusKind> known = knownKind())
        return *known;
    WEIR_ASSIGN(const auto connection, bus::withRetries(stop, [&] { return connect(stop); }));
    connection->close();
    return connection->kind();
}

std::optional<dialect::BusKind> Workspace::knownKind() const
{
    return m_facts.update([](const Facts &facts) { return facts.kind; });
}

std::string Workspace::tier(const std::stop_token &stop) const
{
    if (knownKind() != dialect::BusKind::ServiceBus)
        return {};
    const std::scoped_lock oneAtATime(m_tierMutex);
    if (SteadyClock::now() < m_tierValidUntil)
        return m_tier;
    const Result<std::string> named = endpoint().and_then([&](const auto &target) {
        return bus::Administration(stop, {}, bus::Administration::briefly).tier(target);
    });
    m_tier = named.value_or(m_tier);
    const bool isFinal =
        named || (!bus::mayPass(named.error()) && named.error().kind != ErrorKind::Cancelled);
    m_tierValidUntil =
        isFinal ? SteadyClock::time_point::max() : SteadyClock::now() + std::chrono::minutes(5);
    if (m_tier == "Premium" && !m_project.creditsPerSecond)
        m_budget->setRate(0);
    return m_tier;
}

dialect::EntitySettings Workspace::settingsOf(const std::string &path,
                                              const std::stop_token &stop) const
{
    const dialect::EntitySettings *declared = m_project.entity(path);
    const dialect::EntitySettings assumed =
        declared ? *declared : dialect::EntitySettings{.path = path};
    if (knownKind() != dialect::BusKind::ServiceBus || (declared && !m_bus))
        return assumed;
    if (const auto known =
            m_facts.update([&](Facts &facts) { return facts.entities[caseFolded(path)]; }))
        return *known;
    const auto catalog = atomCatalog(*this, stop);
    const Result<dialect::EntityStatus> read =
        bus::withRetries(stop, [&] { return catalog->entity(path); });
    const dialect::EntitySettings settings = read ? read->settings : assumed;
    // The guess stands only where asking again would be refused again.
    if (read || read.error().kind == ErrorKind::Denied || read.error().kind == ErrorKind::Refused)
        m_facts.update([&](Facts &facts) { facts.entities[caseFolded(path)] = settings; });
    return settings;
}

} // namespace weir::workspace
