#pragma once

#include "core/engine/metrics/snapshot.h"

namespace weir::metrics {

/// Turns cumulative snapshots into rates over time, for the last hour, across runs of the engine.
class Timeline
{
public:
    struct Sample
    {
        Timestamp time;
        double seconds = 0;          ///< Since the sample before.
        std::optional<Tally> judged; ///< Empty while no stage was running.
        ConsumerTally handled;
        /// Held back and judged, as in `processes`.
        std::vector<std::pair<float, float>> byProcess;
        std::optional<std::int64_t> backlog; ///< Empty while the bus gave no counts.
    };

    struct Process
    {
        std::string name;
        Tally total;
    };

    /// `inputs` are the entities whose depths add up to the backlog.
    explicit Timeline(std::vector<std::string> inputs) : m_inputs(std::move(inputs)) {}

    void observe(const EngineSnapshot &engine, const BusSnapshot &bus, Timestamp time);
    /// The next snapshot counts from zero again.
    void engineRestarted() { m_previous = {}; }
    /// Samples of earlier runs. They show in the charts, and count towards no total.
    void prepend(const std::vector<Sample> &earlier);

    const std::deque<Sample> &samples() const { return m_samples; }
    const std::vector<Process> &processes() const { return m_processes; }
    const Tally &total() const { return m_total; }
    const ConsumerTally &totalHandled() const { return m_totalHandled; }

    /// What a stage did in the last two seconds or so, and how long exactly that was.
    struct Recent
    {
        Tally tally;
        ConsumerTally handled;
        double seconds = 0;

        double rate(std::int64_t count) const { return seconds > 0 ? double(count) / seconds : 0; }
    };
    /// An empty name means all stages.
    Recent recent(std::string_view stage = {}) const;

private:
    struct Step
    {
        double seconds = 0;
        std::map<std::string, std::pair<Tally, ConsumerTally>> byStage;
    };

    void addProcesses(const DedupeFigures &now, const DedupeFigures &before, Sample &sample);

    std::vector<std::string> m_inputs;
    EngineSnapshot m_previous;
    std::deque<Sample> m_samples;
    std::deque<Step> m_steps;
    std::vector<Process> m_processes;
    Tally m_total;
    ConsumerTally m_totalHandled;
};

} // namespace weir::metrics
