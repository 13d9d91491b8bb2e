#include "core/operations/deadletters/history/journal.h"

#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/retry.h"
#include "core/support/storage/database.h"
#include "core/support/storage/file_lock.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QDir>
#include <QSysInfo>
#include <sqlite3.h>

namespace weir::deadletters {
namespace {

using storage::Rows;
using Durability = storage::Database::Durability;

// An item's key, and its copy's, is its job's id times 2^32 plus its number. The counts of a job
// are stored when it ends.
constexpr storage::Format journalFormat{"job history", 0x574A4F42, 1, R"(
    CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL,
        request TEXT NOT NULL, who TEXT NOT NULL, began INTEGER NOT NULL,
        ended INTEGER NOT NULL DEFAULT 0, state INTEGER NOT NULL DEFAULT 0,
        note TEXT NOT NULL DEFAULT '', transactions INTEGER NOT NULL DEFAULT 0,
        selected INTEGER NOT NULL DEFAULT 0, done INTEGER NOT NULL DEFAULT 0,
        skipped INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE items (key INTEGER PRIMARY KEY, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, message_id TEXT NOT NULL, destination TEXT NOT NULL,
        state INTEGER NOT NULL, note TEXT NOT NULL, new_id TEXT NOT NULL, changed INTEGER NOT NULL,
        name TEXT NOT NULL);
    CREATE TABLE copies (key INTEGER PRIMARY KEY, message BLOB NOT NULL);
    CREATE TABLE restored (key INTEGER PRIMARY KEY, job INTEGER NOT NULL);
)", 4, 16};

constexpr std::int64_t keysPerJob = std::int64_t(1) << 32;

std::int64_t keyOf(std::int64_t job, std::int64_t number = 0)
{
    return job * keysPerJob + number;
}

Item itemOf(const Rows &row)
{
    return {row.integer(0) % keysPerJob,
            {row.integer(1), row.integer(2)},
            row.bytes(3),
            row.bytes(4),
            Item::State(row.integer(5)),
            row.bytes(6),
            row.bytes(7),
            fromUnixMs(row.integer(8)),
            row.bytes(9)};
}

std::string queueOf(const Request &request)
{
    if (request.action == Action::Restore)
        return fmt::format("job {}", request.restoredJob);
    return request.removes() ? caseFolded(request.source.text()) : "import " + request.to;
}

} // namespace

std::string deskOf(const workspace::Workspace &workspace)
{
    const QDir folder(QString::fromStdString(workspace.dataFolder()));
    return oneLine((QSysInfo::machineHostName() + ':' + folder.absolutePath()).toStdString(), 390);
}

Result<Journal> Journal::open(const workspace::Workspace &workspace)
{
    Journal journal;
    journal.m_desk = deskOf(workspace);
    WEIR_ASSIGN(journal.m_path, workspace.statePath("@jobs"));
    WEIR_ASSIGN(journal.m_database, storage::Database::open(journal.m_path, journalFormat,
                                                            storage::Database::Check::HeaderOnly));
    return journal;
}

std::string Journal::lockPathOf(const Request &request) const
{
    return fmt::format("{}.{}.lock", m_path, toHex(Digest::of(queueOf(request)).view()));
}

Result<std::unique_ptr<storage::FileLock>> Journal::claim(const Request &request) const
{
    // Whoever lists the jobs holds the lock for an instant, to see whether its job is alive.
    Backoff backoff(Milliseconds(350));
    do {
        WEIR_ASSIGN(auto lock, storage::FileLock::tryAcquire(lockPathOf(request)));
        if (!lock)
            continue;
        WEIR_TRY(m_database->write([&] {
            m_database->run("UPDATE jobs SET state = 1 WHERE state = 0 AND queue = ?",
                            queueOf(request));
        }));
        return lock;
    } while (backoff.waitAfter({ErrorKind::Transient}, {}));
    return fail(ErrorKind::Refused, "Another job is at work on {}. Wait for it, or cancel it.",
                request.action == Action::Import ? request.to : request.source.entity);
}

Result<std::int64_t> Journal::begin(const Request &request, const ItemList &items,
                                    const Copies &copies) const
{
    std::int64_t id = 0;
    Result<> saved;
    WEIR_TRY(m_database->write([&] {
        m_database->run("SAVEPOINT job");
        const std::int64_t time = toUnixMs(now());
        m_database->run("INSERT INTO jobs (queue, request, who, began) VALUES (?, ?, ?, ?)",
                        queueOf(request), request.encode(), storage::operatorName(), time);
        id = m_database->lastRowId();
        ItemList::Reader reader(items);
        Item item;
        Result<bool> hasMore;
        while ((hasMore = reader.next(item)).value_or(false)) {
            m_database->run("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, '', ?, ?)",
                            keyOf(id, item.number), item.position.enqueuedMs,
                            item.position.sequence, item.messageId, item.destination,
                            int(item.state), item.note, time, item.name);
            if (request.action == Action::Restore && item.isOpen()
                && m_database->run("INSERT OR IGNORE INTO restored VALUES (?, ?)",
                                   keyOf(request.restoredJob, item.number), id)
                       == 0)
                saved = fail(ErrorKind::Refused, "Job {} has been restored since the preview.",
                             request.restoredJob);
        }
        if (!hasMore)
            saved = Failure(hasMore.error());
        if (request.action == Action::Restore
            && m_database->integer("SELECT 1 FROM jobs WHERE id = ?", request.restoredJob) == 0)
            saved = fail(ErrorKind::Refused, "Job {} has been pruned since the preview.",
                         request.restoredJob);
        if (copies && saved)
            saved = copies([&](const Item &owner, const Message &copy) {
                saveCopy(id, owner.number, copy.encode());
                return Result<>();
            });
        if (!saved)
            m_database->run("ROLLBACK TO job");
    }));
    WEIR_TRY(saved);
    return id;
}

Result<JobRecord> Journal::addChange(const Request &request, const std::string &note) const
{
    WEIR_TRY(m_database->write([&] {
        m_database->run("INSERT INTO jobs (queue, request, who, began, ended, state, note) VALUES "
                        "('', ?1, ?2, ?3, ?3, 4, ?4)",
                        request.encode(), storage::operatorName(), toUnixMs(now()), note);
    }));
    return job(m_database->lastRowId());
}

void Journal::saveCopy(std::int64_t job, std::int64_t number, const std::string &copy) const
{
    m_database->run("REPLACE INTO copies VALUES (?, ?)", keyOf(job, number), storage::Blob{copy});
}

Result<> Journal::resume(const JobRecord &job, const std::string &operatorNote) const
{
    Request request = job.request;
    if (!request.operatorNote.ends_with(operatorNote))
        request.operatorNote += (request.operatorNote.empty() ? "" : "; ") + operatorNote;
    return m_database->write([&] {
        m_database->run("UPDATE jobs SET state = 0, ended = 0, note = '', who = CASE"
                        " WHEN instr(who, ?1) THEN who ELSE who || ', ' || ?1 END,"
                        " request = ?3 WHERE id = ?2",
                        storage::operatorName(), job.id, request.encode());
    });
}

Result<> Journal::record(const JobRecord &job, const std::vector<Change> &changes,
                         bool isSynced) const
{
    const auto update = [&] {
        for (const Change &change : changes) {
            m_database->run(
                "UPDATE items SET state = ?, note = ?, new_id = ?, changed = ? WHERE key = ?",
                int(change.state), change.note, change.newId, toUnixMs(change.time),
                keyOf(job.id, change.number));
            if (change.copy)
                saveCopy(job.id, change.number, *change.copy);
            if (job.request.action == Action::Restore && change.state == Item::State::Failed)
                m_database->run("DELETE FROM restored WHERE key = ?",
                                keyOf(job.request.restoredJob, change.number));
        }
        m_database->run("UPDATE jobs SET transactions = ?1 WHERE id = ?2 AND transactions != ?1",
                        job.usedTransactions, job.id);
    };
    isSynced = isSynced || std::ranges::any_of(changes, [](const Change &change) {
                   return change.copy.has_value();
               });
    return m_database->write(update, isSynced ? Durability::Synced : Durability::Lazy);
}

Result<> Journal::end(const JobRecord &job) const
{
    return m_database->write([&] {
        m_database->run("UPDATE jobs SET ended = ?, state = ?, note = ?, selected = ?, done = ?,"
                        " skipped = ?, failed = ? WHERE id = ?",
                        toUnixMs(job.ended.value_or(now())), int(job.state), job.note,
                        job.counts.selected, job.counts.done, job.counts.skipped, job.counts.failed,
                        job.id);
    });
}

Counts Journal::count(std::int64_t job) const
{
    Counts counts;
    for (Rows row = m_database->query("SELECT state FROM items WHERE key >= ? AND key < ?",
                                      keyOf(job), keyOf(job + 1));
         row.next();)
        counts.add(Item::State(row.integer(0)));
    return counts;
}

Result<std::vector<JobRecord>> Journal::select(std::int64_t first, std::int64_t last,
                                               std::int64_t limit) const
{
    std::vector<JobRecord> jobs;
    WEIR_TRY(m_database->read([&] {
        for (Rows row = m_database->query(
                 "SELECT id, request, who, began, ended, state, note, transactions, selected, done,"
                 " skipped, failed FROM jobs WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT ?",
                 first, last, limit);
             row.next();) {
            Result<Request> request = Request::decode(row.view(1));
            if (!request)
                throw SQLite::Exception("a job cannot be read", SQLITE_CORRUPT);
            JobRecord job{row.integer(0), std::move(*request), row.bytes(2),
                          fromUnixMs(row.integer(3))};
            job.state = JobRecord::State(row.integer(5));
            job.note = row.bytes(6);
            job.where = m_desk;
            job.usedTransactions = row.integer(7) != 0;
            job.counts = {row.integer(8), row.integer(9), row.integer(10), row.integer(11)};
            if (row.integer(4) != 0)
                job.ended = fromUnixMs(row.integer(4));
            else
                job.counts = count(job.id);
            if (!job.note.empty()) // A job that has any says so, and counting takes time.
                job.possibleRepeats = m_database->integer(
                    "SELECT count(*) FROM items WHERE key >= ? AND key < ? AND note = ?",
                    keyOf(job.id), keyOf(job.id + 1), std::string(repeatNote));
            if (job.request.removes())
                job.restorable = job.counts.done
                                 - m_database->integer(
                                     "SELECT count(*) FROM restored WHERE key >= ? AND key < ?",
                                     keyOf(job.id), keyOf(job.id + 1));
            jobs.push_back(std::move(job));
        }
    }));
    for (JobRecord &job : jobs) {
        if (job.state != JobRecord::State::Running)
            continue;
        WEIR_ASSIGN(const auto lock, storage::FileLock::tryAcquire(lockPathOf(job.request)));
        if (lock) // Its holder has died, unless the job has ended this very moment.
            WEIR_TRY(m_database->read([&] {
                const auto stored =
                    m_database->integer("SELECT state FROM jobs WHERE id = ?", job.id);
                job.state = std::max(JobRecord::State(stored), JobRecord::State::Interrupted);
                job.counts = count(job.id);
            }));
    }
    return jobs;
}

Result<std::vector<JobRecord>> Journal::jobs(std::int64_t limit) const
{
    return select(0, INT64_MAX, limit);
}

Result<JobRecord> Journal::job(std::int64_t id) const
{
    WEIR_ASSIGN(std::vector<JobRecord> found, select(id, id, 1));
    if (found.empty())
        return fail(ErrorKind::BadInput, "There is no job {} for this bus and data folder.", id);
    return std::move(found.front());
}

Result<> Journal::items(std::int64_t job, const std::function<bool(Item &)> &visit,
                        std::int64_t first) const
{
    return m_database->read([&] {
        for (Rows row = m_database->query("SELECT * FROM items WHERE key >= ? AND key < ?",
                                          keyOf(job, first), keyOf(job + 1));
             row.next();) {
            if (Item item = itemOf(row); !visit(item))
                return;
        }
    });
}

Result<std::vector<Item>> Journal::itemsAt(std::int64_t job,
                                           std::span<const std::int64_t> numbers) const
{
    std::vector<Item> found;
    found.reserve(numbers.size());
    WEIR_TRY(m_database->read([&] {
        for (auto next = numbers.begin(); next != numbers.end();) {
            Rows row = m_database->query("SELECT * FROM items WHERE key >= ?", keyOf(job, *next));
            do { // Most come in runs.
                if (!row.next() || row.integer(0) != keyOf(job, *next))
                    throw SQLite::Exception("a job lacks a message", SQLITE_CORRUPT);
                found.push_back(itemOf(row));
            } while (++next != numbers.end() && *next == found.back().number + 1);
        }
    }));
    return found;
}

Result<Message> Journal::copyOf(const JobRecord &job, const Item &item) const
{
    const std::int64_t owner = job.request.restoredJob != 0 ? job.request.restoredJob : job.id;
    Result<Message> copy = fail(ErrorKind::NotFound, "No copy of this message was saved.");
    WEIR_TRY(m_database->attempt([&] {
        if (Rows row = m_database->query("SELECT message FROM copies WHERE key = ?",
                                         keyOf(owner, item.number));
            row.next())
            copy = Message::parse(row.view(0));
    }));
    return copy;
}

Result<> Journal::findRemovers(const JobRecord &job,
                               std::map<dialect::Position, std::int64_t> &removers) const
{
    const std::string queue = queueOf(job.request);
    return m_database->read([&] {
        for (Rows row =
                 m_database->query("SELECT enqueued, sequence, jobs.id FROM jobs"
                                   " CROSS JOIN items ON key >= id << 32 AND key < (id + 1) << 32"
                                   " WHERE id > ? AND queue = ? AND items.state IN (3, 6)",
                                   job.id, queue);
             !removers.empty() && row.next();) {
            if (const auto found = removers.find({row.integer(0), row.integer(1)});
                found != removers.end())
                found->second = row.integer(2);
        }
    });
}

Result<> Journal::restorable(std::int64_t job, const CopyVisitor &visit) const
{
    Result<> outcome;
    WEIR_TRY(m_database->read([&] {
        for (Rows row = m_database->query(
                 "SELECT items.*, message FROM items JOIN copies USING (key)"
                 " WHERE key >= ? AND key < ? AND state = 3"
                 " AND NOT EXISTS (SELECT 1 FROM restored WHERE restored.key = items.key)"
                 " ORDER BY key",
                 keyOf(job), keyOf(job + 1));
             outcome && row.next();) {
            Result<Message> copy = Message::parse(row.view(10));
            outcome = copy ? visit(itemOf(row), *copy) : Failure(copy.error());
        }
    }));
    return outcome;
}

// An unfinished restore sends this job's copies, and an earlier job with messages in flight asks
// `findRemovers` about them when it is resumed.
bool Journal::mayPrune(std::int64_t job) const
{
    return m_database->integer(R"(
        SELECT 1 FROM jobs AS old WHERE id = ? AND state = 4
        AND NOT EXISTS (SELECT 1 FROM jobs WHERE state != 4 AND queue = 'job ' || old.id)
        AND NOT EXISTS (SELECT 1 FROM jobs JOIN items ON key >= id << 32 AND key < (id + 1) << 32
            WHERE id < old.id AND queue = old.queue AND jobs.state != 4 AND items.state = 1))",
                               job)
           != 0;
}

