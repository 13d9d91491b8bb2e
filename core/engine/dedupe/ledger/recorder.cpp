#include "core/engine/dedupe/ledger/recorder.h"

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/ledger/arrival_row.h"
#include "core/engine/dedupe/ledger/packing.h"
#include "core/engine/dedupe/sqlite/state_file.h"
#include "core/support/text.h"

#include <algorithm>
#include <map>

namespace weir::ledger {
namespace {

using dedupe::Case;
using dedupe::Snapshot;
using storage::Database;

constexpr std::size_t bytesPerChunk = 256 << 10;
constexpr std::size_t longestLabel = 200;

/// What one transaction adds to one arrival.
class Draft
{
public:
    Draft(Database &database, ArrivalRow row) : m_database(database), m_row(std::move(row)) {}

    Arrival &arrival() { return m_row.arrival; }

    void take(const Case &row, bool keepsBodies)
    {
        Arrival &own = arrival();
        const Timestamp time = fromUnixMs(row.position.enqueuedMs);
        takeMark(row.feed);
        if (row.news == Case::News::Nothing)
            return;
        if (!row.isAbsence) {
            own.first = std::min(own.first, time);
            own.last = std::max(own.last, time);
        }
        if (row.news == Case::News::Unchanged) {
            own.unchanged += row.isAbsence ? 0 : 1;
            return;
        }
        EntryView entry{time, row.key.id};
        if (row.news == Case::News::New) {
            if (++own.added <= mostBodies && keepsBodies)
                entry.body = &row.body;
        } else if (row.news == Case::News::Deleted) {
            ++own.deleted;
            entry.change = Change::Deleted;
            if (keepsBodies && row.previousBody)
                entry.body = &*row.previousBody;
        } else {
            ++own.changed;
            entry.change = Change::Changed;
            if (keepsBodies && row.differences) {
                entry.fields = *row.differences;
                for (const std::string &field : json::fieldsOf(*row.differences))
                    ++m_fields[shortened(field, longestPointer)];
            }
        }
        add(entry);
    }

    /// One draft's entries are all held, or none is.
    void add(const EntryView &entry)
    {
        packEntry(m_chunk, entry);
        m_isHeld = entry.change == Change::Held;
        m_latest = std::max(m_latest, entry.time);
        if (m_chunk.size() >= bytesPerChunk)
            save();
    }

    void save()
    {
        std::vector<FieldCount> fields;
        for (const auto &[pointer, records] : std::exchange(m_fields, {}))
            fields.push_back({pointer, records});
        arrival().countFields(fields);
        m_row.save(m_database);
        if (!m_chunk.empty())
            m_database.run("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)", arrival().process,
                           m_row.number, m_isHeld, toUnixMs(m_latest), storage::Blob{m_chunk});
        m_chunk.clear();
    }

private:
    void takeMark(const dedupe::FeedMark &mark)
    {
        Arrival &own = arrival();
        own.isSnapshot = own.isSnapshot || mark.isSnapshot;
        own.size = std::max(own.size, mark.size);
        if (!mark.sender.empty())
            own.sender = shortened(mark.sender, longestLabel);
        if (!mark.keyFields.empty())
            own.keyFields = shortened(mark.keyFields, longestLabel);
    }

    Database &m_database;
    ArrivalRow m_row;
    std::map<std::string, std::int64_t> m_fields;
    std::string m_chunk;
    bool m_isHeld = false;
    Timestamp m_latest;
};

/// Sorts the rows of one transaction by arrival. Each is read inside that transaction, so nothing
/// that another process has counted is lost.
class Drafts
{
public:
    explicit Drafts(Database &database) : m_database(database) {}

