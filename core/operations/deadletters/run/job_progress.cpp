#include "core/operations/deadletters/run/job_progress.h"

#include <algorithm>

namespace weir::deadletters {
namespace {

void moveChanges(std::vector<Journal::Change> &from, std::vector<Journal::Change> &to)
{
    if (to.empty())
        return to.swap(from);
    to.insert(to.end(), std::move_iterator(from.begin()), std::move_iterator(from.end()));
    from.clear();
}

} // namespace

JobProgress::JobProgress(Journal forReading, Journal forWriting, JobRecord job)
    : m_journal(std::move(forReading)), m_job(std::move(job)), m_writing(std::move(forWriting)),
      m_jobAsWritten(m_job)
{}

Result<std::vector<Wanted>> JobProgress::openItems(std::int64_t first, std::int64_t last,
                                                   std::int64_t most) const
{
    std::vector<Wanted> open;
    most = std::min(most, m_job.counts.remaining());
    if (most <= 0)
        return open;
    open.reserve(most); // Growing would hold them twice for a moment.
    const auto take = [&](const Item &item) {
        if (item.number <= last && item.isOpen())
            open.push_back(
                {item.position, std::int32_t(item.number), item.state != Item::State::Waiting});
        return item.number < last && std::ssize(open) < most;
    };
    WEIR_TRY(m_journal.items(m_job.id, take, first));
    return open;
}

Result<std::vector<Item>> JobProgress::load(std::span<const Wanted> wanted) const
{
    std::vector<std::int64_t> numbers(wanted.size());
    std::ranges::transform(wanted, numbers.begin(), &Wanted::number);
    return load(numbers);
}

void JobProgress::mark(Item &item, Item::State state, std::string note, const Message *copy)
{
    m_job.counts.add(item.state, -1);
    m_job.counts.add(state);
    item.state = state;
    if (!note.empty() || item.note != repeatNote)
        item.note = std::move(note);
    m_marked.push_back({item.number, state, item.note, item.newId, now(),
                        copy ? std::optional(copy->encode()) : std::nullopt});
}

Future<> JobProgress::startSaving(bool isSynced)
{
    m_pile.update([&](Pile &pile) {
        moveChanges(m_marked, pile.changes);
        pile.isSynced = pile.isSynced || isSynced;
        pile.usedTransactions = m_job.usedTransactions;
    });
    return m_disk.start([this] { return writePile(); });
}

Result<> JobProgress::writePile()
{
    m_pile.update([this](Pile &pile) {
        moveChanges(pile.changes, m_unwritten.changes);
        m_unwritten.isSynced = std::exchange(pile.isSynced, false) || m_unwritten.isSynced;
        m_jobAsWritten.usedTransactions = pile.usedTransactions;
    });
    if (!m_unwritten.changes.empty())
        WEIR_TRY(m_writing.record(m_jobAsWritten, m_unwritten.changes, m_unwritten.isSynced));
    m_unwritten.changes.clear();
    m_unwritten.isSynced = false;
    return {};
}

} // namespace weir::deadletters
