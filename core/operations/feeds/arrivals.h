#pragma once

#include "core/support/os/files.h"
#include "core/support/time.h"

#include <map>
#include <optional>
#include <vector>

namespace weir::feeds {

using os::FileStamp;
using StampedFiles = std::map<std::string, FileStamp>;
/// The plain files directly in a folder, but for hidden and temporary ones, checksums and flags.
/// A missing folder has none. The pattern has wildcards, and fits in any letter case.
Result<StampedFiles> filesIn(const std::string &folder, const std::string &pattern = {});

/// Follows the files in a folder, to tell whose turn it is and whether it has finished arriving.
/// Owned by one worker thread.
class Arrivals
{
public:
    struct Next
    {
        std::string name;
        FileStamp stamp;
        std::string whyNotYet; ///< Such as "is still open for writing". Empty once it has arrived.
        os::FileTime turn;     ///< The earliest time that it has had.
    };

    /// A file must rest for `settle`. Without one that depends on what is known of its writers.
    Arrivals(std::string folder, std::optional<Milliseconds> settle, std::string pattern = {});

    Result<> look();
    /// The oldest file of the last look, as it is now.
    std::optional<Next> next();
    /// It has been taken away, and the next file of this name is another.
    void forget(const std::string &name) { m_files.erase(name); }

private:
    struct Sighting
    {
        FileStamp stamp;
        SteadyClock::time_point restsSince;
        os::FileTime turn; ///< The earliest time that it has had.
    };

    void note(const std::string &name, const FileStamp &stamp);
    std::string whyNotYet(const std::string &name, Sighting &sighting) const;

    std::string m_folder;
    std::optional<Milliseconds> m_settle;
    std::string m_pattern; ///< Of names, with wildcards. Empty takes all.
    std::map<std::string, Sighting> m_files;
};

} // namespace weir::feeds