Result<Journal::Prunable> Journal::prunable(Timestamp time) const
{
    WEIR_ASSIGN(std::vector<JobRecord> all, jobs());
    std::ranges::reverse(all);
    Prunable found;
    WEIR_TRY(m_database->read([&] {
        for (JobRecord &old : all) {
            if (!old.ended || *old.ended > time || !mayPrune(old.id))
                continue;
            found.copies +=
                m_database->integer("SELECT count(*) FROM copies WHERE key >= ? AND key < ?",
                                    keyOf(old.id), keyOf(old.id + 1));
            found.jobs.push_back(std::move(old));
        }
    }));
    return found;
}

Result<bool> Journal::prune(std::int64_t job) const
{
    bool isPruned = false;
    WEIR_TRY(m_database->write([&] {
        isPruned = mayPrune(job);
        if (!isPruned)
            return;
        for (const char *sql : {"DELETE FROM items WHERE key >= ? AND key < ?",
                                "DELETE FROM copies WHERE key >= ? AND key < ?",
                                "DELETE FROM restored WHERE key >= ? AND key < ?"})
            m_database->run(sql, keyOf(job), keyOf(job + 1));
        m_database->run("DELETE FROM jobs WHERE id = ?", job);
    }));
    return isPruned;
}

Result<> Journal::compact() const
{
    WEIR_ASSIGN(const std::vector<JobRecord> all, jobs());
    if (std::ranges::count(all, JobRecord::State::Running, &JobRecord::state) > 0)
        return fail(ErrorKind::Refused, "A job is running.");
    return m_database->attempt([this] {
        m_database->run("VACUUM");
        m_database->run("PRAGMA wal_checkpoint(TRUNCATE)");
    });
}

} // namespace weir::deadletters
