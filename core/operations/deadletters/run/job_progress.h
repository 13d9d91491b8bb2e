#pragma once

#include "core/operations/deadletters/history/journal.h"

#include <span>

namespace weir::deadletters {

/// The items of a running job. What it is told lasts once `save` has succeeded.
class JobProgress
{
public:
    JobProgress(Journal journal, JobRecord job, std::vector<Item> items);

    const Journal &journal() const { return m_journal; }
    JobRecord &job() { return m_job; }
    std::span<Item> items() { return m_items; }
    /// Up to `most` of the items that have no outcome yet, in order.
    std::vector<Item *> openItems(std::size_t most = SIZE_MAX);

    /// `copy` must live until the next `save`.
    void mark(Item &item, Item::State state, std::string note = {}, const Message *copy = nullptr);
    /// Copies always reach the disk before it returns; other changes only if `isSynced`.
    Result<> save(bool isSynced = false);

private:
    Journal m_journal;
    JobRecord m_job;
    std::vector<Item> m_items;
    std::vector<Journal::Change> m_unsaved;
};

} // namespace weir::deadletters
