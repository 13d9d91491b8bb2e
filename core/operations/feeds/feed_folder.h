#pragma once

#include "core/support/os/files.h"
#include "core/support/storage/file_lock.h"

#include <map>
#include <optional>

namespace weir::feeds {

/// How far the claimed file has got.
struct Bookmark
{
    std::string subject; ///< It holds only for these records, sent to this place.
    std::string feedId;
    std::int64_t accepted = 0;
};

/// A watched folder on the disk. A file goes from its top to `sending`, and from there to `sent` or
/// `rejected`, each time by one rename. Only the holder of the lock may change anything.
class FeedFolder
{
public:
    explicit FeedFolder(std::string top) : m_top(std::move(top)) {}

    const std::string &top() const { return m_top; }
    std::string sending() const { return m_top + "/sending"; }

    Result<> create() const;
    /// Null while another engine has it.
    Result<std::unique_ptr<storage::FileLock>> tryLock() const;

    /// Moves a file to `sending`, which must be empty. It then has no bookmark.
    Result<> claim(const std::string &file) const;
    /// An empty one if there is none, or if it is damaged.
    Bookmark bookmark() const;
    Result<> save(const Bookmark &bookmark) const;
    /// Moves the claimed file to `sent`, or with a reason to `rejected`. Gives its path below the
    /// top, which no other file had.
    Result<std::string> putAway(const std::string &name, const std::string &reason) const;

    /// The name of the last snapshot that was sent, if that is newer than this time.
    std::optional<std::string> snapshotAfter(os::FileTime time) const;
    Result<> noteSnapshot(const std::string &name, os::FileTime time) const;

    /// The newest few files in `rejected`, with their reasons.
    Result<std::map<std::string, std::string>> rejected() const;

private:
    std::string bookmarkPath() const { return sending() + "/.progress.json"; }
    std::string snapshotPath() const { return sending() + "/.snapshot.json"; }

    std::string m_top;
};

} // namespace weir::feeds
