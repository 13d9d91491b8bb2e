#pragma once

#include "core/engine/metrics/snapshot.h"
#include "core/project/project.h"

namespace weir::metrics {

struct Alert
{
    /// "dead_letter_growth", "backlog", "consumer_paused", "stage_waiting", "duplicate_rate_fall",
    /// "deletions_held", "feed_late" or "feed_small"
    std::string kind;
    std::string subject; ///< An entity, a consumer or a process.
    std::string text;
    bool isFiring = true;
    Timestamp time;

    bool isAboutFeed() const { return kind == "deletions_held" || kind.starts_with("feed_"); }
    /// The news that one about a feed has ended.
    Alert endedAt(Timestamp end) const;
};

/// Decides when an alert starts and ends. It has no clock and no I/O.
class Alerts
{
public:
    /// The usual share of duplicates, by stage and process.
    using Baselines = std::map<std::string, double>;

    explicit Alerts(const project::Project &project)
        : m_settings(project.alerts), m_inputs(project.stageInputs())
    {}

    /// Gives those that have started or ended. What cannot be seen now stays as it was.
    std::vector<Alert> observe(const EngineSnapshot &engine, const BusSnapshot &bus,
                               Timestamp time);
    /// The same for one stage's feeds, from all that fire for them now.
    std::vector<Alert> observeFeeds(const std::string &stage, const std::vector<Alert> &found,
                                    Timestamp time);
    std::vector<Alert> firing() const;
    /// Goes on with another project, whose stages count from zero. Alerts about what it lacks end.
    void follow(const project::Project &project);

    const Baselines &baselines() const { return m_baselines; }
    /// Those that it has already stand.
    void recall(Baselines earlier) { m_baselines.merge(earlier); }

private:
    void checkWaiting(const StageStatus &stage);
    void checkFolders(const std::vector<FolderStatus> &folders);
    void checkStuckDeletions(const StageStatus &stage);
    void checkDeadLetters(const dialect::EntityStatus &entity);
    void checkBacklog(const std::string &input, std::int64_t depth, const EngineSnapshot &engine);
    void checkDuplicates(const StageStatus &stage, const std::string &process, const Tally &total);
    bool isFiring(const char *kind, const std::string &subject) const
    {
        return m_firing.contains({kind, subject});
    }
    void set(const char *kind, const std::string &subject, bool fires, std::string text);

    project::AlertSettings m_settings;
    std::vector<std::string> m_inputs;
    Timestamp m_time;
    std::map<std::string, Timestamp> m_waitedAt;
    std::optional<Timestamp> m_countedAt;
    std::map<std::string, std::deque<std::pair<Timestamp, std::int64_t>>> m_deadLetters;
    std::map<std::string, Tally> m_judged; ///< As it was when each process was last looked at.
    Baselines m_baselines;
    std::map<std::pair<std::string, std::string>, Alert> m_firing;
    std::vector<Alert> m_news;
};

} // namespace weir::metrics
