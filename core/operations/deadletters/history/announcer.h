#pragma once

#include "core/support/json/node.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

#include <optional>

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// Posts to the shared history from a thread of its own, so that nothing waits for the bus but
/// `finish`. On a bus without the logs it tries once. Owned by one thread.
class Announcer
{
public:
    /// Gives the entry of a job under way. It is called on the announcer's thread.
    using Progress = std::function<json::Node()>;

    Announcer(const workspace::Workspace &workspace, const char *kind, Progress progress = {});

    void post(json::Node entry);
    /// Waits a few seconds at most. Gives false if the bus has no logs, or none for this user.
    Result<bool> finish();

private:
    struct Mail
    {
        std::vector<json::Node> entries;
        bool isClosed = false;
    };

    Result<bool> work(const std::stop_token &stop);

    const workspace::Workspace &m_workspace;
    const char *m_kind;
    Progress m_progress;
    Guarded<Mail> m_mail;
    Result<bool> m_outcome = false; ///< The worker's until it has finished.
    std::optional<Worker> m_worker;
};

/// What to tell the operator after `finish`; empty if nothing went wrong.
std::string sharingProblemOf(const Result<bool> &outcome);

} // namespace weir::deadletters
