#include "core/support/os/files.h"

#include <QDir>
#include <QScopeGuard>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace weir::os {
namespace {

FileTime fileTimeOf(const timespec &time)
{
    return FileTime(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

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

} // namespace

std::optional<FileStamp> FileStamp::of(const std::string &path)
{
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    return FileStamp{fileTimeOf(status.st_mtim), std::uintmax_t(status.st_size)};
}

// The kernel refuses a read lease while any process has the file open for writing. It answers only
// the file's owner, or a holder of CAP_LEASE.
Writing Writing::of(const std::string &path)
{
    Writing writing;
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return {errno == EWOULDBLOCK ? std::optional(true) : std::nullopt}; // Samba has a lease.
    struct stat status = {};
    if (isOnLocalDisk(descriptor) && fstat(descriptor, &status) == 0) {
        writing.lastChange = fileTimeOf(status.st_ctim);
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

// Qt would leave out a name that is not in UTF-8.
std::vector<std::string> namesIn(const std::string &folder, std::error_code &error)
{
    std::vector<std::string> names;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
        names.push_back(entry->path().filename());
    if (error == std::errc::no_such_file_or_directory)
        error.clear();
    return names;
}

bool isNameTaken(const std::string &path)
{
    struct stat status = {};
    return lstat(path.c_str(), &status) == 0;
}

std::error_code createFolders(const std::string &path)
{
    std::error_code error;
    std::filesystem::create_directories(path, error);
    return error;
}

std::error_code createPrivateFolder(const QString &path)
{
    return {mkdir(QFile::encodeName(path).constData(), S_IRWXU) == 0 ? 0 : errno,
            std::generic_category()};
}

std::error_code renameWithoutLoss(const std::string &from, const std::string &to)
{
    std::error_code error = std::make_error_code(std::errc::file_exists);
    if (!isNameTaken(to))
        std::filesystem::rename(from, to, error);
    return error;
}

bool canRenameFoldersInUse()
{
    return true;
}

std::string extendedPath(const std::string &path)
{
    return path;
}

// A service often has plain ASCII.
int inUtf8Locale(const std::function<int()> &call)
{
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const auto restore = qScopeGuard([before = uselocale(utf8)] { uselocale(before); });
    return call();
}

ReplacingFile::ReplacingFile(const QString &path) : QSaveFile(path), m_path(path) {}

bool ReplacingFile::makePrivate()
{
    m_isPrivate = setPermissions(ReadOwner | WriteOwner);
    return m_isPrivate;
}

bool ReplacingFile::replace()
{
    return commit();
}

} // namespace weir::os
