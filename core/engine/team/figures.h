#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/engine/metrics/timeline.h"
#include "core/engine/team/engine_report.h"

namespace weir::team {

/// What a desk makes of the other engines' reports over time: their rates, their pipeline, and who
/// is missing. It has no I/O. `own` is always the desk's own engine.
class Figures
{
public:
    /// Gives the alerts that have started or ended.
    std::vector<metrics::Alert> hear(std::vector<EngineReport> engines,
                                     const metrics::EngineSnapshot &own, Timestamp time);
    /// Adds a sample to each timeline. `inputs` make up the backlog.
    void observe(const metrics::EngineSnapshot &own, const metrics::BusSnapshot &bus,
                 const std::vector<std::string> &inputs, Timestamp time);

    const std::vector<EngineReport> &engines() const { return m_engines; }
    /// Those that run, or of them those that have this stage.
    std::vector<const EngineReport *> running(std::string_view stage = {}) const;
    /// It is silent, and has raised an alert.
    bool isMissed(const EngineReport &engine) const { return m_firing.contains(engine.id); }
    std::vector<metrics::Alert> firing() const;

    /// With the stages that it lacks, of the engines that run, are missed or were seen to run.
    project::Project joinedTo(project::Project project) const;
    /// Each stage once, in the state of the engine that does most for it. A consumer's counts are
    /// summed, and its latencies are those of the slowest engine.
    metrics::EngineSnapshot summedWith(metrics::EngineSnapshot own) const;
    /// Of all engines, the desk's own included.
    metrics::Timeline &timeline() { return m_timeline; }
    const metrics::Timeline &timeline() const { return m_timeline; }
    /// Null unless that engine was seen to run.
    const metrics::Timeline *timelineOf(const std::string &id) const;

private:
    bool areStagesRun(const EngineReport &engine, const metrics::EngineSnapshot &own) const;
    void hearOfFeeds(std::vector<metrics::Alert> &news, Timestamp time);

    std::vector<EngineReport> m_engines;
    std::map<std::pair<std::string, std::string>, metrics::Alert> m_feedAlerts;
    // By id.
    std::map<std::string, bool> m_wasSeenRunning;
    std::map<std::string, metrics::Alert> m_firing;
    std::map<std::string, metrics::Timeline> m_timelines;
    metrics::Timeline m_timeline{std::vector<std::string>()};
};

/// Its host, and the last part of its data folder if another of `all` is on that host: "vm, e1".
std::string labelOf(const EngineReport &engine, const std::vector<EngineReport> &all);

/// Empty for an engine of which only the start is known, as heartbeats are soon gone.
std::optional<Timestamp> lastSignOf(const EngineReport &engine, Timestamp time);

} // namespace weir::team
