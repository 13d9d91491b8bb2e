#include "app/weirctl/commentary.h"

#include "core/engine/team/channel.h"
#include "core/engine/team/engine_report.h"
#include "core/support/text.h"

namespace weir::app {

using metrics::EngineSnapshot;
using metrics::StageStatus;
using State = StageStatus::State;

Commentary::Commentary(const Invocation &invocation, const RunArguments &arguments)
    : m_workspace(invocation.workspace), m_hasEnd(arguments.untilIdle),
      m_servesMetrics(!arguments.metricsAddress.empty()), m_alertMonitor(invocation.workspace)
{
    startCounting();
}

void Commentary::follow(std::shared_ptr<const workspace::Workspace> workspace,
                        std::int64_t settledEarlier)
{
    m_workspace = std::move(workspace);
    m_settledEarlier = settledEarlier;
    m_countedAt.reset();
    m_saidOfFolders.clear();
    m_alertMonitor.follow(m_workspace);
    startCounting();
    for (auto &[stage, said] : m_said) {
        said.failure.clear();
        said.resendingSince = {};
    }
}

void Commentary::startCounting()
{
    m_monitor.reset();
    // Counts cost credits, so a short run that shows them to nobody does without.
    if (!m_hasEnd || m_bar.isVisible() || m_servesMetrics
        || !m_workspace->project().alerts.webhook.empty())
        m_monitor.emplace(m_workspace);
}

void Commentary::monitor(const EngineSnapshot &snapshot)
{
    m_nextMonitoring = SteadyClock::now() + Milliseconds(250);
    for (const StageStatus &stage : snapshot.stages) {
        mentionInDoubt(stage);
        mentionWarnings(stage);
    }
    for (const metrics::FolderStatus &folder : snapshot.folders)
        mentionFiles(folder);
    // After a reload the old counts stand until there are new ones.
    if (auto bus = m_monitor ? m_monitor->snapshot() : metrics::BusSnapshot();
        bus.readAt || bus.problem)
        m_bus = std::move(bus);
    for (const metrics::Alert &alert : m_alertMonitor.observe(snapshot, m_bus)) {
        if (alert.kind == "consumer_paused" || alert.kind == "stage_waiting") // Its state says it.
            continue;
        say((alert.isFiring ? "Alert: " : "Resolved: ") + alert.text);
    }
    printWarnings(m_alertMonitor.takeProblems());
}

void Commentary::update(const EngineSnapshot &snapshot)
{
    if (SteadyClock::now() >= m_nextMonitoring)
        monitor(snapshot);
    for (const StageStatus &stage : snapshot.stages) {
        mentionHold(stage);
        mentionState(stage);
        mentionFailure(stage);
    }
    const std::int64_t settled = m_settledEarlier + snapshot.settled();
    m_bar.show(settled, m_hasEnd && m_bus.readAt ? settled + backlog(snapshot) : 0,
               [&] { return counted(settled, "message"); });
}

void Commentary::mentionTeamProblem(const std::optional<Error> &problem,
                                    const EngineSnapshot &snapshot)
{
    // A bus without the logs is no news, and an outage is for the stages to tell.
    const bool isDenied =
        problem && problem->kind == ErrorKind::Denied && m_workspace->onlyEntity().empty();
    if (!problem || (team::isUnavailable(*problem) && !isDenied)
        || std::ranges::count(snapshot.stages, State::Reconnecting, &StageStatus::state) > 0)
        return m_unseenSince.reset();
    const auto time = SteadyClock::now();
    m_unseenSince = m_unseenSince.value_or(time);
    if (((isDenied && !m_hasEnd) || time - *m_unseenSince > 2 * team::heartbeatInterval)
        && !std::exchange(m_hasSaidUnseen, true))
        say("Desks cannot see this engine. Its stages are not affected. " + problem->message);
}

void Commentary::mentionFiles(const metrics::FolderStatus &folder)
{
    const auto tell = [&](const std::string &note) {
        say(oneLine(fmt::format("{}: {}", folder.process, note), 2000));
    };
    const auto [entry, isFirst] = m_saidOfFolders.try_emplace(folder.folder);
    if (isFirst)
        tell(fmt::format("watching {}.", folder.folder));
    SaidOfFolder &said = entry->second;
    const std::int64_t files = folder.sent + folder.rejected;
    const auto news =
        std::min<std::int64_t>(files - std::exchange(said.files, files), std::ssize(folder.recent));
    for (auto file = folder.recent.end() - news; file != folder.recent.end(); ++file) {
        for (const std::string &warning : file->warnings)
            tell(warning);
        tell(file->reason.empty()
                 ? fmt::format("sent {}, {}.", file->name, counted(file->rows, "row"))
                 : fmt::format("set aside {}. {}", file->name, file->reason));
    }
    std::string note = folder.waitsFor.empty() ? "" : "waiting, since " + folder.waitsFor + '.';
    if (folder.problem && folder.problem->kind == ErrorKind::Transient) // Others are alerts.
        note = folder.problem->message + " Trying again.";
    if (std::exchange(said.note, note) != note && !note.empty())
        tell(note);
}

void Commentary::mentionHold(const StageStatus &stage)
{
    Said &said = m_said[stage.name];
    const bool isKnown = stage.state != State::Starting; // Or it may yet hear of a hold.
    if (stage.standsByFor != said.standsByFor && (isKnown || !stage.standsByFor.empty())) {
        say(stage, stage.standsByFor.empty()
                       ? fmt::format("taking over from {}.", said.standsByFor)
                       : fmt::format("standing by for {}.", stage.standsByFor));
        said.standsByFor = stage.standsByFor;
    }
    if (stage.pausedBy != said.pausedBy && (isKnown || !stage.pausedBy.empty())) {
        say(stage, stage.pausedBy.empty()
                       ? "resumed."
                       : fmt::format("paused by {}, until 'weirctl stage resume {}'.",
                                     stage.pausedBy, stage.name));
        said.pausedBy = stage.pausedBy;
    }
}

void Commentary::mentionState(const StageStatus &stage)
{
    if (!stage.standsByFor.empty())
        return;
    std::string &last = m_said[stage.name].state;
    const project::ConsumerSettings *consumer = m_workspace->project().consumer(stage.name);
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

void Commentary::mentionWarnings(const StageStatus &stage)
{
    auto earlier = std::exchange(m_said[stage.name].warnings, stage.warnings);
    for (const auto &[topic, text] : stage.warnings) {
        if (earlier[topic] != text)
            say(stage, "warning: " + oneLine(text, 1000));
    }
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
    say(fmt::format("{}: {}", stage.name, note));
}

void Commentary::say(const std::string &note)
{
    m_bar.wipe();
    printNote(note);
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
