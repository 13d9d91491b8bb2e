#pragma once

#include "core/bus/dialect/entity.h"
#include "core/engine/dedupe/key.h"
#include "core/engine/metrics/consumer_figures.h"
#include "core/engine/metrics/folder_status.h"
#include "core/engine/metrics/tally.h"

#include <deque>
#include <map>

namespace weir::metrics {

/// A message that went out as new or changed.
struct Change
{
    std::uint64_t number = 0; ///< Rises within its stage.
    Timestamp time;
    std::string stage;
    dedupe::Key key;
    dedupe::Verdict verdict = dedupe::Verdict::New;
    std::string summary;
    bool deletes = false;
};

struct DedupeFigures
{
    static constexpr std::size_t maxProcesses = 64;
    static constexpr std::size_t maxChanges = 100;

    Tally total;
    std::int64_t deleted = 0; ///< Forwarded deletions. Those of a snapshot are in no tally.
    std::map<std::string, Tally> byProcess; ///< The first ones seen.
    std::deque<Change> recentChanges;       ///< A sample, the newest last.

    void count(const std::string &process, dedupe::Verdict verdict);
    void add(Change change);
};

// The topics of a stage's warnings about deletions. The process's name follows.
constexpr const char *heldDeletionsTopic = "deletions ";
constexpr const char *stuckDeletionsTopic = "stuck deletions ";

struct StageStatus
{
    /// It is `Waiting` for its destination, or for another engine to leave its input.
    enum class State { Starting, Running, Paused, Reconnecting, Stopped, Failed, Waiting };

    std::string name;
    std::string input;
    State state = State::Starting;
    std::optional<Error> problem;         ///< Why it failed, waits or is reconnecting.
    std::optional<bool> usesTransactions; ///< Known once it has connected.
    std::int64_t unknownOutcomes = 0;     ///< Messages whose commit went out and got no answer.
    bool waitsForLocks = false;           ///< Its input has only messages that others hold.
    std::optional<SteadyClock::time_point> firstReceipt;
    std::optional<SteadyClock::time_point> lastSettlement;
    DedupeFigures dedupe;
    std::optional<ConsumerFigures> consumer; ///< Only a consumer has them.
    std::string whyNoTransactions;           ///< If the bus has said.
    std::string whyResending; ///< Why each key's next message goes out as changed, if it does.
    Timestamp resendingSince;
    bool seesLockedMessages = true; ///< False if the bus answers no peek.
    int concurrency = 1;
    std::string pausedBy;    ///< Who has paused it until further notice, and when.
    std::string standsByFor; ///< The engine that runs it instead.
    /// What an operator should know although the stage works, by its topic.
    std::map<std::string, std::string> warnings;

    bool hasPausedItself() const { return consumer && consumer->pausedAfter > 0; }
};

/// In lower case.
const char *nameOf(StageStatus::State state);
/// An unknown name is taken for `Running`.
StageStatus::State stageStateNamed(std::string_view name);

/// Totals are cumulative, so a skipped snapshot loses no count.
struct EngineSnapshot
{
    std::vector<StageStatus> stages;
    std::vector<FolderStatus> folders; ///< Those that it watches.

    const StageStatus *stage(std::string_view name) const;
    Tally total() const;
    std::int64_t deleted() const;
    /// How many messages have left the inputs of all stages, consumers included.
    std::int64_t settled() const;
    /// From the first receipt to the last settlement.
    double busySeconds() const;
};

struct BusSnapshot
{
    std::vector<dialect::EntityStatus> entities;
    std::optional<Timestamp> readAt;
    std::optional<Error> problem; ///< Of the last attempt; the counts are then from an earlier one.
    std::vector<std::string> warnings;
    std::map<std::string, std::string> errorQueues; ///< By path, with their frameworks.

    const dialect::EntityCounts *countsOf(std::string_view path) const;
    /// What waits in these entities. Empty without fresh counts.
    std::optional<std::int64_t> backlogOf(const std::vector<std::string> &inputs) const;
};

} // namespace weir::metrics
