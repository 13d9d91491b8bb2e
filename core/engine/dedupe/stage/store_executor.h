#pragma once

#include "core/bus/receiver.h"
#include "core/engine/dedupe/stage/ignored_fields.h"
#include "core/engine/dedupe/stage/snapshot_tracker.h"
#include "core/engine/dedupe/state_store.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/serial_executor.h"

namespace weir::engine {

/// Judges and confirms batches beside a stage's thread. All that piles up during one write to the
/// store shares the next, so the batches that are under way must have no key in common.
///
/// What a call is given belongs to that thread until its ticket is ready.
class StoreExecutor
{
public:
    StoreExecutor(IgnoredFields &fields, dedupe::StateStore &store, ledger::Recorder &ledger,
                  bool looksForDeletions)
        : m_fields(fields), m_store(store), m_ledger(ledger), m_snapshots(store, ledger),
          m_looksForDeletions(looksForDeletions)
    {}

    struct Judgement
    {
        std::vector<bus::Received> inputs;
        std::vector<dedupe::Case> cases;    ///< One for each input.
        std::vector<dedupe::Key> withdrawn; ///< Before any of the cases is judged.
        std::vector<dedupe::Decision> decisions;
        std::optional<dedupe::Evidence> evidence;
    };

    Future<> judge(Judgement &judgement);
    Future<> confirm(std::vector<dedupe::Case> &cases);
    Future<> use(const std::function<Result<>(dedupe::StateStore &)> &work)
    {
        return m_executor.start([this, work] { return work(m_store); });
    }
    /// These two are for the work that `use` is given.
    SnapshotTracker &snapshots() { return m_snapshots; }
    ledger::Recorder &ledger() { return m_ledger; }
    /// Call often.
    void pruneLedger();
    void waitForAll() { m_executor.waitForAll(); }

private:
    struct Request
    {
        const Judgement *judgement = nullptr; ///< Null for a confirmation.
        std::vector<dedupe::Case> *cases = nullptr;
        std::optional<Result<>> outcome;
    };
    using Requests = std::vector<std::shared_ptr<Request>>;

    Future<> start(const Request &request);
    void workOff();
    void workOff(const Requests &requests, bool judges);
    void readBody(dedupe::Case &current, const Message &input);
    Result<> judgeAll(const Requests &requests, std::vector<dedupe::Case> &cases);

    IgnoredFields &m_fields;
    dedupe::StateStore &m_store;
    ledger::Recorder &m_ledger;
    SnapshotTracker m_snapshots;
    bool m_looksForDeletions;
    SteadyClock::time_point m_nextPruning;
    Guarded<Requests> m_waiting;
    SerialExecutor m_executor{"store"};
};

} // namespace weir::engine
