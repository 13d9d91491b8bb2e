#include "core/engine/metrics/health.h"

namespace weir::metrics {

void Health::observe(const EngineSnapshot &engine, Timestamp time)
{
    using State = StageStatus::State;
    // A stage runs for a moment each time that it tries again, which is no end of the trouble.
    constexpr std::chrono::seconds timeToRecover(5);
    std::erase_if(m_stages, [&engine](const auto &entry) { return !engine.stage(entry.first); });
    for (const StageStatus &status : engine.stages) {
        Stage &stage = m_stages[status.name];
        const bool hasFailed = status.state == State::Failed;
        const bool standsBy = !hasFailed && !status.standsByFor.empty();
        const bool isPaused = !hasFailed
                              && (status.state == State::Paused || !status.pausedBy.empty()
                                  || (status.state == State::Running && status.hasPausedItself()));
        stage.state = standsBy ? "standby" : isPaused ? "paused" : nameOf(status.state);
        if (!standsBy && !isPaused && status.state != State::Running) {
            stage.troubledSince = stage.troubledSince.value_or(time);
            stage.troubledAt = time;
        } else if (time - stage.troubledAt > timeToRecover) {
            stage.troubledSince.reset();
        }
        stage.isGood =
            !hasFailed
            && (!stage.troubledSince || stage.troubledAt - *stage.troubledSince < troubleTimeout);
    }
}

bool Health::isGood() const
{
    return std::ranges::all_of(m_stages, [](const auto &entry) { return entry.second.isGood; });
}

bool Health::isGood(const std::string &stage) const
{
    const auto found = m_stages.find(stage);
    return found == m_stages.end() || found->second.isGood;
}

json::Node Health::toJson() const
{
    using json::Node;
    Node stages = Node::object();
    for (const auto &[name, stage] : m_stages)
        stages.add(
            name,
            Node::object().add("state", stage.state).add("healthy", Node::boolean(stage.isGood)));
    return Node::object().add("healthy", Node::boolean(isGood())).add("stages", std::move(stages));
}

} // namespace weir::metrics
