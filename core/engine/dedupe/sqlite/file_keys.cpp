#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/sqlite/key_index.h"
#include "core/engine/dedupe/sqlite/state_file.h"

#include <QFileInfo>
#include <algorithm>
#include <map>

namespace weir::dedupe {
namespace {

using storage::Rows;

class FileKeys : public KeySource
{
public:
    /// Null stands for a file that does not exist.
    explicit FileKeys(std::unique_ptr<storage::Database> database) : m_database(std::move(database))
    {}

    Result<std::vector<ProcessCount>> processes() override
    {
        return read<std::vector<ProcessCount>>([this](auto &counts) {
            // GROUP BY would sort all the rows first.
            std::map<std::string, std::int64_t, std::less<>> byName;
            for (Rows rows = m_database->query("SELECT process FROM names"); rows.next();) {
                const auto known = byName.find(rows.view(0));
                ++(known != byName.end() ? known->second : byName[rows.bytes(0)]);
            }
            for (const auto &[process, keys] : byName)
                counts.push_back({process, keys});
        });
    }

    Result<std::vector<KeyRecord>> search(const KeyQuery &query) override
    {
        return read<std::vector<KeyRecord>>([&](auto &records) {
            const std::vector<Key> keys = keysIn(m_database->query(
                "SELECT process, key FROM names WHERE (process, key) > (?1, ?2)"
                " AND ?3 IN ('', process) AND (?4 = '' OR instr(lower(key), lower(?4)))"
                " ORDER BY process, key LIMIT ?5",
                query.after.process, query.after.id, query.process, query.containing, query.limit));
            const KeyIndex index = indexFor(keys);
            for (const Key &key : keys)
                records.push_back(recordOf(key, index));
        });
    }

    Result<> forEach(const std::string &process, Bodies bodies, const KeyVisitor &visit) override
    {
        WEIR_ASSIGN(Result<> outcome, read<Result<>>([&](Result<> &visited) {
                        visited = visitAll(process, bodies, visit);
                    }));
        return outcome;
    }

    Result<KeyRecords> findAll(const std::vector<Key> &keys) override
    {
        return read<KeyRecords>([&](KeyRecords &records) {
            const KeyIndex index = indexFor(keys);
            for (const Key &key : keys) {
                if (KeyRecord record = recordOf(key, index); record.content != Digest())
                    records[key] = std::move(record);
            }
        });
    }

    Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) override
    {
        return read<std::optional<std::uint64_t>>([&](auto &seed) {
            if (Rows row = m_database->query(
                    "SELECT generation FROM comparison WHERE signature = ?", signature);
                row.next())
                seed = row.integer(0);
        });
    }

    Result<std::optional<Evidence>> evidence() override
    {
        return read<std::optional<Evidence>>(
            [this](auto &saved) { saved = evidenceIn(*m_database); });
    }

    Result<std::optional<KeptContent>> contentOf(const KeyRecord &record) override
    {
        return read<std::optional<KeptContent>>([&](auto &kept) { kept = keptFor(record); });
    }

    Result<std::int64_t> forgetAll(const std::vector<Key> &keys) override
    {
        std::int64_t count = 0;
        if (!m_database)
            return count;
        WEIR_TRY(m_database->write([&] {
            KeyIndex index = indexFor(keys);
            for (const Key &key : keys) {
                PackedKey packed = index.find(KeyName::of(key));
                if (packed.row() == 0)
                    continue;
                m_database->run("DELETE FROM names WHERE id = ?", packed.row());
                m_database->run("DELETE FROM bodies WHERE id = ?", packed.row());
                packed.set(packed.state().forgotten(), 0);
                index.put(packed);
            }
            count = std::int64_t(index.append());
        }));
        return count;
    }

    // In pieces, so that a running engine gets its turn to write.
    Result<std::int64_t> forgetProcess(const std::string &process) override
    {
        constexpr int pieceSize = 200'000;
        std::int64_t count = 0;
        for (std::int64_t lastRow = 0;;) {
            const auto readPiece = [&](std::vector<Key> &piece) {
                Rows rows = m_database->query("SELECT id, key FROM names WHERE id > ?"
                                              " AND process = ? ORDER BY id LIMIT ?",
                                              lastRow, process, pieceSize);
                for (; rows.next(); lastRow = rows.integer(0))
                    piece.push_back({process, rows.bytes(1)});
            };
            WEIR_ASSIGN(const auto keys, read<std::vector<Key>>(readPiece));
            WEIR_ASSIGN(const std::int64_t forgotten, forgetAll(keys));
            count += forgotten;
            if (keys.size() < pieceSize)
                return count;
            sleepFor(Milliseconds(150), {}); // Longer than a waiting writer sleeps between tries.
        }
    }

private:
    template<typename T, typename Function>
    Result<T> read(Function fill)
    {
        T result;
        if (m_database)
            WEIR_TRY(m_database->read([&] { fill(result); }));
        return Result<T>(tl::in_place, std::move(result));
    }

    static std::vector<Key> keysIn(Rows rows)
    {
        std::vector<Key> keys;
        while (rows.next())
            keys.push_back({rows.bytes(0), rows.bytes(1)});
        return keys;
    }

    static KeyRecord recordOf(const Key &key, const KeyIndex &index)
    {
        return KeyRecord::of(key, index.find(KeyName::of(key)).state());
    }

    KeyIndex indexFor(const std::vector<Key> &keys)
    {
        std::vector<KeyName> names(keys.size());
        std::ranges::transform(keys, names.begin(), KeyName::of);
        KeyIndex index(*m_database);
        index.loadFor(std::move(names));
        return index;
    }

    std::optional<KeptContent> keptFor(const KeyRecord &record)
    {
        Rows row = m_database->query(
            "SELECT changed, content, previous, previous IS NOT NULL FROM bodies WHERE id = ?",
            record.bodyRow);
        if (!row.next())
            return std::nullopt;
        return KeptContent{fromUnixMs(row.integer(0)), row.bytes(1),
                           row.integer(3) != 0 ? std::optional(row.bytes(2)) : std::nullopt};
    }

    Result<> visitAll(const std::string &process, Bodies bodies, const KeyVisitor &visit)
    {
        KeyIndex index(*m_database);
        index.load();
        Rows rows = m_database->query(
            "SELECT process, key FROM names WHERE ? IN ('', process) ORDER BY process, key",
            process);
        while (rows.next()) {
            StoredKey stored{recordOf({rows.bytes(0), rows.bytes(1)}, index)};
            if (bodies == Bodies::With && stored.record.bodyRow != 0)
                stored.content = keptFor(stored.record);
            WEIR_TRY(visit(stored));
        }
        return {};
    }

    std::unique_ptr<storage::Database> m_database;
};

} // namespace

KeyBrowser::KeyBrowser() : m_source(std::make_shared<FileKeys>(nullptr)) {}

Result<KeyBrowser> KeyBrowser::open(const std::string &path)
{
    if (!QFileInfo::exists(QString::fromStdString(path)))
        return KeyBrowser();
    WEIR_ASSIGN(auto database, openStateFile(path, storage::Database::Check::HeaderOnly));
    return KeyBrowser(std::make_shared<FileKeys>(std::move(database)));
}

} // namespace weir::dedupe
