#include "core/operations/feeds/watcher.h"

#include "core/engine/folder_context.h"
#include "core/operations/feeds/arrivals.h"
#include "core/operations/feeds/feed_folder.h"
#include "core/operations/feeds/key_change.h"
#include "core/operations/feeds/send.h"
#include "core/support/digest.h"
#include "core/support/retry.h"
#include "core/support/text.h"

#include <QString>

namespace weir::feeds {
namespace {

using metrics::FileOutcome;
using metrics::FolderStatus;

// It polls, because no event tells of what another machine writes to a share.
constexpr Milliseconds folderLookInterval(250);
constexpr std::int64_t rowsBetweenBookmarks = 1000;
constexpr std::chrono::minutes lateWriterWindow(10);

std::string nameForPeople(const std::string &name)
{
    return oneLine(QString::fromStdString(name).toStdString(), 255);
}

/// One try at checking and sending the claimed file.
class FileSending
{
public:
    FileSending(engine::FolderContext &context, const FeedFolder &folder,
                const Arrivals::Next &file)
        : m_context(context), m_feed(context.settings), m_folder(folder), m_file(file),
          m_path(folder.sending() + '/' + file.name), m_outcome{nameForPeople(file.name)}
    {}

    /// A fault of the file is an outcome, and any other an error. It is `Cancelled` by a pause too,
    /// and if the file changes.
    Result<FileOutcome> run(const std::stop_token &stop)
    {
        const std::stop_callback passOn(stop, [this] { m_stop.request_stop(); });
        const Result<> done = checkAndSend();
        if (FileStamp::of(m_path) != m_file.stamp)
            return fail(ErrorKind::Cancelled, "The file has changed.");
        WEIR_TRY(done);
        return m_outcome;
    }

private:
    Result<> checkAndSend()
    {
        if (!isUtf8(m_file.name))
            return reject("Its name is not in UTF-8.");
        if (const auto newer = m_folder.snapshotAfter(m_file.stamp.modified);
            newer && m_feed.snapshot)
            return reject(fmt::format(
                "It is older than the snapshot {}, which has been sent, so it would undo changes "
                "and delete newer keys. To send it all the same, set its modification time to "
                "now, and move it back.",
                nameForPeople(*newer)));
        const Feed feed{.paths = {m_path},
                        .process = m_feed.process,
                        .records = m_feed.records,
                        .isSnapshot = m_feed.snapshot,
                        .refusesRepeatedKeys = true};
        const Result<CheckedFeed> checked =
            check(feed, m_context.workspace, m_feed.to, lookout(), m_stop.get_token());
        // In an outage the bus cannot say how large a record may be.
        if (m_stop.stop_requested() || !mayGoOn())
            return fail(ErrorKind::Cancelled, "Stopped.");
        if (!checked) {
            const ErrorKind kind = checked.error().kind;
            if (kind == ErrorKind::BadInput || kind == ErrorKind::TooLarge)
                return reject(checked.error().message);
            return Failure(checked.error());
        }
        m_outcome.warnings = warningsFor(*checked, m_context.workspace.project(), m_feed.to);

        Bookmark bookmark = m_folder.bookmark();
        if (const std::string subject = subjectOf(*checked); bookmark.subject != subject) {
            const std::optional<std::string> keyChange =
                keyChangeOf(*checked, m_context.workspace, m_feed.to, m_stop.get_token());
            WEIR_TRY(unlessStopped(m_stop.get_token()));
            if (keyChange)
                return reject(*keyChange
                              + " If the new key is right, send one file by hand and confirm it.");
            bookmark = {subject, freshFeedId()};
            WEIR_TRY(m_folder.save(bookmark));
        }
        return sendFrom(bookmark, *checked);
    }

