#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/engine/metrics/timeline.h"
#include <memory>

namespace weir::storage {
class Database;
}

namespace weir::metrics {

struct StageTotals
{
    Tally judged;
    ConsumerTally handled;

    StageTotals &operator+=(const StageTotals &other);
};
using Totals = std::map<std::string, StageTotals>;

/// The metrics that outlast a run. One thread at a time; several processes may share the file.
class History
{
public:
    static constexpr std::chrono::days retention{30};

    /// What happened over a few seconds of a running engine.
    struct Entry
    {
        Timestamp end;
        double seconds = 0;
        Totals added;
        std::optional<std::int64_t> backlog;
    };

    static Result<History> open(const std::string &path);

    Result<> add(const Entry &entry, const Alerts::Baselines &baselines) const;
    /// Of each stage, ever.
    Result<Totals> totals() const;
    Result<Totals> totalsSince(Timestamp time) const;
    Result<Alerts::Baselines> baselines() const;
    /// With an empty sample on each side of a time in which no engine ran.
    Result<std::vector<Timeline::Sample>> samplesSince(Timestamp time) const;

private:
    std::shared_ptr<storage::Database> m_database;
};

} // namespace weir::metrics