    Draft &of(const Case &row)
    {
        const std::string &process = row.key.process;
        const Timestamp time = fromUnixMs(row.position.enqueuedMs);
        const auto fits = [&](const Arrival &arrival) {
            return row.feed.id.empty() ? !arrival.isMarked() && arrival.reaches(time)
                                       : arrival.id == row.feed.id;
        };
        std::map<std::string, Draft> &drafts = m_byProcess[process];
        for (auto &known : drafts) {
            if (fits(known.second.arrival()))
                return known.second;
        }
        const std::string id = row.feed.id.empty() ? unmarkedId(process, time) : row.feed.id;
        return drafts.try_emplace(id, m_database, ArrivalRow::named(m_database, process, id, time))
            .first->second;
    }

    void save()
    {
        for (auto &ofProcess : m_byProcess) {
            for (auto &known : ofProcess.second)
                known.second.save();
        }
    }

private:
    // Such ids sort by time.
    std::string unmarkedId(const std::string &process, Timestamp time)
    {
        const std::string lowest = unmarkedPrefix;
        const std::string highest = lowest + isoText(time + quietGap);
        storage::Rows rows = m_database.query("SELECT * FROM arrivals WHERE process = ? AND id "
                                              "BETWEEN ? AND ? ORDER BY id DESC LIMIT 2",
                                              process, lowest, highest);
        while (rows.next()) {
            if (const Arrival nearby = ArrivalRow::from(rows).arrival; nearby.reaches(time))
                return nearby.id;
        }
        return lowest + isoText(time);
    }

    Database &m_database;
    std::map<std::string, std::map<std::string, Draft>> m_byProcess;
};

class FileRecorder : public Recorder
{
public:
    FileRecorder(std::unique_ptr<Database> database, const std::string &path,
                 const project::DedupeSettings &settings)
        : m_database(std::move(database)),
          m_bodiesPath(settings.keepBodies && !settings.isShared() ? path : ""),
          m_days(settings.ledgerDays), m_keepsBodies(settings.keepBodies)
    {}

    Result<> record(std::span<const Case> batch, Database *database) override
    {
        if (m_days == 0)
            return {};
        if (!database)
            return m_database->write([&] { recordIn(*m_database, batch); },
                                     Database::Durability::Lazy);
        recordIn(*database, batch);
        return {};
    }

    Result<> note(const Snapshot &snapshot) override
    {
        const auto news = std::tuple(snapshot.id, snapshot.state, snapshot.size, snapshot.gone);
        if (snapshot.id.empty() || m_noted[snapshot.process] == news)
            return {};
        WEIR_TRY(m_database->write([&] { noteNews(snapshot); }));
        m_noted[snapshot.process] = news;
        return {};
    }

    Result<> noteHeld(const Snapshot &snapshot, std::span<const std::string> keys) override
    {
        // The keys wait for a decision even if their bodies cannot be read.
        const auto bodies = lastBodiesOf(snapshot.process, keys).value_or(Bodies());
        return m_database->write([&] {
            m_database->run("DELETE FROM chunks WHERE process = ? AND is_held = 1",
                            snapshot.process);
            Draft draft(*m_database, rowOf(snapshot));
            for (const std::string &key : keys) {
                EntryView entry{draft.arrival().first, key, Change::Held};
                if (const auto body = bodies.find(key); body != bodies.end())
                    entry.body = &body->second;
                draft.add(entry);
            }
            draft.save();
        });
    }

    // In short transactions, since the stage waits meanwhile.
    Result<> prune() override
    {
        const auto deadline = SteadyClock::now() + Milliseconds(250);
        for (bool hasMore = true; hasMore && SteadyClock::now() < deadline;)
            WEIR_TRY(m_database->write([&] { hasMore = pruneSome(); }, Database::Durability::Lazy));
        return {};
    }

private:
    using Bodies = std::map<std::string, std::string>;

