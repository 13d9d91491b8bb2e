#include "core/engine/metrics/snapshot.h"

#include "core/support/text.h"

#include <algorithm>

namespace weir::metrics {
namespace {

constexpr std::array stageStateNames{"starting", "running", "paused", "reconnecting",
                                     "stopped",  "failed",  "waiting"};

} // namespace

const char *nameOf(StageStatus::State state)
{
    return stageStateNames.at(std::size_t(state));
}

StageStatus::State stageStateNamed(std::string_view name)
{
    const auto *const found = std::ranges::find(stageStateNames, name);
    return found == stageStateNames.end() ? StageStatus::State::Running
                                          : StageStatus::State(found - stageStateNames.begin());
}

void DedupeFigures::count(const std::string &process, dedupe::Verdict verdict)
{
    ++total[verdict];
    if (!process.empty() && (byProcess.size() < maxProcesses || byProcess.contains(process)))
        ++byProcess[process][verdict];
}

void DedupeFigures::add(Change change)
{
    change.number = recentChanges.empty() ? 1 : recentChanges.back().number + 1;
    recentChanges.push_back(std::move(change));
    if (recentChanges.size() > maxChanges)
        recentChanges.pop_front();
}

const StageStatus *EngineSnapshot::stage(std::string_view name) const
{
    const auto found = std::ranges::find(stages, name, &StageStatus::name);
    return found == stages.end() ? nullptr : &*found;
}

Tally EngineSnapshot::total() const
{
    Tally sum;
    for (const StageStatus &stage : stages)
        sum += stage.dedupe.total;
    return sum;
}

std::int64_t EngineSnapshot::deleted() const
{
    std::int64_t count = 0;
    for (const StageStatus &each : stages)
        count += each.dedupe.deleted;
    return count;
}

std::int64_t EngineSnapshot::settled() const
{
    std::int64_t sum = total().received();
    for (const StageStatus &stage : stages)
        sum += stage.consumer ? stage.consumer->total.settled() : 0;
    return sum;
}

double EngineSnapshot::busySeconds() const
{
    auto first = SteadyClock::time_point::max();
    auto last = SteadyClock::time_point::min();
    for (const StageStatus &stage : stages) {
        first = std::min(first, stage.firstReceipt.value_or(first));
        last = std::max(last, stage.lastSettlement.value_or(last));
    }
    return first < last ? toSeconds(last - first) : 0;
}

const dialect::EntityCounts *BusSnapshot::countsOf(std::string_view path) const
{
    const auto found = std::ranges::find_if(entities, [path](const dialect::EntityStatus &entity) {
        return equalIgnoringCase(entity.settings.path, path);
    });
    return found == entities.end() ? nullptr : &found->counts;
}

std::optional<std::int64_t> BusSnapshot::backlogOf(const std::vector<std::string> &inputs) const
{
    if (!readAt || problem)
        return std::nullopt;
    std::int64_t backlog = 0;
    for (const std::string &input : inputs) {
        if (const dialect::EntityCounts *counts = countsOf(input))
            backlog += counts->active;
    }
    return backlog;
}

} // namespace weir::metrics
