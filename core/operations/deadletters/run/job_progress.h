#pragma once

#include "core/operations/deadletters/history/journal.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/serial_executor.h"

namespace weir::deadletters {

/// All that a job keeps in memory of an item that it has yet to reach.
struct Wanted
{
    dialect::Position position;
    std::int32_t number = 0;
    bool mayHaveLeft = false; ///< Its removal may have gone through.
    bool isFound = false;
};

/// The items of a running job, which lie in the journal. What it is told lasts, and can be read
/// again, once it has been saved. Owned by the job's thread; it writes on one of its own.
class JobProgress
{
public:
    /// The two journals must have been opened apart.
    JobProgress(Journal forReading, Journal forWriting, JobRecord job);

    const Journal &journal() const { return m_journal; }
    JobRecord &job() { return m_job; }
    /// Up to `most` of the items from `first` to `last` that have no outcome yet, in order.
    Result<std::vector<Wanted>> openItems(std::int64_t first, std::int64_t last,
                                          std::int64_t most = INT64_MAX) const;
    Result<std::vector<Item>> load(std::span<const std::int64_t> numbers) const
    {
        return m_journal.itemsAt(m_job.id, numbers);
    }
    Result<std::vector<Item>> load(std::span<const Wanted> wanted) const;

    void mark(Item &item, Item::State state, std::string note = {}, const Message *copy = nullptr);
    /// Saves all that has been marked, in one write with whatever else waits for the disk. Copies
    /// are always synced; other changes only if `isSynced`. What fails goes with the next.
    Future<> startSaving(bool isSynced = false);
    Result<> save() { return startSaving().result(); }

private:
    struct Pile
    {
        std::vector<Journal::Change> changes;
        bool isSynced = false;
        bool usedTransactions = false;
    };

    Result<> writePile();

    Journal m_journal;
    JobRecord m_job;
    std::vector<Journal::Change> m_marked;
    Guarded<Pile> m_pile;

    // The disk's thread has these.
    Journal m_writing;
    JobRecord m_jobAsWritten;
    Pile m_unwritten;
    SerialExecutor m_disk{"journal"};
};

} // namespace weir::deadletters
