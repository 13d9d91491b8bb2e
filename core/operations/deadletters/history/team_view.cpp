#include "core/operations/deadletters/history/team_view.h"

#include "core/engine/team/channel.h"
#include "core/operations/deadletters/history/announcer.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/project/workspace/workspace.h"
#include "core/support/json/encode.h"
#include "core/support/storage/database.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QFileInfo>

#include <set>

namespace weir::deadletters {
namespace {

// Each row has the latest entry of a job or a cause, as it is in the log.
constexpr storage::Format heardFormat{"shared history", 0x5754454D, 1, R"(
    CREATE TABLE jobs (key TEXT PRIMARY KEY, heard INTEGER NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE notes (key TEXT PRIMARY KEY, written INTEGER NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE reading (id INTEGER PRIMARY KEY, began INTEGER NOT NULL);
)"};

/// The file `@team`. It is made only once there is something to keep.
class HeardStore
{
public:
    explicit HeardStore(const workspace::Workspace &workspace) : m_workspace(workspace) {}

    Result<> open(bool creates)
    {
        WEIR_ASSIGN(const std::string path, m_workspace.statePath("@team"));
        if (!m_database && (creates || QFileInfo::exists(QString::fromStdString(path)))) {
            WEIR_ASSIGN(m_database, storage::Database::open(path, heardFormat,
                                                            storage::Database::Check::HeaderOnly));
        }
        return {};
    }

    Result<> catchUp(team::Channel &channel)
    {
        constexpr std::chrono::minutes overlap{2}; // The bus's clock is not ours.
        constexpr std::size_t maybeCutOff = 100;   // A read ends at so many of the largest notes.
        constexpr int mostReads = 8;
        WEIR_TRY(open(false));
        const Timestamp began = now();
        Timestamp last;
        if (m_database)
            WEIR_TRY(m_database->read(
                [&] { last = fromUnixMs(m_database->integer("SELECT began FROM reading")); }));
        const Milliseconds lookBack = last > began ? Milliseconds::max() : began - last + overlap;
        for (int reads = 0; reads < mostReads; ++reads) {
            WEIR_ASSIGN(const auto notes, channel.read(dialect::historyLog, lookBack));
            WEIR_TRY(keep(notes));
            if (notes.size() < maybeCutOff)
                break;
        }
        return m_database->write(
            [&] { m_database->run("REPLACE INTO reading VALUES (1, ?)", toUnixMs(began)); },
            storage::Database::Durability::Lazy);
    }

    Result<> keep(const std::vector<team::Note> &notes)
    {
        WEIR_TRY(open(true));
        const auto update = [&] {
            for (const team::Note &note : notes) {
                if (note.kind == jobKind || note.kind == jobProgressKind)
                    keepJob(note);
                else if (note.kind == causeNoteKind)
                    std::ignore = CauseNote::from(note.body).map(
                        [this](const CauseNote &read) { keepNote(read); });
            }
            m_database->run("DELETE FROM jobs WHERE heard < ? OR key IN (SELECT key FROM jobs"
                            " ORDER BY heard DESC LIMIT -1 OFFSET 5000)",
                            toUnixMs(now() - dialect::historyLog.retention));
            m_database->run("DELETE FROM notes WHERE key IN (SELECT key FROM notes"
                            " ORDER BY written DESC LIMIT -1 OFFSET 5000)");
        };
        return m_database->write(update, storage::Database::Durability::Lazy);
    }

    /// Each is made later than the one that it replaces, whatever the desks' clocks say.
    Result<> keepOwn(std::vector<CauseNote> &notes, bool isNew)
    {
        WEIR_TRY(open(true));
        return m_database->write([&] {
            for (CauseNote &note : notes) {
                if (isNew)
                    note.atMs = std::max(
                        toUnixMs(now()),
                        m_database->integer("SELECT written FROM notes WHERE key = ?", note.key())
                            + 1);
                keepNote(note);
            }
        });
    }

    Result<> load(TeamView &view, TeamView::Scope scope) const
    {
        view.jobs.clear();
        view.notes.clear();
        if (!m_database)
            return {};
        const std::string here = deskOf(m_workspace);
        const auto entryIn = [](const storage::Rows &row) {
            return json::parse(row.view(0)).value_or(json::Node());
        };
        return m_database->read([&] {
            for (storage::Rows row = m_database->query("SELECT entry FROM notes"); row.next();) {
                if (const auto note = CauseNote::from(entryIn(row)); note && !note->text.empty())
                    view.notes[note->key()] = *note;
            }
            if (scope == TeamView::Scope::NotesOnly)
                return;
            for (storage::Rows row =
                     m_database->query("SELECT entry, heard FROM jobs WHERE heard >= ?",
                                       toUnixMs(now() - dialect::historyLog.retention));
                 row.next();) {
                if (auto job = jobInEntry(entryIn(row), fromUnixMs(row.integer(1)));
                    job && job->where != here)
                    view.jobs.push_back(std::move(*job));
            }
        });
    }

private:
    // Of two entries in one millisecond, progress is the earlier.
    void keepJob(const team::Note &note)
    {
        constexpr std::size_t largestEntry = 32 << 10;
        const Result<JobRecord> job = jobInEntry(note.body, note.sent);
        const std::string entry = json::compact(note.body);
        if (job && entry.size() <= largestEntry)
            m_database->run("INSERT INTO jobs VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE"
                            " SET heard = ?2, entry = ?3 WHERE heard + ?4 <= ?2",
                            identityOf(*job), toUnixMs(note.sent), entry,
                            note.kind == jobKind ? 0 : 1);
    }

    void keepNote(const CauseNote &note)
    {
        m_database->run("INSERT INTO notes VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE"
                        " SET written = ?2, entry = ?3 WHERE written <= ?2",
                        note.key(), note.atMs, json::compact(json::encode(note)));
    }

    const workspace::Workspace &m_workspace;
    std::unique_ptr<storage::Database> m_database;
};

Result<> fillView(TeamView &view, const workspace::Workspace &workspace, TeamView::Scope scope,
                  const std::stop_token &stop)
{
    HeardStore store(workspace);
    team::Channel channel(workspace, stop);
    const Result<> caughtUp = store.catchUp(channel);
    WEIR_TRY(store.load(view, scope));
    WEIR_TRY(caughtUp);
    if (std::ranges::all_of(view.jobs, [](const JobRecord &job) { return job.ended.has_value(); }))
        return {};
    WEIR_ASSIGN(const std::vector<team::Note> beats, channel.read(dialect::heartbeatLog));
    WEIR_TRY(store.keep(beats));
    return store.load(view, scope);
}

} // namespace

TeamView TeamView::read(const workspace::Workspace &workspace, Scope scope,
                        const std::stop_token &stop)
{
    TeamView view;
    if (const Result<> filled = fillView(view, workspace, scope, stop); !filled)
        view.problem = filled.error();
    return view;
}

bool TeamView::hasFault() const
{
    return problem && !team::isUnavailable(*problem) && problem->kind != ErrorKind::Cancelled;
}

const CauseNote *TeamView::noteOn(const dialect::Address &queue, const Cause &cause) const
{
    const auto found = notes.find(CauseNote::on(queue, cause).key());
    return found == notes.end() ? nullptr : &found->second;
}

std::vector<std::string> TeamView::underWayOn(const dialect::Address &queue) const
{
    constexpr std::size_t mostJobsNamed = 8;
    std::vector<std::string> sentences;
    for (const JobRecord &job : jobs) {
        const std::string &note = job.request.operatorNote;
        if (job.state == JobRecord::State::Running && sentences.size() < mostJobsNamed
            && equalIgnoringCase(job.request.source.text(), queue.text()))
            sentences.push_back(fmt::format(
                "{} has a job {} on this queue, at {}. {}: {}, as of {}.{}", job.who,
                job.elsewhere->isPaused ? "paused" : "running", job.where, titleOf(job.request),
                job.counts.summary(), isoText(job.elsewhere->heard),
                note.empty() ? "" : " Its note: " + note));
    }
    return sentences;
}

Error TeamView::explained(Error error, const dialect::Address &queue) const
{
    for (const std::string &sentence : underWayOn(queue))
        error.message += ' ' + sentence;
    return error;
}

std::vector<JobRecord> TeamView::mergedWith(std::vector<JobRecord> own, std::int64_t limit) const
{
    std::set<std::string> known;
    for (const JobRecord &job : own)
        known.insert(identityOf(job));
    std::vector<const JobRecord *> others; // The newest last.
    for (const JobRecord &job : jobs) {
        if (!known.contains(identityOf(job)))
            others.push_back(&job);
    }
    std::ranges::sort(others, {}, [](const JobRecord *job) {
        return std::pair(job->began, job->elsewhere->job);
    });
    // This desk's jobs stay in the order of their numbers, even if its clock was set back.
    std::vector<JobRecord> all;
    for (auto next = own.begin();
         std::ssize(all) < limit && (next != own.end() || !others.empty());) {
        if (others.empty() || (next != own.end() && next->began >= others.back()->began)) {
            all.push_back(std::move(*next++));
        } else {
            all.push_back(*others.back());
            others.pop_back();
        }
    }
    return all;
}

Result<std::string> saveCauseNotes(const workspace::Workspace &workspace,
                                   std::vector<CauseNote> &notes)
{
    WEIR_TRY(workspace.checkWritable());
    for (CauseNote &note : notes) {
        note.text = trimmed(note.text);
        note.who = storage::operatorName();
        note.isHereOnly = true;
    }
    HeardStore store(workspace);
    WEIR_TRY(store.keepOwn(notes, true));
    Announcer announcer(workspace, causeNoteKind);
    for (CauseNote note : notes) {
        note.isHereOnly = false;
        announcer.post(json::encode(note));
    }
    const Result<bool> isShared = announcer.finish();
    if (!isShared.value_or(false))
        return "This is kept at this desk alone. "
               + (isShared ? "The bus has no shared history that Weir may write to. On Service Bus "
                             "and RabbitMQ, 'weirctl topology apply' creates it."
                           : isShared.error().message);
    for (CauseNote &note : notes)
        note.isHereOnly = false;
    WEIR_TRY(store.keepOwn(notes, false));
    return std::string();
}

} // namespace weir::deadletters
