#pragma once

#include <QSaveFile>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

// What files do differently on each system. Paths are in UTF-8 and of any length. On Linux, those
// of the free functions may be any bytes.
namespace weir::os {

using FileTime = std::chrono::system_clock::time_point;

/// It differs once a file has been written to.
struct FileStamp
{
    FileTime modified;
    std::uintmax_t size = 0;

    /// Empty unless a plain file is there, which a link is not.
    static std::optional<FileStamp> of(const std::string &path);
    bool operator==(const FileStamp &) const = default;
};

/// What the system knows of a file's writers.
struct Writing
{
    std::optional<bool> isOpen;
    std::optional<FileTime> lastChange; ///< By this machine's clock. No copy can set it back.

    static Writing of(const std::string &path);
};

/// A missing folder has none, and is no error.
std::vector<std::string> namesIn(const std::string &folder, std::error_code &error);
bool isNameTaken(const std::string &path);
std::error_code createFolders(const std::string &path);
/// The folder and all that is put in it are for its owner alone.
std::error_code createPrivateFolder(const QString &path);
/// In one step. QFile would fall back on a copy, of which a crash could leave half.
std::error_code renameWithoutLoss(const std::string &from, const std::string &to);
/// Whether a folder can be renamed while a file in it is open.
bool canRenameFoldersInUse();

/// For a library that hands the path to the system as it is.
std::string extendedPath(const std::string &path);
/// Calls a library that spells names as the C locale does.
int inUtf8Locale(const std::function<int()> &call);

/// A file that takes the place of an older one only once it is whole and on the disk.
class ReplacingFile : public QSaveFile
{
public:
    explicit ReplacingFile(const QString &path);

    const QString &path() const { return m_path; }
    /// For its owner alone, whatever its folder allows. After `open`.
    bool makePrivate();
    /// Instead of `commit`.
    bool replace();

private:
    QString m_path;
    bool m_isPrivate = false;
};

} // namespace weir::os
