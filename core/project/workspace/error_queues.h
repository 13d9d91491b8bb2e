#pragma once

#include "core/bus/dialect/entity.h"

#include <map>
#include <set>
#include <stop_token>

namespace weir {
class Message;
}

namespace weir::workspace {

class Workspace;

/// Finds the ordinary queues in which frameworks keep failed messages, by a peek at the oldest
/// message of each. On a bus without a safe peek it goes by their names, and looks at the oldest
/// message of the others only where that does no more than mark it as redelivered.
class ErrorQueues
{
public:
    enum class Among { LikelyNames, All };

    /// Looks into a few more of the queues that have messages, likely names first. It blocks.
    void update(const Workspace &workspace, const std::vector<dialect::EntityStatus> &entities,
                Among among, const std::stop_token &stop);

    /// By path, each with its framework's name if that is known.
    const std::map<std::string, std::string> &found() const { return m_found; }

private:
    void glanceAt(const Workspace &workspace, const std::vector<std::string> &paths,
                  const std::stop_token &stop);
    void judge(const std::string &path, const Message &oldest);

    std::map<std::string, std::string> m_found;
    std::set<std::string> m_seen;
};

} // namespace weir::workspace
