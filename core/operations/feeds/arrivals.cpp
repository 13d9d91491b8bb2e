#include "core/operations/feeds/arrivals.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

#ifdef Q_OS_LINUX
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#endif

namespace weir::feeds {
namespace {

// A writer may also close its file between two parts, so even a closed one must rest.
constexpr Milliseconds restOfClosedFile = std::chrono::seconds(5);
constexpr Milliseconds restOfAnyFile = std::chrono::minutes(1);

/// What the system knows of a file on a local disk.
struct Writing
{
    std::optional<bool> isOpen;
    std::optional<Timestamp> lastChange; ///< By this machine's clock. No copy can set it back.
};

#ifdef Q_OS_LINUX
bool isOnLocalDisk(int descriptor)
{
    constexpr std::uint32_t zfs = 0x2fc12fc1;
    constexpr std::array<std::uint32_t, 7> local{EXT4_SUPER_MAGIC,
                                                 XFS_SUPER_MAGIC,
                                                 BTRFS_SUPER_MAGIC,
                                                 F2FS_SUPER_MAGIC,
                                                 TMPFS_MAGIC,
                                                 OVERLAYFS_SUPER_MAGIC,
                                                 zfs};
    struct statfs system = {};
    return fstatfs(descriptor, &system) == 0
           && std::ranges::count(local, std::uint32_t(system.f_type)) > 0;
}

// The kernel refuses a read lease while any process has the file open for writing. It answers only
// the file's owner, or a holder of CAP_LEASE.
Writing writingOf(const std::filesystem::path &path)
{
    Writing writing;
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return {errno == EWOULDBLOCK ? std::optional(true) : std::nullopt}; // Samba has a lease.
    struct stat status = {};
    if (isOnLocalDisk(descriptor) && fstat(descriptor, &status) == 0) {
        writing.lastChange = fromUnixMs(std::int64_t(status.st_ctim.tv_sec) * 1000
                                        + status.st_ctim.tv_nsec / 1'000'000);
        // A writer that came just now would send SIGIO, which ends a process. This one is ignored.
        fcntl(descriptor, F_SETSIG, SIGURG);
        if (fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0) {
            fcntl(descriptor, F_SETLEASE, F_UNLCK);
            writing.isOpen = false;
        } else if (errno == EAGAIN) {
            writing.isOpen = true;
        }
    }
    close(descriptor);
    return writing;
}
#else
Writing writingOf(const std::filesystem::path &)
{
    return {};
}
#endif

bool isTemporaryName(const std::string &name)
{
    static const QRegularExpression pattern(
        R"(\A(\.|~\$|(thumbs\.db|desktop\.ini)\z)|(\.(part|partial|filepart|tmp|crdownload)|~)\z)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(name)).hasMatch();
}

// On its own, ".asc" may be a table.
bool isCompanionName(const std::string &name)
{
    static const QRegularExpression pattern(
        R"(\A((.*\.|_)?((md5|sha\d*)(sums?)?|crc(32)?|sfv|cksum|checksums?|sig|p7s|minisig|done|)"
        R"(ok|ready|completed?|success|flag|trg|trigger)|.*\.[a-z]\w*\.asc)\z)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(name)).hasMatch();
}

} // namespace

std::optional<FileStamp> FileStamp::of(const std::filesystem::path &path)
{
    std::error_code noTime;
    std::error_code noSize;
    const FileStamp stamp{std::filesystem::last_write_time(path, noTime),
                          std::filesystem::file_size(path, noSize)};
    return noTime || noSize ? std::nullopt : std::optional(stamp);
}

Result<StampedFiles> filesIn(const std::filesystem::path &folder, const std::string &pattern)
{
    StampedFiles files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        std::error_code isGone;
        if (isTemporaryName(name) || isCompanionName(name) || entry->is_symlink(isGone)
            || !entry->is_regular_file(isGone))
            continue;
        if (const std::optional<FileStamp> stamp = FileStamp::of(entry->path()))
            files.emplace(name, *stamp);
    }
    if (error && error != std::errc::no_such_file_or_directory)
        return fail(ErrorKind::Storage, "Cannot read the folder {}: {}.", folder.string(),
                    error.message());
    if (!pattern.empty()) {
        const auto wanted =
            QRegularExpression::fromWildcard(QString::fromStdString(pattern), Qt::CaseInsensitive);
        std::erase_if(files, [&wanted](const auto &file) {
            return !wanted.match(QString::fromStdString(file.first)).hasMatch();
        });
    }
    return files;
}

Arrivals::Arrivals(std::filesystem::path folder, std::optional<Milliseconds> settle,
                   std::string pattern)
    : m_folder(std::move(folder)), m_settle(settle), m_pattern(std::move(pattern))
{}

Result<> Arrivals::look()
{
    WEIR_ASSIGN(const StampedFiles files, filesIn(m_folder, m_pattern));
    std::erase_if(m_files, [&files](const auto &known) { return !files.contains(known.first); });
    for (const auto &[name, stamp] : files)
        note(name, stamp);
    return {};
}

// A slow copy keeps its turn before a later and quicker one. A file that is replaced loses it.
void Arrivals::note(const std::string &name, const FileStamp &stamp)
{
    const auto time = SteadyClock::now();
    Sighting &seen = m_files.try_emplace(name, Sighting{stamp, time, stamp.modified}).first->second;
    if (seen.stamp == stamp)
        return;
    const bool isAnother =
        stamp.size < seen.stamp.size
        || time - seen.restsSince > std::max(m_settle.value_or(restOfAnyFile), restOfAnyFile);
    seen = {stamp, time, isAnother ? stamp.modified : std::min(seen.turn, stamp.modified)};
}

std::optional<Arrivals::Next> Arrivals::next()
{
    while (!m_files.empty()) {
        const auto oldest = std::ranges::min_element(
            m_files, {}, [](const auto &known) { return known.second.turn; });
        const std::string &name = oldest->first;
        const std::optional<FileStamp> stamp = FileStamp::of(m_folder / name);
        if (!stamp) {
            m_files.erase(oldest);
            continue;
        }
        if (*stamp == oldest->second.stamp)
            return Next{name, *stamp, whyNotYet(name, oldest->second), oldest->second.turn};
        note(name, *stamp);
        return Next{name, *stamp, "is still arriving", oldest->second.turn};
    }
    return {};
}

std::string Arrivals::whyNotYet(const std::string &name, Sighting &sighting) const
{
    const Writing writing = writingOf(m_folder / name);
    if (writing.isOpen.value_or(false)) {
        sighting.restsSince = SteadyClock::now();
        return "is still open for writing";
    }
    const Milliseconds needed =
        m_settle.value_or(writing.isOpen.has_value() ? restOfClosedFile : restOfAnyFile);
    if (SteadyClock::now() - sighting.restsSince >= needed
        || (writing.lastChange && now() - *writing.lastChange >= needed))
        return {};
    return fmt::format("must stay unchanged for {:g} s", toSeconds(needed));
}

} // namespace weir::feeds
