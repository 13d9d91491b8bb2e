#include "core/operations/feeds/feed_folder.h"

#include "core/operations/feeds/arrivals.h"
#include "core/support/files/output_file.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QFileInfo>

#include <algorithm>

namespace weir::feeds {
namespace {

constexpr const char *reasonSuffix = ".reason.txt";

Result<> createFolder(const std::string &folder)
{
    if (const std::error_code error = os::createFolders(folder))
        return fail(ErrorKind::Storage, "Cannot create the folder {}: {}.", folder,
                    error.message());
    return {};
}

Result<> moveInto(const std::string &folder, const std::string &name, const std::string &file)
{
    if (const std::error_code error = os::renameWithoutLoss(file, folder + '/' + name))
        return fail(ErrorKind::Storage, "Cannot move {} to {}: {}.", file, folder, error.message());
    return {};
}

Result<> writeWhole(const std::string &path, const std::string &text)
{
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    file->write(text + '\n');
    return file->finish();
}

std::string startOfFile(const std::string &path)
{
    constexpr qint64 mostBytes = 2000;
    QFile file(QString::fromStdString(path));
    return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.read(mostBytes)).toStdString() : "";
}

// The end of a name tells how to read the file, so additions go in front.
std::string freeNameIn(const std::string &folder, const std::string &wanted)
{
    constexpr qsizetype longest = 200; // Of 255 bytes, to leave room for them.
    QString end = QString::fromStdString(wanted);
    while (end.toUtf8().size() > longest || end.front().isLowSurrogate())
        end.remove(0, 1);
    const std::string time =
        QDateTime::currentDateTimeUtc().toString("yyyyMMdd'T'HHmmss'Z'").toStdString();
    std::string name = end.toStdString();
    const auto isTaken = [&](const char *ending) {
        return os::isNameTaken(folder + '/' + name + ending);
    };
    for (int n = 1; isTaken("") || isTaken(reasonSuffix); ++n)
        name = fmt::format("{}-{}-{}", time, n, end.toStdString());
    return name;
}

std::int64_t unixMsOfFile(os::FileTime time)
{
    return std::chrono::floor<Milliseconds>(time.time_since_epoch()).count();
}

} // namespace

Result<> FeedFolder::create() const
{
    return createFolder(m_top);
}

Result<std::unique_ptr<storage::FileLock>> FeedFolder::tryLock() const
{
    WEIR_TRY(createFolder(sending()));
    const std::string path = sending() + "/.lock";
    // SQLite would open it for reading, and keep nobody out.
    if (const QFileInfo lock(QString::fromStdString(path)); lock.exists() && !lock.isWritable())
        return fail(ErrorKind::Storage, "Cannot lock {}: this user may not write to it.", path);
    return storage::FileLock::tryAcquire(path);
}

Result<> FeedFolder::claim(const std::string &file) const
{
    // The last file may have had the same records, and this one would pass for sent.
    WEIR_TRY(save({}));
    return moveInto(sending(), file.substr(file.rfind('/') + 1), file);
}

Bookmark FeedFolder::bookmark() const
{
    const Result<json::Node> saved = json::parse(startOfFile(bookmarkPath()));
    if (!saved || !matches((*saved)["accepted"].text, R"(\d{1,18})")
        || !matches((*saved)["feed"].text, R"([\w-]{8,64})"))
        return {};
    return {(*saved)["subject"].text, (*saved)["feed"].text, std::stoll((*saved)["accepted"].text)};
}

Result<> FeedFolder::save(const Bookmark &bookmark) const
{
    return writeWhole(bookmarkPath(), json::compact(json::Node::object()
                                                        .add("subject", bookmark.subject)
                                                        .add("feed", bookmark.feedId)
                                                        .add("accepted", bookmark.accepted)));
}

Result<std::string> FeedFolder::putAway(const std::string &name, const std::string &reason) const
{
    const std::string part = reason.empty() ? "sent" : "rejected";
    const std::string folder = m_top + '/' + part;
    WEIR_TRY(createFolder(folder));
    const std::string free = freeNameIn(folder, name);
    const std::string reasonPath = folder + '/' + free + reasonSuffix;
    if (!reason.empty()) // First, so that no crash leaves a file without it.
        WEIR_TRY(writeWhole(reasonPath, reason));
    if (const Result<> moved = moveInto(folder, free, sending() + '/' + name); !moved) {
        QFile::remove(QString::fromStdString(reasonPath));
        return Failure(moved.error());
    }
    // For a file that somebody moves back by hand.
    QFile::remove(QString::fromStdString(bookmarkPath()));
    return part + '/' + free;
}

std::optional<std::string> FeedFolder::snapshotAfter(os::FileTime time) const
{
    const json::Node saved = json::parse(startOfFile(snapshotPath())).value_or(json::Node());
    const std::string &modified = saved["modified_ms"].text;
    if (!matches(modified, R"(\d{1,18})") || std::stoll(modified) <= unixMsOfFile(time))
        return std::nullopt;
    return saved["file"].text;
}

Result<> FeedFolder::noteSnapshot(const std::string &name, os::FileTime time) const
{
    // A file from the future must not shut out all others.
    const std::int64_t modified = unixMsOfFile(std::min(time, os::FileTime::clock::now()));
    return writeWhole(
        snapshotPath(),
        json::compact(json::Node::object().add("file", name).add("modified_ms", modified)));
}

Result<std::map<std::string, std::string>> FeedFolder::rejected() const
{
    constexpr std::size_t mostNamed = 20;
    const std::string folder = m_top + "/rejected";
    WEIR_ASSIGN(const StampedFiles files, filesIn(folder));
    std::vector<std::pair<os::FileTime, std::string>> byAge;
    for (const auto &file : files) {
        if (const auto reason = files.find(file.first + reasonSuffix); reason != files.end())
            byAge.emplace_back(reason->second.modified, file.first);
    }
    std::ranges::sort(byAge, std::greater());
    byAge.resize(std::min(byAge.size(), mostNamed));
    std::map<std::string, std::string> reasons;
    for (const auto &[time, name] : byAge)
        reasons[name] = trimmed(startOfFile(fmt::format("{}/{}{}", folder, name, reasonSuffix)));
    return reasons;
}

} // namespace weir::feeds
