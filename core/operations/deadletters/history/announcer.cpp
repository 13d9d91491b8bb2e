#include "core/operations/deadletters/history/announcer.h"

#include "core/engine/team/channel.h"
#include "core/operations/deadletters/history/shared_entries.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"

namespace weir::deadletters {
namespace {

Result<bool> postToHistory(team::Channel &channel, const char *kind, const json::Node &entry,
                           const std::stop_token &stop)
{
    const auto posted =
        withRetries(stop, [&] { return channel.post(dialect::historyLog, kind, entry); });
    if (posted || posted.error().kind == ErrorKind::NotFound)
        return posted.has_value();
    // A bus may deny the right before it looks whether the log is there.
    if (posted.error().kind == ErrorKind::Denied && !channel.read(dialect::historyLog, {})
        && !channel.read(dialect::heartbeatLog, {}))
        return false;
    return Failure(posted.error());
}

} // namespace

Announcer::Announcer(const workspace::Workspace &workspace, const char *kind, Progress progress)
    : m_workspace(workspace), m_kind(kind), m_progress(std::move(progress))
{}

void Announcer::post(json::Node entry)
{
    m_mail.update([&entry](Mail &mail) { mail.entries.push_back(std::move(entry)); });
    if (!m_worker)
        m_worker.emplace("announcer",
                         [this](const std::stop_token &stop) { m_outcome = work(stop); });
}

Result<bool> Announcer::finish()
{
    m_mail.update([](Mail &mail) { mail.isClosed = true; });
    const bool isInTime = !m_worker || m_worker->waitFor(std::chrono::seconds(5));
    m_worker.reset();
    if (!isInTime && !m_outcome && m_outcome.error().kind == ErrorKind::Cancelled)
        return fail(ErrorKind::Transient, "The bus did not answer in time.");
    return m_outcome;
}

Result<bool> Announcer::work(const std::stop_token &stop)
{
    // A broker that Weir does not know may create whatever queue is sent to.
    WEIR_ASSIGN(const bus::Capabilities can, m_workspace.learnCapabilities(stop));
    if (!can.logs || !m_workspace.onlyEntity().empty())
        return false;
    team::Channel channel(m_workspace, stop);
    Result<bool> outcome = true;
    for (auto due = SteadyClock::now() + jobProgressInterval; !stop.stop_requested();) {
        const auto hasCome = [](const Mail &own) { return own.isClosed || !own.entries.empty(); };
        if (!m_mail.waitUntil(hasCome, stop, Milliseconds(500)))
            channel.wait(Milliseconds(1)); // It keeps the connection alive.
        Mail mail = m_mail.update([](Mail &own) { return std::exchange(own, {}); });
        if (m_progress && !mail.isClosed && SteadyClock::now() >= due) {
            due = SteadyClock::now() + jobProgressInterval;
            if (!outcome) // Nobody looks for the progress of a job that the history lacks.
                mail.entries.push_back(m_progress());
            else if (channel.post(dialect::heartbeatLog, jobProgressKind, m_progress()))
                std::ignore = channel.trim(dialect::heartbeatLog); // No engine may be running.
        }
        for (const json::Node &entry : mail.entries) {
            const Result<bool> posted = postToHistory(channel, m_kind, entry, stop);
            if (posted && !*posted)
                return false;
            if (outcome || m_progress) // A job's later entry makes up for an earlier one.
                outcome = posted;
        }
        if (mail.isClosed)
            return outcome;
    }
    return fail(ErrorKind::Cancelled, "Stopped.");
}

std::string sharingProblemOf(const Result<bool> &outcome)
{
    return outcome ? ""
                   : "This is in this desk's history, but other desks may not see it. "
                         + outcome.error().message;
}

} // namespace weir::deadletters
