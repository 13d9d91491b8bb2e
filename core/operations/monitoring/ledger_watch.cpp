#include "core/operations/monitoring/ledger_watch.h"

#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/engine/metrics/feed_alerts.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

#include <QDateTime>

namespace weir::monitoring {
namespace {

using metrics::Alert;
using metrics::FeedFacts;
using metrics::StageStatus;

constexpr std::chrono::seconds ledgerInterval(30);

/// By process: those that the ledger has, and those that the project expects.
Result<std::map<std::string, Milliseconds>> processesToWatch(const project::Project &project,
                                                             const project::DedupeSettings &stage,
                                                             ledger::Reader &reader)
{
    constexpr std::size_t mostWatched = 500;
    WEIR_ASSIGN(std::vector<std::string> names, reader.processes());
    names.resize(std::min(names.size(), mostWatched));
    std::map<std::string, Milliseconds> every;
    for (const std::string &name : names)
        every[name] = {};
    for (const project::FeedSettings &feed : project.feeds) {
        if (every.contains(feed.process)
            || equalIgnoringCase(dialect::topLevelEntity(stage.from), feed.to))
            every[feed.process] = feed.every;
    }
    return every;
}

/// This engine has only its share of a shared stage's feeds, so it asks the others before an alarm.
std::vector<Alert> confirmedByOthers(const workspace::Workspace &workspace,
                                     const project::DedupeSettings &stage, FeedFacts facts,
                                     std::vector<Alert> alerts, const std::stop_token &stop)
{
    if (std::erase_if(alerts, [](const Alert &each) { return each.kind != "deletions_held"; }) == 0)
        return alerts;
    Result<std::vector<ledger::Arrival>> whole =
        team::lookAtCrew(workspace, stop, ledgerInterval)
            .and_then([&](const team::Crew &crew) {
                return keys::reachLedger(workspace, crew, stage, stop);
            })
            .and_then([&](const std::shared_ptr<ledger::Reader> &reader) {
                return reader->arrivals(facts.process);
            });
    if (!whole)
        return alerts;
    facts.arrivals = std::move(*whole);
    return metrics::feedAlerts(facts, workspace.project().alerts);
}

Result<std::vector<Alert>> alertsOfStage(const workspace::Workspace &workspace,
                                         const project::DedupeSettings &stage, FeedFacts facts,
                                         const std::stop_token &stop)
{
    project::AlertSettings settings = workspace.project().alerts;
    if (stage.ledgerDays == 0)
        settings.feedLate = settings.feedSmall = 0;
    WEIR_ASSIGN(const auto reader, workspace.statePath(stage.name).map(ledger::readerOfFile));
    WEIR_ASSIGN(const auto processes, processesToWatch(workspace.project(), stage, *reader));
    std::map<std::string, std::vector<ledger::Arrival>> arrivals;
    for (const auto &process : processes) {
        WEIR_TRY(unlessStopped(stop));
        WEIR_ASSIGN(arrivals[process.first], reader->arrivals(process.first));
        // A stage that is never idle has still come as far as the last row that it judged.
        for (ledger::Arrival &arrival : arrivals[process.first]) {
            facts.judgedUpTo = std::max(facts.judgedUpTo, std::min(arrival.last, now()));
            arrival.fields = std::vector<ledger::FieldCount>();
        }
    }
    std::vector<Alert> all;
    for (const auto &[process, every] : processes) {
        facts.process = process;
        facts.every = every;
        facts.arrivals = std::move(arrivals[process]);
        std::vector<Alert> alerts = metrics::feedAlerts(facts, settings);
        if (stage.isShared())
            alerts = confirmedByOthers(workspace, stage, facts, std::move(alerts), stop);
        std::ranges::move(alerts, std::back_inserter(all));
    }
    return all;
}

} // namespace

LedgerWatch::LedgerWatch()
    : m_reader("ledgers", [this](const std::stop_token &stop) {
          while (!stop.stop_requested()) {
              if (m_state.waitUntil([](const State &state) { return state.isDue; }, stop))
                  read(stop);
          }
      })
{}

LedgerWatch::Findings LedgerWatch::observe(std::shared_ptr<const workspace::Workspace> workspace,
                                           const metrics::EngineSnapshot &engine, Timestamp time)
{
    return m_state.update([&](State &state) {
        const bool isAnotherProject = state.workspace != workspace;
        state.workspace = std::move(workspace);
        follow(state, engine, time, false);
        if (isAnotherProject || time >= state.nextReading) {
            state.isDue = true;
            state.nextReading = time + ledgerInterval;
        }
        return std::exchange(state.findings, {});
    });
}

void LedgerWatch::readNow(std::shared_ptr<const workspace::Workspace> workspace,
                          const metrics::EngineSnapshot &engine, const std::stop_token &stop)
{
    m_state.update([&](State &state) {
        state.workspace = std::move(workspace);
        follow(state, engine, now(), true);
    });
    read(stop);
}

void LedgerWatch::follow(State &state, const metrics::EngineSnapshot &engine, Timestamp time,
                         bool areInputsEmpty)
{
    constexpr std::chrono::seconds idleAfter(5);
    for (const StageStatus &status : engine.stages) {
        if (status.consumer || status.state == StageStatus::State::Starting) // It may stand by.
            continue;
        Stage &stage =
            state.stages.try_emplace(status.name, Stage{false, time, time}).first->second;
        const Stage before = stage;
        const bool hasEnded = status.state == StageStatus::State::Stopped
                              || status.state == StageStatus::State::Failed;
        if (!hasEnded) // The ledger of a stage that never ran here may be out of date.
            stage.isOurs = status.standsByFor.empty();
        stage.received = status.dedupe.total.received();
        const bool isRunning = status.state == StageStatus::State::Running;
        if (!isRunning || status.waitsForLocks || stage.received != before.received)
            stage.busyAt = time;
        if (isRunning && (areInputsEmpty || time - stage.busyAt >= idleAfter))
            stage.judgedUpTo = time;
        stage.holding.clear();
        for (const auto &[topic, text] : status.warnings) {
            if (topic.starts_with(metrics::heldDeletionsTopic))
                stage.holding.insert(topic + text);
        }
        state.isDue = state.isDue || stage.isOurs != before.isOurs
                      || stage.holding != before.holding
                      || (stage.judgedUpTo && !before.judgedUpTo);
    }
}

void LedgerWatch::read(const std::stop_token &stop)
{
    const std::scoped_lock lock(m_reading);
    const State asked = m_state.update([](State &state) {
        state.isDue = false;
        return State{state.workspace, state.stages};
    });
    for (const project::DedupeSettings &settings : asked.workspace->project().dedupeStages) {
        if (!asked.stages.contains(settings.name))
            continue;
        const Stage &stage = asked.stages.at(settings.name);
        const FeedFacts facts{
            .stage = settings.name,
            .judgedUpTo = stage.judgedUpTo.value_or(Timestamp()),
            .watchedSince = stage.watchedSince,
            .utcOffset = std::chrono::seconds(QDateTime::currentDateTime().offsetFromUtc())};
        Result<std::vector<Alert>> found = std::vector<Alert>();
        if (stage.isOurs)
            found = alertsOfStage(*asked.workspace, settings, facts, stop);
        if (stop.stop_requested())
            return;
        m_state.update([&](State &state) {
            if (state.workspace == asked.workspace)
                state.findings.insert_or_assign(settings.name, std::move(found));
        });
    }
}

} // namespace weir::monitoring
