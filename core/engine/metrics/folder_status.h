#pragma once

#include "core/support/result.h"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace weir::metrics {

/// What became of a file in a watched folder.
struct FileOutcome
{
    std::string name;
    std::string movedTo;   ///< Below the folder: "sent/monday.csv".
    std::int64_t rows = 0; ///< That the bus has accepted, before a crash too.
    std::string reason;    ///< Empty unless it was rejected.
    std::vector<std::string> warnings;
};

/// Of one `[[feed]]`, since its engine started.
struct FolderStatus
{
    static constexpr std::size_t maxRecent = 1000;

    std::string process;
    std::string folder;
    std::int64_t sent = 0; ///< Files.
    std::int64_t rejected = 0;
    std::deque<FileOutcome> recent; ///< The newest last.

    std::string waitsFor;         ///< For people, if a file is not sent yet.
    std::optional<Error> problem; ///< It is tried again.
    bool isIdle = false;          ///< It is empty, or has a problem that needs an operator.
    /// The newest files in `rejected`, with their reasons. Empty before the first look.
    std::optional<std::map<std::string, std::string>> setAside;

    void add(FileOutcome outcome)
    {
        ++(outcome.reason.empty() ? sent : rejected);
        recent.push_back(std::move(outcome));
        if (recent.size() > maxRecent)
            recent.pop_front();
    }
};

} // namespace weir::metrics