    Result<> sendFrom(Bookmark bookmark, const CheckedFeed &checked)
    {
        const auto keep = [&](std::int64_t accepted) {
            bookmark.accepted = accepted;
            return m_folder.save(bookmark);
        };
        const auto keepNowAndThen = [&](std::int64_t accepted) {
            return accepted - bookmark.accepted < rowsBetweenBookmarks ? Result<>()
                                                                       : keep(accepted);
        };
        if (!mayGoOn())
            return fail(ErrorKind::Cancelled, "Stopped.");
        const SendReport report =
            send(checked, m_context.workspace, m_feed.to, lookout(), m_stop.get_token(),
                 {bookmark.feedId, bookmark.accepted, keepNowAndThen});
        m_context.noteSent();
        if (report.sent > bookmark.accepted)
            WEIR_TRY(keep(report.sent));
        m_outcome.rows = bookmark.accepted;
        if (!report.outcome && report.outcome.error().kind == ErrorKind::TooLarge)
            return reject(fmt::format("{} The bus had accepted {}.", report.outcome.error().message,
                                      counted(m_outcome.rows, "row")));
        return report.outcome;
    }

    Result<> reject(const std::string &reason)
    {
        // It is about to leave the place that errors name.
        const QString place = QString::fromStdString(m_folder.sending() + '/');
        m_outcome.reason = QString::fromStdString(reason).remove(place).toStdString();
        return {};
    }

    std::string subjectOf(const CheckedFeed &checked) const
    {
        const workspace::Workspace &workspace = m_context.workspace;
        const std::string whole =
            joined({workspace.hasChosenBus() ? workspace.busName() : workspace.dataFolder(),
                    m_feed.to, m_feed.process, joined(m_feed.records.keyFields, ","),
                    m_feed.snapshot ? "snapshot" : "feed", std::string(checked.content.view())},
                   "\n");
        return toHex(Digest::of(whole).view());
    }

    bool mayGoOn() const { return m_context.maySend() && FileStamp::of(m_path) == m_file.stamp; }

    Progress lookout()
    {
        return [this](std::int64_t, std::int64_t) {
            if (SteadyClock::now() < m_nextLook)
                return;
            m_nextLook = SteadyClock::now() + Milliseconds(20);
            if (!mayGoOn())
                m_stop.request_stop();
        };
    }

    engine::FolderContext &m_context;
    const project::FeedSettings &m_feed;
    const FeedFolder &m_folder;
    const Arrivals::Next &m_file;
    std::string m_path;
    FileOutcome m_outcome;
    std::stop_source m_stop;
    SteadyClock::time_point m_nextLook;
};

class FolderWatcher
{
public:
    FolderWatcher(engine::FolderContext &context, std::stop_token stop)
        : m_context(context), m_stop(std::move(stop)), m_folder(context.settings.folder),
          m_arriving(m_folder.top(), context.settings.settle, context.settings.pattern),
          m_claimed(m_folder.sending(), context.settings.settle)
    {}

    void run()
    {
        int failures = 0;
        SteadyClock::time_point nextTry;
        while (!m_stop.stop_requested() && !m_context.haveStagesFinished()) {
            if (SteadyClock::now() >= nextTry) {
                const Result<Turn> turn = takeTurn();
                publish(turn);
                if (turn == Turn::Done)
                    failures = 0;
                if (turn == Turn::Done || turn == Turn::Again)
                    continue;
                if (!turn)
                    nextTry = SteadyClock::now()
                              + retryDelay(++failures, folderLookInterval, std::chrono::minutes(1));
            }
            sleepFor(folderLookInterval, m_stop);
        }
    }

private:
    enum class Turn { Empty, Waiting, Again, Done };

    struct SentFile
    {
        std::string path;
        std::uintmax_t size = 0;
        SteadyClock::time_point watchedUntil;
    };

    void publish(const Result<Turn> &turn)
    {
        m_context.status.update([&](FolderStatus &status) {
            status.waitsFor = std::exchange(m_waitsFor, {});
            status.isIdle = turn ? *turn == Turn::Empty : !mayPass(turn.error());
            if (!turn)
                status.problem = turn.error();
            else if (*turn == Turn::Empty || *turn == Turn::Done)
                status.problem.reset();
        });
    }

    Result<> lookAround()
    {
        // Among thousands of files, a look for each would take longer than sending them.
        if (SteadyClock::now() < m_nextLook)
            return {};
        WEIR_TRY(m_folder.create());
        WEIR_TRY(m_arriving.look());
        WEIR_ASSIGN(auto rejected, m_folder.rejected());
        m_context.status.update(
            [&rejected](FolderStatus &status) { status.setAside = std::move(rejected); });
        m_nextLook = SteadyClock::now() + folderLookInterval / 2;
        return {};
    }

