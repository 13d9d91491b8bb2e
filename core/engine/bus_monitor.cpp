#include "core/engine/bus_monitor.h"
#include "core/bus/catalog.h"
#include "core/project/workspace/error_queues.h"

namespace weir::engine {
namespace {

using namespace std::chrono_literals;

// A bus on which nothing has moved for a while is read less often, so that idling costs little.
constexpr Milliseconds quietAfter = 10s;
constexpr Milliseconds quietPause = 4s;

// On Azure reading an entity costs 10 of the namespace's 1,000 credits a second. This pace takes
// a twentieth of them at most.
Milliseconds pauseAfter(const metrics::BusSnapshot &bus, const workspace::Workspace &workspace)
{
    const std::int64_t entities = std::ssize(bus.entities);
    if (workspace.budget()->rate() > 0)
        return std::max<Milliseconds>(5s, entities * 200ms);
    return workspace.usesSandbox() ? std::max(500ms, entities * 1ms)
                                   : std::max<Milliseconds>(2s, entities * 20ms);
}

} // namespace

BusMonitor::BusMonitor(std::shared_ptr<const workspace::Workspace> workspace)
    : m_workspace(std::move(workspace)),
      m_worker("monitor", [this](const std::stop_token &stop) { run(stop); })
{}

metrics::BusSnapshot BusMonitor::snapshot() const
{
    metrics::BusSnapshot snapshot = m_snapshot.copy();
    const Milliseconds usualAge = pauseAfter(snapshot, *m_workspace);
    if (snapshot.readAt && !snapshot.problem
        && now() - *snapshot.readAt > usualAge + std::max(usualAge, quietPause) + 3s
                                          + std::ssize(snapshot.entities) * 50ms)
        snapshot.problem = Error{ErrorKind::Transient, "The bus has stopped answering."};
    return snapshot;
}

void BusMonitor::run(const std::stop_token &stop)
{
    std::unique_ptr<bus::Catalog> catalog;
    const auto read = [&]() -> Result<std::vector<dialect::EntityStatus>> {
        if (!catalog) {
            WEIR_ASSIGN(catalog, m_workspace->catalog(stop));
        }
        return catalog->entities();
    };
    workspace::ErrorQueues errorQueues;
    auto lastChange = SteadyClock::now();
    while (!stop.stop_requested()) {
        auto entities = read();
        const std::vector<std::string> warnings = m_workspace->warnings();
        const Milliseconds pause = m_snapshot.update([&](metrics::BusSnapshot &snapshot) {
            if (!entities
                || !std::ranges::equal(*entities, snapshot.entities, {},
                                       &dialect::EntityStatus::counts,
                                       &dialect::EntityStatus::counts))
                lastChange = SteadyClock::now();
            if (entities)
                snapshot = {*entities, now()};
            else
                snapshot.problem = entities.error();
            snapshot.warnings = warnings;
            snapshot.errorQueues = errorQueues.found();
            return pauseAfter(snapshot, *m_workspace);
        });
        if (entities) { // After the counts, which it must not hold up.
            errorQueues.update(*m_workspace, *entities, workspace::ErrorQueues::Among::All, stop);
            m_snapshot.update([&](metrics::BusSnapshot &snapshot) {
                snapshot.errorQueues = errorQueues.found();
            });
            if (m_measuresOldest)
                m_oldest.set(lookAtOldest(*m_workspace, *entities, oldest(), stop));
        }
        const bool isQuiet = SteadyClock::now() - lastChange > quietAfter;
        constexpr Milliseconds leastPause = 250ms;
        sleepFor(leastPause, stop);
        m_refreshWanted.waitUntil(std::identity(), stop,
                                  (isQuiet ? std::max(pause, quietPause) : pause) - leastPause);
        m_refreshWanted.set(false);
    }
}

} // namespace weir::engine
