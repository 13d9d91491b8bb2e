#include "core/dedupe/key_browser.h"

#include "core/dedupe/state_file.h"

#include <QFileInfo>

namespace weir::dedupe {
namespace {

using storage::Rows;

KeyRecord recordOf(const Rows &row)
{
    return {{row.bytes(0), row.bytes(1)},
            fromUnixMs(row.integer(2)),
            row.integer(3),
            row.integer(4) != 0,
            row.integer(5),
            Digest::fromBytes(row.bytes(6))};
}

} // namespace

Result<KeyBrowser> KeyBrowser::open(const std::string &path)
{
    KeyBrowser browser;
    if (QFileInfo::exists(QString::fromStdString(path))) {
        WEIR_ASSIGN(browser.m_database, openStateFile(path, storage::Database::Check::HeaderOnly));
    }
    return browser;
}

template<typename T, typename Function>
Result<T> KeyBrowser::read(Function fill) const
{
    T result;
    if (m_database)
        WEIR_TRY(m_database->read([&] { fill(result); }));
    return result;
}

Result<std::vector<ProcessCount>> KeyBrowser::processes() const
{
    return read<std::vector<ProcessCount>>([this](auto &counts) {
        Rows rows = m_database->query(R"(
            SELECT process, sum(n) FROM (
                SELECT process, count(*) AS n FROM keys WHERE digest <> zeroblob(16) GROUP BY process
                UNION ALL
                SELECT process, count(*) FROM (SELECT DISTINCT process, key FROM journal) AS recent
                WHERE NOT EXISTS (SELECT 1 FROM keys WHERE process = recent.process
                                  AND key = recent.key AND digest <> zeroblob(16))
                GROUP BY process)
            GROUP BY process ORDER BY process)");
        while (rows.next())
            counts.push_back({rows.bytes(0), rows.integer(1)});
    });
}

Result<std::vector<KeyRecord>> KeyBrowser::search(const KeyQuery &query) const
{
    const Key after = query.after.process < query.process ? Key{query.process} : query.after;
    return read<std::vector<KeyRecord>>([&](auto &records) {
        // With max(), SQLite takes the other columns from the row that has the maximum.
        Rows rows = m_database->query(R"(
            SELECT process, key, enqueued, sequence, confirmed, body, digest, max(id) FROM (
                SELECT * FROM (
                    SELECT 0 AS id, * FROM keys
                    WHERE (process, key) > (?1, ?2) AND ?3 IN ('', process)
                      AND instr(lower(key), lower(?4)) AND digest <> zeroblob(16)
                    ORDER BY process, key LIMIT ?5)
                UNION ALL
                SELECT * FROM journal
                WHERE (process, key) > (?1, ?2) AND ?3 IN ('', process) AND instr(lower(key), lower(?4)))
            GROUP BY process, key ORDER BY process, key LIMIT ?5)",
                                      after.process, after.id, query.process, query.containing,
                                      query.limit);
        while (rows.next())
            records.push_back(recordOf(rows));
    });
}

Result<std::optional<KeyRecord>> KeyBrowser::find(const Key &key) const
{
    return read<std::optional<KeyRecord>>([&](auto &record) {
        Rows row = m_database->query(R"(
            SELECT process, key, enqueued, sequence, confirmed, body, digest FROM (
                SELECT 0 AS id, * FROM keys UNION ALL SELECT * FROM journal)
            WHERE process = ? AND key = ? AND digest <> zeroblob(16) ORDER BY id DESC LIMIT 1)",
                                     key.process, key.id);
        if (row.next())
            record = recordOf(row);
    });
}

// The journal has no index, so it is read once for all the keys.
Result<std::unordered_map<Key, KeyRecord, KeyHash>>
KeyBrowser::findAll(const std::vector<Key> &keys) const
{
    return read<std::unordered_map<Key, KeyRecord, KeyHash>>([&](auto &records) {
        for (const Key &key : keys) {
            Rows row = m_database->query("SELECT process, key, enqueued, sequence, confirmed, "
                                         "body, digest FROM keys WHERE process = ? AND key = ?",
                                         key.process, key.id);
            records[key] = row.next() ? recordOf(row) : KeyRecord();
        }
        for (Rows row = m_database->query("SELECT process, key, enqueued, sequence, confirmed, "
                                          "body, digest FROM journal ORDER BY id");
             row.next();) {
            if (const auto wanted = records.find({row.bytes(0), row.bytes(1)});
                wanted != records.end())
                wanted->second = recordOf(row);
        }
        std::erase_if(records, [](const auto &entry) { return entry.second.content == Digest(); });
    });
}

Result<std::optional<std::uint64_t>> KeyBrowser::seedFor(const std::string &signature) const
{
    return read<std::optional<std::uint64_t>>([&](auto &seed) {
        if (Rows row = m_database->query("SELECT generation FROM comparison WHERE signature = ?",
                                         signature);
            row.next())
            seed = row.integer(0);
    });
}

Result<std::optional<KeptContent>> KeyBrowser::contentOf(const KeyRecord &record) const
{
    return read<std::optional<KeptContent>>([&](auto &content) {
        Rows row = m_database->query(
            "SELECT changed, content, previous, previous IS NOT NULL FROM bodies WHERE id = ?",
            record.bodyRow);
        if (row.next())
            content = KeptContent{fromUnixMs(row.integer(0)), row.bytes(1),
                                  row.integer(3) != 0 ? std::optional(row.bytes(2)) : std::nullopt};
    });
}

Result<std::int64_t> KeyBrowser::forget(const std::string &process,
                                        const std::optional<std::string> &id) const
{
    return forgetRanges({{process, id.value_or(""), id.value_or("\xFF")}}); // Above all UTF-8.
}

Result<std::int64_t> KeyBrowser::forgetAll(const std::vector<Key> &keys) const
{
    std::vector<Range> ranges;
    ranges.reserve(keys.size());
    for (const Key &key : keys)
        ranges.push_back({key.process, key.id, key.id});
    return forgetRanges(ranges);
}

Result<std::int64_t> KeyBrowser::forgetRanges(const std::vector<Range> &ranges) const
{
    std::int64_t count = 0;
    if (!m_database)
        return count;
    WEIR_TRY(m_database->write([&] {
        foldJournal(*m_database);
        for (const auto &[process, first, last] : ranges) {
            m_database->run("DELETE FROM bodies WHERE id IN"
                            " (SELECT body FROM keys WHERE process = ? AND key BETWEEN ? AND ?)",
                            process, first, last);
            count += m_database->run(
                "UPDATE keys SET digest = zeroblob(16), confirmed = 0, body = 0"
                " WHERE process = ? AND key BETWEEN ? AND ? AND digest <> zeroblob(16)",
                process, first, last);
        }
    }));
    return count;
}

} // namespace weir::dedupe
