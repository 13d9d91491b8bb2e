#pragma once

#include "core/engine/metrics/prometheus.h"
#include "core/operations/monitoring/ledger_watch.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::monitoring {

Result<metrics::History> openHistory(const workspace::Workspace &workspace);

/// Raises alerts and keeps metrics, from the snapshots that it is shown. Any thread may call it,
/// and only `readLedgers` and the destructor wait: the disk and the webhook have threads of their
/// own.
class AlertMonitor
{
public:
    explicit AlertMonitor(std::shared_ptr<const workspace::Workspace> workspace);

    /// Gives the alerts that have started or ended.
    std::vector<metrics::Alert> observe(const metrics::EngineSnapshot &engine,
                                        const metrics::BusSnapshot &bus);
    /// Once the inputs are empty, so that the next `observe` knows of the last feed.
    void readLedgers(const metrics::EngineSnapshot &engine, const std::stop_token &stop);
    /// The next snapshot counts from zero again.
    void engineRestarted();
    /// As that, with another project's thresholds and webhook on the same bus. For one thread only.
    void follow(const std::shared_ptr<const workspace::Workspace> &workspace);
    void setProcessFigures(const metrics::ProcessFigures &figures);

    std::vector<metrics::Alert> firing() const;
    metrics::Health health() const;
    /// Empty until the totals of earlier runs have been read.
    std::optional<std::string> prometheusText() const;
    /// The last hour of earlier runs, once.
    std::vector<metrics::Timeline::Sample> takeEarlierSamples();
    /// What has gone wrong with the disk or the webhook since the last call.
    std::vector<std::string> takeProblems();

private:
    struct State
    {
        std::shared_ptr<const workspace::Workspace> workspace;
        std::optional<metrics::Alerts> alerts;
        metrics::Health health;
        metrics::ProcessFigures process;
        metrics::EngineSnapshot engine;
        bool countsFromZero = false; ///< The next snapshot is of another engine than that one.
        metrics::BusSnapshot bus;
        std::optional<Timestamp> observedAt;
        metrics::Totals totals;
        bool hasRecalled = false;
        metrics::History::Entry unsaved;
        std::vector<metrics::Timeline::Sample> earlier;
        std::deque<metrics::Alert> unsent;
        std::set<std::string> problems;
    };

    std::shared_ptr<const workspace::Workspace> currentWorkspace() const;
    void startCaller();
    void keepHistory(const std::stop_token &stop);
    Result<> recall(const metrics::History &history);
    void callWebhook(const std::stop_token &stop);
    void note(const Result<> &outcome);

    mutable Guarded<State> m_state;
    LedgerWatch m_ledgers;
    std::optional<Worker> m_keeper;
    std::optional<Worker> m_caller;
};

} // namespace weir::monitoring
