#pragma once

#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/ledger/recorder.h"
#include "core/support/threads/guarded.h"

#include <set>

namespace weir::engine {

/// Keeps each process's `Snapshot` in step with the messages that a stage judges. Owned by the
/// store's thread, for the life of one connection.
class SnapshotTracker
{
public:
    SnapshotTracker(dedupe::StateStore &store, ledger::Recorder &ledger)
        : m_store(store), m_ledger(ledger)
    {}

    /// Before the cases are judged. It also says which absences still count.
    Result<> follow(std::span<dedupe::Case> cases, std::span<const dedupe::Decision> decisions);
    /// Afterwards.
    Result<> countNewKeys(std::span<const dedupe::Case> cases);

    Result<std::vector<dedupe::Snapshot>> all();
    Result<dedupe::Snapshot> edit(const std::string &process,
                                  const std::function<void(dedupe::Snapshot &)> &change);

    /// What has happened since it was last taken. Any thread may use it.
    struct Activity
    {
        std::set<std::string> processes;
        bool mayBeWhole = false;
    };
    Guarded<Activity> activity;

private:
    Result<> orderArrivals(std::span<dedupe::Case> cases);
    Result<> tellLedger(const dedupe::Snapshot &snapshot);

    dedupe::StateStore &m_store;
    ledger::Recorder &m_ledger;
    std::map<std::string, std::pair<std::string, dedupe::Snapshot::State>> m_told;
    std::set<std::string> m_idsSeen;
    std::optional<std::int64_t> m_latestArrivalMs;
};

/// None of the store's snapshots so far may delete: another engine may know of later messages.
Result<> doubtSnapshots(dedupe::StateStore &store);

} // namespace weir::engine