    Result<Turn> takeTurn()
    {
        const bool isLookFresh = SteadyClock::now() >= m_nextLook;
        WEIR_TRY(lookAround());
        WEIR_TRY(m_claimed.look());
        if (!m_claimed.next() && !m_arriving.next() && !hasLastGrown())
            return isLookFresh ? Turn::Empty : Turn::Waiting;
        if (!m_context.maySend())
            return Turn::Waiting;
        WEIR_ASSIGN(const auto lock, m_folder.tryLock());
        if (!lock) {
            m_waitsFor = "another engine is sending from this folder";
            return Turn::Waiting;
        }
        WEIR_TRY(m_claimed.look()); // Another engine may have left one since.
        if (std::optional<Arrivals::Next> file = m_claimed.next())
            return file->stamp == m_arrivedAs || hasArrived(*file) ? sendClaimed(*file)
                                                                   : Turn::Waiting;
        m_turn.reset();
        if (hasLastGrown()) {
            WEIR_TRY(m_folder.claim(std::exchange(m_last, {}).path));
            return Turn::Again;
        }
        const std::optional<Arrivals::Next> file = m_arriving.next();
        if (!file || !hasArrived(*file))
            return Turn::Waiting;
        WEIR_TRY(m_folder.claim(m_folder.top() + '/' + file->name));
        m_arriving.forget(file->name);
        m_turn = file->turn;
        return sendClaimed(*file);
    }

    bool hasArrived(const Arrivals::Next &file)
    {
        if (!file.whyNotYet.empty())
            m_waitsFor = nameForPeople(file.name) + ' ' + file.whyNotYet;
        return file.whyNotYet.empty();
    }

    // A writer that could not be seen goes on writing to its file, wherever that has been moved.
    bool hasLastGrown() const
    {
        return SteadyClock::now() < m_last.watchedUntil
               && FileStamp::of(m_last.path).value_or(FileStamp()).size > m_last.size;
    }

    Result<Turn> sendClaimed(const Arrivals::Next &file)
    {
        m_arrivedAs = file.stamp;
        m_last = {};
        m_context.status.update([](FolderStatus &status) {
            status.isIdle = false;
            status.waitsFor.clear();
        });
        Result<FileOutcome> outcome = FileSending(m_context, m_folder, file).run(m_stop);
        if (!outcome && outcome.error().kind == ErrorKind::Cancelled)
            return Turn::Waiting;
        if (!outcome)
            return fail(outcome.error().kind, "{} is not sent yet. {}", nameForPeople(file.name),
                        outcome.error().message);
        // By its turn, since a slow copy ends after the file that waits behind it.
        if (m_context.settings.snapshot && outcome->reason.empty())
            WEIR_TRY(m_folder.noteSnapshot(outcome->name, m_turn.value_or(file.turn)));
        m_turn.reset();
        WEIR_ASSIGN(outcome->movedTo, m_folder.putAway(file.name, outcome->reason));
        m_claimed.forget(file.name);
        m_arrivedAs.reset();
        if (outcome->reason.empty())
            m_last = {m_folder.top() + '/' + outcome->movedTo, file.stamp.size,
                      SteadyClock::now() + lateWriterWindow};
        m_context.status.update([&](FolderStatus &status) { status.add(std::move(*outcome)); });
        return Turn::Done;
    }

    engine::FolderContext &m_context;
    std::stop_token m_stop;
    FeedFolder m_folder;
    Arrivals m_arriving;
    Arrivals m_claimed;
    SteadyClock::time_point m_nextLook;
    std::optional<FileStamp> m_arrivedAs; ///< While the claimed file is so, it need not rest again.
    std::optional<os::FileTime> m_turn;   ///< Of the file that was claimed here.
    SentFile m_last;
    std::string m_waitsFor;
};

} // namespace

void watchFolder(engine::FolderContext &context, const std::stop_token &stop)
{
    FolderWatcher(context, stop).run();
}

} // namespace weir::feeds