    Result<Bodies> lastBodiesOf(const std::string &process, std::span<const std::string> ids) const
    {
        Bodies bodies;
        if (m_bodiesPath.empty())
            return bodies;
        std::vector<dedupe::Key> keys;
        for (const std::string &id : ids.first(std::min<std::size_t>(ids.size(), mostBodies)))
            keys.push_back({process, id});
        WEIR_ASSIGN(const dedupe::KeyBrowser browser, dedupe::KeyBrowser::open(m_bodiesPath));
        WEIR_ASSIGN(const dedupe::KeyRecords records, browser.findAll(keys));
        for (const auto &[key, record] : records) {
            WEIR_ASSIGN(const auto content, browser.contentOf(record));
            if (content)
                bodies[key.id] = content->body.substr(0, longestBody + 1); // Packing marks the cut.
        }
        return bodies;
    }

    Timestamp oldestKept() const
    {
        return m_days == 0 ? Timestamp::max() : now() - std::chrono::days(m_days);
    }

    void recordIn(Database &database, std::span<const Case> batch) const
    {
        Drafts drafts(database);
        for (const Case &row : batch) {
            if (row.news != Case::News::Nothing
                || (!row.feed.id.empty() && (row.feed.size > 0 || !row.feed.sender.empty())))
                drafts.of(row).take(row, m_keepsBodies);
        }
        drafts.save();
    }

    ArrivalRow rowOf(const Snapshot &snapshot)
    {
        ArrivalRow row = ArrivalRow::named(*m_database, snapshot.process, snapshot.id,
                                           fromUnixMs(snapshot.start.enqueuedMs));
        row.arrival.isSnapshot = true;
        row.arrival.size = std::max(row.arrival.size, snapshot.size);
        return row;
    }

    void noteNews(const Snapshot &snapshot)
    {
        const bool isHeld = snapshot.state == Snapshot::State::Held;
        ArrivalRow row = rowOf(snapshot);
        row.arrival.deletions = snapshot.state;
        row.arrival.gone = snapshot.gone;
        row.arrival.keys = snapshot.keys;
        row.arrival.decidedBy = shortened(snapshot.decidedBy, longestLabel);
        if (row.number != 0 || isHeld || row.arrival.last >= oldestKept())
            row.save(*m_database);
        m_database->run("UPDATE arrivals SET deletions = 'overtaken' WHERE process = ? AND id <> ? "
                        "AND deletions IN ('arriving', 'held')",
                        snapshot.process, snapshot.id);
        const bool mayBeHeld = isHeld || snapshot.state == Snapshot::State::Arriving;
        m_database->run("DELETE FROM chunks WHERE process = ? AND is_held = 1 AND arrival <> ?",
                        snapshot.process, mayBeHeld ? row.number : 0);
    }

    // The counts of a process's last arrival stay, since they say how late the next one is.
    bool pruneSome()
    {
        const std::int64_t oldest = toUnixMs(oldestKept());
        const int chunks = m_database->run(R"(
            DELETE FROM chunks WHERE id IN (
                SELECT chunks.id FROM arrivals CROSS JOIN chunks ON chunks.arrival = number
                WHERE arrivals.last_ms < ? AND deletions <> 'held' LIMIT 200))",
                                           oldest);
        return chunks > 0
               || m_database->run(R"(
            DELETE FROM arrivals WHERE number IN (
                SELECT number FROM arrivals AS aged WHERE last_ms < ? AND deletions <> 'held'
                    AND (? OR EXISTS (SELECT 1 FROM arrivals
                                      WHERE process = aged.process AND first_ms > aged.first_ms))
                LIMIT 2000))",
                                  oldest, m_days == 0)
                      > 0;
    }

    std::unique_ptr<Database> m_database;
    std::string m_bodiesPath; ///< The same file, if it has the keys and their bodies too.
    int m_days;
    bool m_keepsBodies;
    std::map<std::string, std::tuple<std::string, Snapshot::State, std::int64_t, std::int64_t>>
        m_noted;
};

} // namespace

Result<std::unique_ptr<Recorder>> Recorder::open(const std::string &statePath,
                                                 const project::DedupeSettings &settings)
{
    WEIR_ASSIGN(auto database, dedupe::openStateFile(statePath, Database::Check::HeaderOnly));
    return std::make_unique<FileRecorder>(std::move(database), statePath, settings);
}

} // namespace weir::ledger
