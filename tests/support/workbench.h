#pragma once

#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/run/runner.h"
#include "tests/support/bus_probe.h"

namespace weir::testing {

/// Receives all that waits in the entity, and dead-letters it.
void rejectAll(const workspace::Workspace &workspace, const std::string &entity,
               const std::string &reason = "Failed", const std::string &description = "It failed.");
/// Sends to the entity, or to its topic, and dead-letters the messages there.
void bury(const workspace::Workspace &workspace, const std::string &entity,
          const std::vector<Message> &messages, const std::string &reason = "Failed",
          const std::string &description = "It failed.");
/// With the body as its id.
std::vector<Message> identified(const Texts &bodies);

/// One dead-letter queue, worked on as weirctl and the window do.
class Workbench
{
public:
    struct Outcome
    {
        deadletters::JobRecord job;
        std::string problem;

        std::string summary() const { return job.counts.summary(); }
    };

    Workbench(const workspace::Workspace &workspace, const std::string &entity,
              dialect::SubQueue subQueue = dialect::SubQueue::DeadLetters);

    deadletters::Listing scan(const deadletters::Query &query = {}) const;
    std::vector<Message> letters() const { return peekAll(m_workspace, m_queue.text()); }
    deadletters::Preview preview(deadletters::Request request = {},
                                 const deadletters::Query &query = {}) const;

    Outcome carryOut(deadletters::Preview preview, const std::stop_token &stop = {});
    Outcome run(const deadletters::Request &request = {}, const deadletters::Query &query = {})
    {
        return carryOut(preview(request, query));
    }
    Outcome resume(std::int64_t job, const std::optional<deadletters::Pace> &pace = {});

    /// Of the job that is running, for another thread.
    deadletters::JobControl control;

private:
    const workspace::Workspace &m_workspace;
    dialect::Address m_queue;
};

/// The facts of a preview, a line each.
std::string textOf(const deadletters::Preview &preview);

} // namespace weir::testing
