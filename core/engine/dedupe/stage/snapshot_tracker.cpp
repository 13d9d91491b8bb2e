#include "core/engine/dedupe/stage/snapshot_tracker.h"

#include <algorithm>

namespace weir::engine {
namespace {

using dedupe::Case;
using dedupe::FeedMark;
using dedupe::Snapshot;

void rememberEarlier(Snapshot &snapshot, const std::string &id)
{
    constexpr std::size_t mostEarlier = 200;
    snapshot.earlier.push_back(FeedMark::tagOf(id));
    if (snapshot.earlier.size() > mostEarlier)
        snapshot.earlier.erase(snapshot.earlier.begin());
}

// A copy of a row gets a new position, however old its snapshot is, so it can begin none.
void takeRow(Snapshot &snapshot, const Case &row)
{
    const dialect::Position position =
        row.mayBeStale ? row.position : dialect::Position{row.position.enqueuedMs, 0};
    if (row.feed.id != snapshot.id) {
        if (row.feed.isCopy
            || std::ranges::count(snapshot.earlier, FeedMark::tagOf(row.feed.id)) > 0)
            return;
        if (position < snapshot.start)
            return rememberEarlier(snapshot, row.feed.id);
        if (!snapshot.id.empty())
            rememberEarlier(snapshot, snapshot.id);
        snapshot = {.process = snapshot.process,
                    .id = row.feed.id,
                    .start = position,
                    .baseline = snapshot.baseline,
                    .earlier = snapshot.earlier};
    }
    if (snapshot.state != Snapshot::State::Arriving)
        return;
    snapshot.start = std::min(snapshot.start, position);
    snapshot.size = std::max(snapshot.size, row.feed.size);
    ++snapshot.judged;
}

void takeDecision(Snapshot &snapshot, const dedupe::Decision &decision)
{
    if (decision.process != snapshot.process || decision.snapshot != snapshot.id
        || snapshot.state != Snapshot::State::Held)
        return;
    snapshot.state = decision.approves ? Snapshot::State::Deleting : Snapshot::State::Refused;
    snapshot.decidedBy = decision.by;
}

bool mayDelete(const Snapshot &snapshot, const Case &absence)
{
    return absence.feed.id == snapshot.id
           && (snapshot.state == Snapshot::State::Deleting
               || snapshot.state == Snapshot::State::Done);
}

} // namespace

Result<> SnapshotTracker::follow(std::span<Case> cases, std::span<const dedupe::Decision> decisions)
{
    WEIR_TRY(orderArrivals(cases));
    std::map<std::string, std::vector<Case *>> marked;
    for (Case &current : cases) {
        if (current.feed.isSnapshot)
            marked[current.key.process].push_back(&current);
    }
    for (const dedupe::Decision &decision : decisions)
        marked[decision.process];

    for (const auto &ofProcess : marked) {
        WEIR_ASSIGN(const Snapshot snapshot, edit(ofProcess.first, [&](Snapshot &edited) {
                        for (const Case *row : ofProcess.second) {
                            if (!row->deletes)
                                takeRow(edited, *row);
                        }
                        for (const dedupe::Decision &decision : decisions)
                            takeDecision(edited, decision);
                    }));
        bool hasRows = false;
        for (Case *current : ofProcess.second) {
            hasRows = hasRows || !current->isAbsence;
            if (current->isAbsence && mayDelete(snapshot, *current))
                current->position = snapshot.start;
        }
        activity.update([&](Activity &since) {
            if (hasRows || !decisions.empty())
                since.processes.insert(snapshot.process);
            since.mayBeWhole =
                since.mayBeWhole || !decisions.empty()
                || (hasRows && snapshot.size > 0 && snapshot.judged >= snapshot.size);
        });
    }
    return {};
}

// Where a position is only the time of arrival, it must still tell what came before a snapshot from
// what came after: within one millisecond, and whatever the clock does.
Result<> SnapshotTracker::orderArrivals(std::span<Case> cases)
{
    for (Case &current : cases) {
        if (current.mayBeStale)
            continue;
        if (!m_latestArrivalMs) {
            WEIR_ASSIGN(const std::vector<Snapshot> snapshots, all());
            m_latestArrivalMs = 0;
            for (const Snapshot &snapshot : snapshots)
                m_latestArrivalMs = std::max(*m_latestArrivalMs, snapshot.start.enqueuedMs);
        }
        const bool begins = current.feed.isSnapshot && m_idsSeen.insert(current.feed.id).second;
        current.position.enqueuedMs =
            std::max(current.position.enqueuedMs, *m_latestArrivalMs + (begins ? 1 : 0));
        m_latestArrivalMs = current.position.enqueuedMs;
    }
    return {};
}

Result<> SnapshotTracker::countNewKeys(std::span<const Case> cases)
{
    std::map<std::string, std::map<std::string, std::int64_t>> added;
    for (const Case &row : cases) {
        if (row.feed.isSnapshot && row.news == Case::News::New)
            ++added[row.key.process][row.feed.id];
    }
    for (auto &ofProcess : added)
        WEIR_TRY(edit(ofProcess.first, [&](Snapshot &snapshot) {
            snapshot.added += ofProcess.second[snapshot.id];
        }));
    return {};
}

Result<std::vector<Snapshot>> SnapshotTracker::all()
{
    WEIR_ASSIGN(std::vector<Snapshot> snapshots, m_store.snapshots());
    for (const Snapshot &snapshot : snapshots)
        WEIR_TRY(tellLedger(snapshot));
    return snapshots;
}

Result<Snapshot> SnapshotTracker::edit(const std::string &process,
                                       const std::function<void(Snapshot &)> &change)
{
    WEIR_ASSIGN(Snapshot snapshot, m_store.editSnapshot(process, change));
    WEIR_TRY(tellLedger(snapshot));
    return snapshot;
}

Result<> SnapshotTracker::tellLedger(const Snapshot &snapshot)
{
    const std::pair news(snapshot.id, snapshot.state);
    if (snapshot.id.empty() || std::exchange(m_told[snapshot.process], news) == news)
        return {};
    return m_ledger.note(snapshot);
}

Result<> doubtSnapshots(dedupe::StateStore &store)
{
    WEIR_ASSIGN(const std::vector<Snapshot> snapshots, store.snapshots());
    for (const Snapshot &known : snapshots) {
        WEIR_TRY(store.editSnapshot(known.process, [](Snapshot &snapshot) {
            snapshot.start = {};
            if (snapshot.state != Snapshot::State::Done
                && snapshot.state != Snapshot::State::Refused)
                snapshot.state = Snapshot::State::Doubted;
        }));
    }
    return {};
}

} // namespace weir::engine
