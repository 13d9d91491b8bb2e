#include "core/engine/team/monitor.h"

#include "core/engine/team/roster.h"

namespace weir::team {

Monitor::Monitor(std::shared_ptr<const workspace::Workspace> workspace,
                 std::function<void()> onEngines)
    : m_workspace(std::move(workspace)), m_onEngines(std::move(onEngines)),
      m_worker("team monitor", [this](const std::stop_token &stop) { run(stop); })
{}

std::optional<Monitor::Sight> Monitor::take()
{
    return m_sight.update([](std::optional<Sight> &sight) { return std::exchange(sight, {}); });
}

void Monitor::run(const std::stop_token &stop)
{
    constexpr Milliseconds withoutLogs = std::chrono::seconds(30);
    constexpr Milliseconds betweenWantedLooks(700);
    Channel channel(*m_workspace, stop);
    Roster roster(channel);
    for (bool goesOn = true, hasRecalled = false; goesOn;) {
        const Result<> outcome = roster.update();
        if (outcome && !hasRecalled) {
            const Result<> recalled = roster.recallEarlier();
            hasRecalled = recalled || isUnavailable(recalled.error());
        }
        Sight sight{roster.engines(), outcome ? std::nullopt : std::optional(outcome.error())};
        const bool hasEngines = !sight.engines.empty();
        m_sight.set(std::move(sight));
        if (hasEngines)
            m_onEngines();

        if (m_looksWanted > 0 && --m_looksWanted > 0 && outcome) {
            goesOn = channel.wait(betweenWantedLooks);
            continue;
        }
        m_looksWanted = outcome ? m_looksWanted.load() : 0;
        goesOn = channel.wait(outcome                          ? roster.untilNextHeartbeat()
                              : isUnavailable(outcome.error()) ? withoutLogs
                                                               : heartbeatInterval,
                              [this] { return m_looksWanted > 0; });
    }
}

} // namespace weir::team
