#include "core/engine/dedupe/ledger/arrival_row.h"
#include "core/engine/dedupe/ledger/packing.h"
#include "core/engine/dedupe/sqlite/state_file.h"
#include "core/support/text.h"

#include <QFileInfo>

namespace weir::ledger {
namespace {

/// A search that finds little still ends soon, with a page that has a next.
constexpr std::size_t mostBytesScanned = 8 << 20;

bool mentions(const Entry &entry, const std::string &folded)
{
    const auto has = [&folded](const std::string &text) {
        return caseFolded(text).find(folded) != std::string::npos;
    };
    return has(entry.key) || (entry.body && has(*entry.body))
           || std::ranges::any_of(entry.fields, [&has](const json::Difference &field) {
                  return has(field.pointer) || has(field.field)
                         || (field.before && has(*field.before))
                         || (field.after && has(*field.after));
              });
}

storage::Rows chunksFor(storage::Database &database, const Query &query, std::int64_t firstChunk)
{
    const bool isHeld = query.change == Change::Held;
    const std::int64_t since = toUnixMs(query.since.value_or(Timestamp::min()));
    if (query.arrival.empty())
        return database.query(R"(
            SELECT chunks.id, arrivals.id, entries
            FROM chunks CROSS JOIN arrivals ON number = arrival
            WHERE chunks.process = ? AND is_held = ? AND chunks.id >= ? AND chunks.last_ms >= ?
            ORDER BY chunks.id)",
                              query.process, isHeld, firstChunk, since);
    return database.query(R"(
        SELECT id, ?2, entries FROM chunks
        WHERE arrival = (SELECT number FROM arrivals WHERE process = ?1 AND arrivals.id = ?2)
            AND is_held = ?3 AND id >= ?4 AND last_ms >= ?5
        ORDER BY id)",
                          query.process, query.arrival, isHeld, firstChunk, since);
}

// A page ends at "CHUNK:ENTRY".
void fillPage(Page &page, storage::Database &database, const Query &query)
{
    const QByteArrayList place = QByteArray::fromStdString(query.after).split(':');
    const std::int64_t firstChunk = place.value(0).toLongLong();
    const std::int64_t firstEntry = place.value(1).toLongLong();
    const std::string folded = caseFolded(query.containing);
    std::size_t scanned = 0;
    for (storage::Rows chunk = chunksFor(database, query, firstChunk); chunk.next();) {
        const std::int64_t id = chunk.integer(0);
        const std::string arrival = chunk.bytes(1);
        std::string_view bytes = chunk.view(2);
        const std::size_t size = bytes.size();
        for (std::int64_t index = 0; std::optional<Entry> entry = unpackEntry(bytes); ++index) {
            if (id == firstChunk && index < firstEntry)
                continue;
            const bool isWanted = query.change.value_or(entry->change) == entry->change
                                  && query.since.value_or(entry->time) <= entry->time
                                  && (folded.empty() || mentions(*entry, folded));
            if (scanned > mostBytesScanned
                || (isWanted && std::ssize(page.entries) >= std::max(query.limit, 1))) {
                page.next = fmt::format("{}:{}", id, index);
                return;
            }
            if (isWanted)
                page.entries.emplace_back(std::move(*entry)).arrival = arrival;
        }
        scanned += size;
    }
}

class FileReader : public Reader
{
public:
    explicit FileReader(std::string path) : m_path(std::move(path)) {}

    Result<std::vector<std::string>> processes() override
    {
        std::vector<std::string> names;
        WEIR_TRY(read([&] {
            for (storage::Rows row = m_database->query(
                     "SELECT DISTINCT process FROM arrivals ORDER BY 1 LIMIT ?", mostProcesses);
                 row.next();)
                names.push_back(row.bytes(0));
        }));
        return names;
    }

    Result<std::vector<Arrival>> arrivals(const std::string &process) override
    {
        std::vector<Arrival> found;
        WEIR_TRY(read([&] {
            // Held deletions must be seen however many feeds have come since.
            for (storage::Rows row = m_database->query(R"(
                     SELECT * FROM arrivals WHERE number IN (
                         SELECT number FROM arrivals WHERE process = ?
                         ORDER BY deletions = 'held' DESC, first_ms DESC, number DESC LIMIT ?)
                     ORDER BY first_ms DESC, number DESC)",
                                                       process, mostArrivals);
                 row.next();)
                found.push_back(ArrivalRow::from(row).arrival);
        }));
        return found;
    }

    Result<Page> entries(const Query &query) override
    {
        Page page;
        WEIR_TRY(read([&] { fillPage(page, *m_database, query); }));
        return page;
    }

    std::string origin() const override { return "this data folder"; }

private:
    Result<> read(const std::function<void()> &statements)
    {
        if (!m_database) {
            if (!QFileInfo::exists(QString::fromStdString(m_path)))
                return {};
            WEIR_ASSIGN(m_database,
                        dedupe::openStateFile(m_path, storage::Database::Check::HeaderOnly));
        }
        return m_database->read(statements);
    }

    std::string m_path;
    std::unique_ptr<storage::Database> m_database;
};

} // namespace

std::shared_ptr<Reader> readerOfFile(std::string statePath)
{
    return std::make_shared<FileReader>(std::move(statePath));
}

} // namespace weir::ledger
