#include "core/operations/deadletters/run/job_progress.h"

namespace weir::deadletters {

JobProgress::JobProgress(Journal journal, JobRecord job, std::vector<Item> items)
    : m_journal(std::move(journal)), m_job(std::move(job)), m_items(std::move(items))
{}

std::vector<Item *> JobProgress::openItems(std::size_t most)
{
    std::vector<Item *> open;
    for (Item &item : m_items) {
        if (item.isOpen() && open.size() < most)
            open.push_back(&item);
    }
    return open;
}

void JobProgress::mark(Item &item, Item::State state, std::string note, const Message *copy)
{
    m_job.counts.add(item.state, -1);
    m_job.counts.add(state);
    item.state = state;
    if (!note.empty() || item.note != repeatNote)
        item.note = std::move(note);
    item.changed = now();
    m_unsaved.push_back({&item, copy});
}

Result<> JobProgress::save(bool isSynced)
{
    if (m_unsaved.empty())
        return {};
    return m_journal.record(m_job, std::exchange(m_unsaved, {}), isSynced);
}

} // namespace weir::deadletters
