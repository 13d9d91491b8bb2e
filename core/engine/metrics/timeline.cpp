#include "core/engine/metrics/timeline.h"

#include <algorithm>
#include <cmath>

namespace weir::metrics {
namespace {

constexpr std::chrono::hours kept(1);
constexpr std::size_t maxSamples = 8000;
constexpr std::size_t recentSteps = 4;
// Of another engine's words: when the next is overdue, when it can no longer correct the samples
// since the last, and when an engine that is no longer listed is forgotten.
constexpr std::chrono::seconds overdueAfter(8);
constexpr std::chrono::seconds correctableFor(20);
constexpr std::chrono::minutes forgottenAfter(5);

using StageCounts = std::pair<Tally, ConsumerTally>;

/// The part of each count that lies between two multiples of it, and never less than none. Parts
/// that adjoin lose nothing to rounding.
StageCounts partOf(StageCounts counts, double from, double to)
{
    const auto cut = [from, to](std::int64_t &count) {
        constexpr double most = 1e12; // No sum of such parts overflows.
        count = std::int64_t(std::clamp(
            std::round(double(count) * to) - std::round(double(count) * from), 0.0, most));
    };
    auto &[judged, handled] = counts;
    for (int verdict = 0; verdict <= int(dedupe::Verdict::DeadLettered); ++verdict)
        cut(judged[dedupe::Verdict(verdict)]);
    for (std::int64_t *count :
         {&handled.completed, &handled.retried, &handled.deadLettered, &handled.stale})
        cut(*count);
    return counts;
}

ConsumerTally handledBy(const StageStatus *stage)
{
    return stage && stage->consumer ? stage->consumer->total : ConsumerTally();
}

} // namespace

std::pair<double, double> Timeline::Sample::compared() const
{
    const Tally whole = judged.value_or(Tally());
    return {double(whole.heldBack()) + roundedOff.first,
            double(whole.heldBack() + whole.forwarded()) + roundedOff.second};
}

void Timeline::observe(const EngineSnapshot &engine, const BusSnapshot &bus, Timestamp time,
                       const std::vector<Heard> &others)
{
    const double seconds =
        m_samples.empty() ? 0 : std::max(toSeconds(time - m_samples.back().time), 0.0);
    const Step &step = m_steps.emplace_back(stepBetween(m_previous, engine, seconds));
    m_previous = engine;
    Sample sample{.time = time,
                  .seconds = seconds,
                  .byProcess = step.byProcess,
                  .backlog = bus.backlogOf(m_inputs)};
    for (const auto &[name, counts] : step.byStage) {
        if (step.wasRunning)
            sample.judged = sample.judged.value_or(Tally()) += counts.first;
        sample.handled += counts.second;
    }
    if (m_steps.size() > recentSteps)
        m_steps.pop_front();
    m_reported.push_back(sample);
    m_samples.push_back(std::move(sample));

    for (const Heard &heard : others)
        hear(heard, time);
    std::erase_if(m_others, [&](const auto &entry) {
        return time - entry.second.heardAt > forgottenAfter
               && std::ranges::count(others, entry.first, &Heard::id) == 0;
    });
    const auto tail = m_samples.end() - std::ssize(m_reported);
    std::ranges::copy(m_reported, tail);
    for (auto &[id, other] : m_others) {
        if (time - other.heardAt > overdueAfter)
            other.pace.reset();
        if (other.pace)
            spread(*other.pace, other.heardAt, tail, m_samples.end());
    }

    while (m_samples.size() > maxSamples || time - m_samples.front().time > kept)
        m_samples.pop_front();
    while (m_reported.size() > m_samples.size() || time - m_reported.front().time > correctableFor)
        m_reported.pop_front();
}

Timeline::Step Timeline::stepBetween(const EngineSnapshot &before, const EngineSnapshot &after,
                                     double seconds)
{
    using enum StageStatus::State;
    Step step{seconds};
    const DedupeFigures nothing;
    for (const StageStatus &stage : after.stages) {
        const StageStatus *earlier = before.stage(stage.name);
        const DedupeFigures &figures = earlier ? earlier->dedupe : nothing;
        const auto [added, handled] = partOf(
            {stage.dedupe.total - figures.total, handledBy(&stage) - handledBy(earlier)}, 0, 1);
        const bool hasWorked = added.received() + handled.settled() > 0;
        step.wasRunning = step.wasRunning || hasWorked || stage.state == Running;
        if (hasWorked
            || (stage.state != Stopped && stage.state != Failed && stage.standsByFor.empty()))
            step.byStage[stage.name] = {added, handled};
        m_totalHandled += handled;
        m_total += added;
        addProcesses(stage.dedupe, figures, step);
    }
    return step;
}

// The rate comes from its clock and the place on the chart from ours, so they need not agree.
void Timeline::hear(const Heard &heard, Timestamp time)
{
    const auto [entry, isNew] = m_others.try_emplace(heard.id);
    Other &other = entry->second;
    if (!isNew && (heard.sent <= other.sent || heard.reloads < other.reloads))
        return;
    if (heard.reloads != other.reloads)
        other.previous = {};
    Step step = stepBetween(other.previous, *heard.snapshot, toSeconds(heard.sent - other.sent));
    const bool hasRate =
        !isNew && std::max(time - other.heardAt, heard.sent - other.sent) <= correctableFor;
    if (hasRate)
        spread(step, other.heardAt, m_reported.begin(), m_reported.end());
    other = {*heard.snapshot, heard.reloads, heard.sent, time};
    if (!hasRate || !heard.isRunning)
        return;
    // Nothing more is expected of a stage that has paused since.
    step.wasRunning = false;
    for (auto &[name, counts] : step.byStage) {
        if (heard.snapshot->stage(name)->state == StageStatus::State::Running)
            step.wasRunning = true;
        else
            counts = {};
    }
    other.pace = std::move(step);
}

void Timeline::spread(const Step &step, Timestamp start, std::deque<Sample>::iterator sample,
                      const std::deque<Sample>::iterator &end)
{
    for (; step.wasRunning && sample != end; ++sample) {
        if (sample->time <= start)
            continue;
        const double share = sample->seconds / step.seconds;
        const double to = toSeconds(sample->time - start) / step.seconds;
        for (const auto &[name, counts] : step.byStage) {
            const auto [judged, handled] = partOf(counts, to - share, to);
            sample->judged = sample->judged.value_or(Tally()) += judged;
            sample->handled += handled;
            const Tally &all = counts.first;
            sample->roundedOff.first += double(all.heldBack()) * share - double(judged.heldBack());
            sample->roundedOff.second += double(all.heldBack() + all.forwarded()) * share
                                         - double(judged.heldBack() + judged.forwarded());
        }
        sample->byProcess.resize(std::max(sample->byProcess.size(), step.byProcess.size()));
        for (std::size_t i = 0; i < step.byProcess.size(); ++i) {
            sample->byProcess[i].first += step.byProcess[i].first * float(share);
            sample->byProcess[i].second += step.byProcess[i].second * float(share);
        }
    }
}

Timeline::Recent Timeline::recent(std::string_view stage) const
{
    double ownSeconds = 0;
    for (const Step &step : m_steps)
        ownSeconds += step.seconds;
    // Over so long a time, even a trickle comes to whole messages.
    constexpr double commonSeconds = 1000;
    Recent sum{.seconds = m_others.empty() ? ownSeconds : commonSeconds};
    const auto add = [&](const Step &step, double seconds) {
        for (const auto &[name, counts] : step.byStage) {
            if (!stage.empty() && name != stage)
                continue;
            const auto [judged, handled] =
                partOf(counts, 0, seconds > 0 ? sum.seconds / seconds : 1);
            sum.tally += judged;
            sum.handled += handled;
            sum.isKnown = true;
        }
    };
    for (const Step &step : m_steps)
        add(step, ownSeconds);
    for (const auto &[id, other] : m_others) {
        if (other.pace)
            add(*other.pace, other.pace->seconds);
    }
    return sum;
}

void Timeline::addProcesses(const DedupeFigures &now, const DedupeFigures &before, Step &step)
{
    for (const auto &[name, tally] : now.byProcess) {
        const auto earlier = before.byProcess.find(name);
        const Tally added = earlier == before.byProcess.end() ? tally : tally - earlier->second;
        const std::size_t index =
            std::ranges::find(m_processes, name, &Process::name) - m_processes.begin();
        if (added.received() <= 0 || index >= DedupeFigures::maxProcesses)
            continue;
        if (index == m_processes.size())
            m_processes.push_back({name});
        m_processes[index].total += added;
        step.byProcess.resize(m_processes.size());
        step.byProcess[index].first += float(added.heldBack());
        step.byProcess[index].second += float(added.heldBack() + added.forwarded());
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
