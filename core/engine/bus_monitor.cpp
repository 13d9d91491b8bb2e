#include "core/engine/bus_monitor.h"

#include "core/bus/administration.h"

namespace weir::engine {
namespace {

using namespace std::chrono_literals;

// On Azure reading an entity costs 10 of the namespace's 1,000 credits a second. This pace takes
// a twentieth of them at most.
Milliseconds pauseAfter(std::size_t entities, bool isSandbox)
{
    return isSandbox ? 500ms : std::max<Milliseconds>(5s, std::int64_t(entities) * 200ms);
}

} // namespace

BusMonitor::BusMonitor(std::shared_ptr<const workspace::Workspace> workspace)
    : m_workspace(std::move(workspace)),
      m_worker("monitor", [this](const std::stop_token &stop) { run(stop); })
{}

metrics::BusSnapshot BusMonitor::snapshot() const
{
    metrics::BusSnapshot snapshot = m_snapshot.copy();
    const Milliseconds usualAge = pauseAfter(snapshot.entities.size(), m_workspace->usesSandbox());
    if (snapshot.readAt && !snapshot.problem && now() - *snapshot.readAt > 2 * usualAge + 3s)
        snapshot.problem = Error{ErrorKind::Transient, "The bus has stopped answering."};
    return snapshot;
}

void BusMonitor::run(const std::stop_token &stop)
{
    bus::Administration administration(stop);
    while (!stop.stop_requested()) {
        auto entities = m_workspace->endpoint().and_then(
            [&](const dialect::Endpoint &endpoint) { return administration.entities(endpoint); });
        const std::vector<std::string> warnings = m_workspace->warnings();
        const std::size_t count = m_snapshot.update([&](metrics::BusSnapshot &snapshot) {
            if (entities)
                snapshot = {std::move(*entities), now()};
            else
                snapshot.problem = entities.error();
            snapshot.warnings = warnings;
            return snapshot.entities.size();
        });
        const auto due = SteadyClock::now() + pauseAfter(count, m_workspace->usesSandbox());
        while (SteadyClock::now() < due && sleepFor(250ms, stop)
               && !m_refreshWanted.exchange(false)) {
        }
    }
}

} // namespace weir::engine
