#pragma once

#include "core/operations/feeds/feed.h"

namespace weir::feeds {

/// All that a project needs to know to pass on one feed's changes.
struct Pipeline
{
    std::string process;
    files::RecordOptions records;
    std::vector<std::string> ignore;
    bool isSnapshot = false; ///< And the stage sends deletions.
    std::string folder;      ///< To watch. It may be empty.
    std::string pattern;     ///< Of the files to take from there. Empty means all.

    /// What the names of its entities and stages begin with: "Spare parts" gives "spare-parts".
    std::string prefix() const;
    std::string input() const { return prefix() + "-incoming"; }
    std::string output() const { return prefix() + "-changes"; }
    Feed feedOf(const std::string &path) const;
    /// For a file at that path.
    std::string projectText(const std::string &path) const;
};

/// Fails with `Refused` if the file exists and may not be replaced. It makes the folder to watch.
Result<> writeProject(const Pipeline &pipeline, const std::string &path, bool mayReplace);
/// Whether the file is directly in the folder, going by their paths alone.
bool liesIn(const std::string &path, const std::string &folder);

} // namespace weir::feeds
