// What a workspace finds out about its bus once, and then remembers.
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {

Result<std::unique_ptr<bus::Connection>> Workspace::connect(const std::stop_token &stop) const
{
    WEIR_ASSIGN(bus::Endpoint target, endpoint());
    if (!capabilities().amqp10) // The broker would log each refused attempt.
        target.transport = m_transport;
    WEIR_ASSIGN(auto connection, bus::Connection::open(target, {.stop = stop,
                                                                .budget = m_budget,
                                                                .layout = m_layout,
                                                                .findings = m_findings}));
    m_transport = &connection->transport();
    if (!usesSandbox())
        tier(stop); // The budget depends on it.
    return connection;
}

Result<bus::Capabilities> Workspace::learnCapabilities(const std::stop_token &stop) const
{
    if (capabilities().isAssumed) {
        WEIR_ASSIGN(const auto connection, withRetries(stop, [&] { return connect(stop); }));
        connection->close();
    }
    return capabilities();
}

Result<std::unique_ptr<bus::Catalog>> Workspace::catalog(const std::stop_token &stop) const
{
    WEIR_TRY(learnCapabilities(stop));
    return m_transport.load()->openCatalog(
        {.endpoint = [this] { return endpoint(); },
         .options = {.stop = stop, .budget = m_budget, .layout = m_layout},
         .tier = [this, stop] { return tier(stop); }});
}

std::string Workspace::tier(const std::stop_token &stop) const
{
    if (!capabilities().tiers)
        return {};
    const std::scoped_lock oneAtATime(m_tierMutex);
    if (SteadyClock::now() < m_tierValidUntil)
        return m_tier;
    const Result<std::string> named =
        m_transport.load()
            ->openCatalog({[this] { return endpoint(); }, {.stop = stop}, bus::Catalog::briefly})
            .and_then(&bus::Catalog::tier);
    m_tier = named.value_or(m_tier);
    const bool isFinal =
        named || (!mayPass(named.error()) && named.error().kind != ErrorKind::Cancelled);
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
    if (!capabilities().listing || (declared && !m_bus))
        return assumed;
    if (const auto known = m_settings.update([&](auto &all) { return all[caseFolded(path)]; }))
        return *known;
    const Result<dialect::EntityStatus> read = catalog(stop).and_then([&](const auto &opened) {
        return withRetries(stop, [&] { return opened->entity(path); });
    });
    const dialect::EntitySettings settings = read ? read->settings : assumed;
    // The guess stands only where asking again would be refused again.
    if (read || read.error().kind == ErrorKind::Denied || read.error().kind == ErrorKind::Refused)
        m_settings.update([&](auto &all) { all[caseFolded(path)] = settings; });
    return settings;
}

} // namespace weir::workspace
