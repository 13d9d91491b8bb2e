#include "app/weirctl/commentary.h"

#include "core/support/text.h"

namespace weir::app {

using metrics::EngineSnapshot;
using metrics::StageStatus;
using State = StageStatus::State;

Commentary::Commentary(const Invocation &invocation, const RunArguments &arguments)
    : m_project(invocation.workspace->project()), m_hasEnd(arguments.untilIdle),
      m_alertMonitor(invocation.workspace)
{
    // Counts cost credits, so a short run that shows them to nobody does without.
    if (!m_hasEnd || m_bar.isVisible() || !arguments.metricsAddress.empty()
        || !m_project.alerts.webhook.empty())
        m_monitor.emplace(invocation.workspace);
}

void Commentary::monitor(const EngineSnapshot &snapshot)
{
    m_nextMonitoring = SteadyClock::now() + Milliseconds(250);
    for (const StageStatus &stage : snapshot.stages)
        mentionInDoubt(stage);
    if (m_monitor)
        m_bus = m_monitor->snapshot();
    for (const metrics::Alert &alert : m_alertMonitor.observe(snapshot, m_bus)) {
        if (alert.kind == "consumer_paused" || alert.kind == "stage_waiting") // Its state says it.
            continue;
        m_bar.wipe();
        printNote((alert.isFiring ? "Alert: " : "Resolved: ") + alert.text);
    }
    printWarnings(m_alertMonitor.takeProblems());
}

void Commentary::update(const EngineSnapshot &snapshot)
{
    if (SteadyClock::now() >= m_nextMonitoring)
        monitor(snapshot);
    for (const StageStatus &stage : snapshot.stages) {
        mentionState(stage);
        mentionFailure(stage);
    }
    const std::int64_t settled = snapshot.settled();
    m_bar.show(settled, m_hasEnd && m_bus.readAt ? settled + backlog(snapshot) : 0,
               [&] { return counted(settled, "message"); });
}

void Commentary::mentionState(const StageStatus &stage)
{
    std::string &last = m_said[stage.name].state;
    const project::ConsumerSettings *consumer = m_project.consumer(stage.name);
    std::string note;
    if (stage.state == State::Reconnecting && stage.usesTransactions)
        note = stage.problem->message + " Connecting again.";
    else if (stage.state == State::Waiting)
        note = last.starts_with("waiting.") ? last : "waiting. " + stage.problem->message;
    else if (stage.hasPausedItself())
        note = last.starts_with("paused") ? last : "paused, because " + stage.consumer->whyPaused();
    else if (stage.waitsForLocks)
        note =
            fmt::format("waiting for messages in {} that another or an earlier process has locked.",
                        stage.input);
    else if (stage.state == State::Running && !*stage.usesTransactions
             && (!consumer || consumer->transactions))
        note = "running without transactions, which this bus does not have. After a failure an "
               "output may repeat."
               + (stage.whyNoTransactions.empty() ? "" : " " + stage.whyNoTransactions);
    else if (stage.state == State::Running && !last.empty())
        note = "running again.";
    if (!note.empty() && std::exchange(last, note) != note)
        say(stage, note);
}

void Commentary::mentionInDoubt(const StageStatus &stage)
{
    Said &said = m_said[stage.name];
    if (std::exchange(said.resendingSince, stage.resendingSince) != stage.resendingSince)
        say(stage, "each key's next message goes out as changed. " + stage.whyResending);
    if (std::exchange(said.seesLockedMessages, stage.seesLockedMessages)
        && !stage.seesLockedMessages)
        say(stage,
            fmt::format("the bus answers no peek, so messages in {} that another process has "
                        "locked are not waited for.",
                        stage.input));
}

// A sample, so that a flood of failures cannot bury the rest.
void Commentary::mentionFailure(const StageStatus &stage)
{
    Said &said = m_said[stage.name];
    if (!stage.consumer || stage.consumer->lastFailure == said.failure
        || SteadyClock::now() < said.nextFailure)
        return;
    said.failure = stage.consumer->lastFailure;
    said.nextFailure = SteadyClock::now() + std::chrono::seconds(5);
    say(stage, "a message failed with " + oneLine(said.failure, 300));
}

void Commentary::say(const StageStatus &stage, const std::string &note)
{
    m_bar.wipe();
    printNote(fmt::format("{}: {}", stage.name, note));
}

std::int64_t Commentary::backlog(const EngineSnapshot &snapshot)
{
    const std::int64_t settled = snapshot.settled();
    if (std::exchange(m_countedAt, m_bus.readAt) != m_bus.readAt) {
        m_expected = settled;
        for (const StageStatus &stage : snapshot.stages) {
            if (const dialect::EntityCounts *counts = m_bus.countsOf(stage.input))
                m_expected += counts->active;
        }
    }
    return std::max<std::int64_t>(m_expected - settled, 0);
}

} // namespace weir::app
