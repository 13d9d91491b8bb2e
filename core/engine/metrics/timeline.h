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
        /// What `compared` would lose by the whole numbers in `judged`.
        std::pair<double, double> roundedOff;

        /// Held back and judged, of all processes, with other engines' fractions of a message.
        std::pair<double, double> compared() const;
    };

    struct Process
    {
        std::string name;
        Tally total;
    };

    /// The latest word of an engine elsewhere, which comes only every few seconds.
    struct Heard
    {
        std::string id;
        int reloads = 0; ///< Its counts begin again at each.
        Timestamp sent;  ///< By its own clock.
        bool isRunning = true;
        const EngineSnapshot *snapshot = nullptr;
    };

    /// `inputs` are the entities whose depths add up to the backlog.
    explicit Timeline(std::vector<std::string> inputs) : m_inputs(std::move(inputs)) {}

    void setInputs(const std::vector<std::string> &inputs) { m_inputs = inputs; }

    /// What one of the `others` did between two of its words is spread over the samples between
    /// them. Later samples have its last rate, until its next word corrects them or is overdue.
    /// What it did before its first word counts only towards the totals.
    void observe(const EngineSnapshot &engine, const BusSnapshot &bus, Timestamp time,
                 const std::vector<Heard> &others = {});
    /// The next snapshot counts from zero again.
    void engineRestarted() { m_previous = {}; }
    /// Samples of earlier runs. They show in the charts, and count towards no total.
    void prepend(const std::vector<Sample> &earlier);

    const std::deque<Sample> &samples() const { return m_samples; }
    const std::vector<Process> &processes() const { return m_processes; }
    const Tally &total() const { return m_total; }
    const ConsumerTally &totalHandled() const { return m_totalHandled; }

    /// What a stage did in the last two seconds or so, and how long exactly that was. With
    /// other engines, it is what their latest rates would come to over `seconds`.
    struct Recent
    {
        Tally tally;
        ConsumerTally handled;
        double seconds = 0;
        bool isKnown = false; ///< Some engine has it, and has reported.

        double rate(std::int64_t count) const { return seconds > 0 ? double(count) / seconds : 0; }
    };
    /// An empty name means all stages.
    Recent recent(std::string_view stage = {}) const;

private:
    struct Step
    {
        double seconds = 0;
        bool wasRunning = false;
        std::map<std::string, std::pair<Tally, ConsumerTally>> byStage;
        std::vector<std::pair<float, float>> byProcess;
    };

    struct Other
    {
        EngineSnapshot previous;
        int reloads = 0;
        Timestamp sent;
        Timestamp heardAt;
        std::optional<Step> pace; ///< Empty while its rate is not known.
    };

    /// Also adds it to the totals.
    Step stepBetween(const EngineSnapshot &before, const EngineSnapshot &after, double seconds);
    void addProcesses(const DedupeFigures &now, const DedupeFigures &before, Step &step);
    void hear(const Heard &heard, Timestamp time);
    /// Over the samples of that range which are later than `start`.
    static void spread(const Step &step, Timestamp start, std::deque<Sample>::iterator sample,
                       const std::deque<Sample>::iterator &end);

    std::vector<std::string> m_inputs;
    EngineSnapshot m_previous;
    std::deque<Sample> m_samples;
    std::deque<Sample> m_reported; ///< The last samples, without what is only expected of others.
    std::map<std::string, Other> m_others;
    std::deque<Step> m_steps;
    std::vector<Process> m_processes;
    Tally m_total;
    ConsumerTally m_totalHandled;
};

} // namespace weir::metrics
