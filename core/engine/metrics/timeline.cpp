#include "core/engine/metrics/timeline.h"

#include <algorithm>

namespace weir::metrics {
namespace {

constexpr std::chrono::hours kept(1);
constexpr std::size_t maxSamples = 8000;
constexpr std::size_t recentSteps = 4;

ConsumerTally handledBy(const StageStatus *stage)
{
    return stage && stage->consumer ? stage->consumer->total : ConsumerTally();
}

} // namespace

void Timeline::observe(const EngineSnapshot &engine, const BusSnapshot &bus, Timestamp time)
{
    const double seconds =
        m_samples.empty() ? 0 : std::max(toSeconds(time - m_samples.back().time), 0.0);
    Sample sample{.time = time, .seconds = seconds, .backlog = bus.backlogOf(m_inputs)};
    Step step{seconds};
    const DedupeFigures nothing;
    for (const StageStatus &stage : engine.stages) {
        const StageStatus *earlier = m_previous.stage(stage.name);
        const DedupeFigures &before = earlier ? earlier->dedupe : nothing;
        const Tally added = stage.dedupe.total - before.total;
        const ConsumerTally handled = handledBy(&stage) - handledBy(earlier);
        if (stage.state == StageStatus::State::Running || added.received() + handled.settled() > 0)
            sample.judged = sample.judged.value_or(Tally()) += added;
        sample.handled += handled;
        step.byStage[stage.name] = {added, handled};
        m_totalHandled += handled;
        m_total += added;
        addProcesses(stage.dedupe, before, sample);
    }
    m_previous = engine;

    m_steps.push_back(std::move(step));
    if (m_steps.size() > recentSteps)
        m_steps.pop_front();
    m_samples.push_back(std::move(sample));
    while (m_samples.size() > maxSamples || time - m_samples.front().time > kept)
        m_samples.pop_front();
}

Timeline::Recent Timeline::recent(std::string_view stage) const
{
    Recent sum;
    for (const Step &step : m_steps) {
        sum.seconds += step.seconds;
        for (const auto &[name, tally] : step.byStage) {
            if (!stage.empty() && name != stage)
                continue;
            sum.tally += tally.first;
            sum.handled += tally.second;
        }
    }
    return sum;
}

void Timeline::addProcesses(const DedupeFigures &now, const DedupeFigures &before, Sample &sample)
{
    for (const auto &[name, tally] : now.byProcess) {
        const auto earlier = before.byProcess.find(name);
        const Tally added = earlier == before.byProcess.end() ? tally : tally - earlier->second;
        const std::size_t index =
            std::ranges::find(m_processes, name, &Process::name) - m_processes.begin();
        if (added.received() == 0 || index >= DedupeFigures::maxProcesses)
            continue;
        if (index == m_processes.size())
            m_processes.push_back({name});
        m_processes[index].total += added;
        sample.byProcess.resize(m_processes.size());
        sample.byProcess[index].first += float(added.heldBack());
        sample.byProcess[index].second += float(added.heldBack() + added.forwarded());
    }
}

void Timeline::prepend(const std::vector<Sample> &earlier)
{
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile the views of GCC 12
    for (auto sample = earlier.rbegin(); sample != earlier.rend(); ++sample) {
        if (m_samples.empty() || sample->time < m_samples.front().time)
            m_samples.push_front(*sample);
    }
}

} // namespace weir::metrics
