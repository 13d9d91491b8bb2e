#include "core/engine/consumer/readmodel/writer.h"

#include "core/engine/consumer/readmodel/model_file.h"
#include "core/support/digest.h"

namespace weir::readmodel {

using storage::Blob;

Result<> Writer::open(const std::string &path)
{
    const std::scoped_lock lock(m_mutex);
    if (m_database)
        return {};
    WEIR_ASSIGN(m_database, openModelFile(path, storage::Database::Check::WholeFile));
    return {};
}

Result<> Writer::apply(std::span<const Update> updates)
{
    if (updates.empty())
        return {};
    const std::scoped_lock lock(m_mutex);
    return m_database->write([&] {
        for (const Update &update : updates)
            update.deletes ? remove(update) : store(update);
    });
}

// Each consumer takes out only what it has put in, as another may be further on.
void Writer::remove(const Update &update)
{
    const auto &[kind, folder, name] = update.place;
    const auto &[enqueued, sequence] = update.position;
    const std::int64_t entry =
        m_database->integer("SELECT id FROM entries WHERE kind = ? AND folder = ? AND name = ?",
                            int(kind), folder, name);
    if (m_database->run("DELETE FROM steps WHERE entry = ? AND consumer = ?"
                        " AND (enqueued, sequence) <= (?, ?)",
                        entry, update.step.consumer, enqueued, sequence)
        == 0)
        return;
    const bool wasLast = m_database->run("DELETE FROM entries WHERE id = ?1"
                                         " AND NOT EXISTS (SELECT 1 FROM steps WHERE entry = ?1)",
                                         entry)
                         > 0;
    if (wasLast || update.searchText) {
        m_database->run("DELETE FROM contents WHERE entry = ?", entry);
        m_database->run("DELETE FROM search WHERE rowid = ?", entry);
    }
}

// Plain look-ups and writes: an upsert would make SQLite flush the search index for each row.
void Writer::store(const Update &update)
{
    const auto &[kind, folder, name] = update.place;
    const auto &[enqueued, sequence] = update.position;
    const Digest digest = Digest::of(update.body);
    std::int64_t entry =
        m_database->integer("SELECT id FROM entries WHERE kind = ? AND folder = ? AND name = ?",
                            int(kind), folder, name);
    if (entry == 0) {
        m_database->run("INSERT OR FAIL INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", int(kind),
                        folder, name, enqueued, Blob{digest.view()});
        entry = m_database->lastRowId();
    } else {
        m_database->run("UPDATE OR FAIL entries SET enqueued = ?1, digest = ?2 WHERE id = ?3 AND "
                        "enqueued <= ?1",
                        enqueued, Blob{digest.view()}, entry);
    }

    const Step &step = update.step;
    if (m_database->integer(
            "SELECT (enqueued, sequence) > (?, ?) FROM steps WHERE entry = ? AND consumer = ?",
            enqueued, sequence, entry, step.consumer)
        == 0)
        m_database->run("REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry, step.consumer,
                        int(step.validates), int(step.state), step.detail, enqueued, sequence,
                        Blob{digest.view()});

    if (!update.searchText
        || m_database->integer("SELECT (enqueued, sequence) > (?, ?) FROM contents WHERE entry = ?",
                               enqueued, sequence, entry)
               != 0)
        return;
    m_database->run("REPLACE INTO contents VALUES (?, ?, ?, ?)", entry, enqueued, sequence,
                    Blob{update.body});
    m_database->run("REPLACE INTO search (rowid, path, text) VALUES (?, ?, ?)", entry,
                    withWordBreaks(update.place.path()), withWordBreaks(*update.searchText));
}

} // namespace weir::readmodel
