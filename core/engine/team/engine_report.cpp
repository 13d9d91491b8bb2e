#include "core/engine/team/engine_report.h"

#include "core/engine/team/heartbeat.h"
#include "core/support/digest.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"
#include "core/support/version.h"

#include <QFileInfo>
#include <QSysInfo>

namespace weir::team {
namespace {

using metrics::StageStatus;

constexpr std::size_t mostStages = 200;
constexpr std::size_t mostEntities = 300;
constexpr std::size_t mostAlerts = 30;
constexpr std::size_t mostWarnings = 8; ///< Of one stage.
constexpr std::size_t mostWarningsInAll = 40;
constexpr std::size_t longestText = 500;
constexpr std::array latencyShares{0.5, 0.95, 0.99};

std::string tamed(const std::string &text)
{
    return oneLine(text, longestText);
}

/// No sum of such counts overflows.
std::int64_t countAt(const Counts &counts, std::size_t index)
{
    return index < counts.size() ? std::clamp<std::int64_t>(counts[index], 0, INT64_MAX >> 16) : 0;
}

Counts countsOf(const metrics::Tally &tally)
{
    Counts counts;
    for (int verdict = 0; verdict <= int(dedupe::Verdict::DeadLettered); ++verdict)
        counts.push_back(tally[dedupe::Verdict(verdict)]);
    return counts;
}

metrics::Tally tallyOf(const Counts &counts)
{
    metrics::Tally tally;
    for (int verdict = 0; verdict <= int(dedupe::Verdict::DeadLettered); ++verdict)
        tally[dedupe::Verdict(verdict)] = countAt(counts, verdict);
    return tally;
}

std::vector<WireWarning> warningsOf(const StageStatus &status, std::size_t room)
{
    std::vector<WireWarning> warnings;
    for (const auto &[topic, text] : status.warnings) {
        if (warnings.size() < std::min(room, mostWarnings))
            warnings.push_back({tamed(topic), tamed(text)});
    }
    return warnings;
}

WireStage wireOf(const StageStatus &status, const project::Project &project)
{
    WireStage wire{status.name,
                   status.input,
                   {},
                   nameOf(status.state),
                   {},
                   status.usesTransactions,
                   status.unknownOutcomes,
                   status.pausedBy,
                   status.standsByFor};
    if (status.problem)
        wire.problem = tamed(status.problem->message);
    if (const project::ConsumerSettings *settings = project.consumer(status.name);
        settings && status.consumer) {
        const metrics::ConsumerFigures &figures = *status.consumer;
        const auto &[completed, retried, deadLettered, stale] = figures.total;
        wire.to = settings->to;
        // A failure's description may quote the body.
        wire.consumer = {settings->handler.name,
                         {completed, retried, deadLettered, stale},
                         status.concurrency,
                         figures.busy,
                         figures.pausedAfter,
                         tamed(figures.lastFailure.substr(0, figures.lastFailure.find(':')))};
        for (const double share : latencyShares) {
            if (const std::optional<double> seconds = figures.latency(share))
                wire.consumer->latencies.push_back(*seconds);
        }
    }
    using Settings = project::DedupeSettings;
    if (const auto settings = std::ranges::find(project.dedupeStages, status.name, &Settings::name);
        settings != project.dedupeStages.end()) {
        wire.to = settings->to;
        wire.dedupe = {countsOf(status.dedupe.total),
                       {},
                       tamed(status.whyResending),
                       toUnixMs(status.resendingSince),
                       settings->compare == Settings::Compare::Json,
                       settings->ignore,
                       settings->duplicates == Settings::Duplicates::Drop,
                       settings->keepBodies};
        if (settings->deletions)
            wire.dedupe->deletionLimit = settings->deletionLimit;
        for (const auto &[process, tally] : status.dedupe.byProcess)
            wire.dedupe->processes.push_back({tamed(process), countsOf(tally)});
    }
    return wire;
}

metrics::ConsumerFigures figuresOf(const WireConsumer &wire)
{
    metrics::ConsumerFigures figures;
    figures.total = {countAt(wire.outcomes, 0), countAt(wire.outcomes, 1),
                     countAt(wire.outcomes, 2), countAt(wire.outcomes, 3)};
    figures.busy = std::clamp(wire.busy, 0, project::ConsumerSettings::maxConcurrency);
    figures.pausedAfter = std::max(wire.pausedAfter, 0);
    figures.lastFailure = tamed(wire.lastReason);
    // A hundred times that have these percentiles.
    for (int rank = 1; rank <= 100 && wire.latencies.size() == latencyShares.size(); ++rank) {
        const std::chrono::duration<double> seconds(std::clamp(wire.latencies[rank <= 50   ? 0
                                                                              : rank <= 95 ? 1
                                                                                           : 2],
                                                               0.0, 1e6));
        figures.addLatency(std::chrono::duration_cast<SteadyClock::duration>(seconds));
    }
    return figures;
}

void addStage(const WireStage &wire, EngineReport &report)
{
    StageStatus status{.name = tamed(wire.name),
                       .input = tamed(wire.from),
                       .state = metrics::stageStateNamed(wire.state),
                       .usesTransactions = wire.transactions,
                       .unknownOutcomes = countAt({wire.unknownOutcomes}, 0),
                       .pausedBy = tamed(wire.pausedBy),
                       .standsByFor = tamed(wire.standsByFor)};
    if (wire.problem || status.state == StageStatus::State::Failed)
        status.problem = Error{ErrorKind::Transient, tamed(wire.problem.value_or(""))};
    for (const WireWarning &warning : wire.warnings.value_or(std::vector<WireWarning>())) {
        if (status.warnings.size() < mostWarnings)
            status.warnings[tamed(warning.topic)] = tamed(warning.text);
    }
    report.outline.consumed.insert(status.input);
    if (wire.consumer) {
        status.consumer = figuresOf(*wire.consumer);
        status.concurrency =
            std::clamp(wire.consumer->concurrency, 1, project::ConsumerSettings::maxConcurrency);
        report.outline.consumers.push_back({status.name,
                                            status.input,
                                            tamed(wire.to),
                                            status.concurrency,
                                            {tamed(wire.consumer->handler)}});
    } else if (const std::optional<WireDedupe> &figures = wire.dedupe) {
        using Settings = project::DedupeSettings;
        status.dedupe.total = tallyOf(figures->verdicts);
        for (const WireProcess &process : figures->processes) {
            if (status.dedupe.byProcess.size() < metrics::DedupeFigures::maxProcesses)
                status.dedupe.byProcess[tamed(process.name)] = tallyOf(process.verdicts);
        }
        status.whyResending = tamed(figures->resending);
        status.resendingSince = fromUnixMs(countAt({figures->resendingSinceMs}, 0));
        report.outline.deduped.insert(status.input);
        std::vector<std::string> ignore = figures->ignore; // A Comparison takes only valid ones.
        std::erase_if(ignore, [](const std::string &text) { return !json::parsePointer(text); });
        report.outline.dedupeStages.push_back(
            {status.name, status.input, tamed(wire.to),
             figures->comparesJson ? Settings::Compare::Json : Settings::Compare::Bytes, ignore,
             figures->dropsDuplicates ? Settings::Duplicates::Drop : Settings::Duplicates::Tag,
             figures->keepsBodies});
        Settings &settings = report.outline.dedupeStages.back();
        settings.deletions = figures->deletionLimit.has_value();
        settings.deletionLimit = std::clamp(figures->deletionLimit.value_or(0), 0, 100);
    } else {
        return; // A kind of stage from a later release.
    }
    report.snapshot.stages.push_back(std::move(status));
}

/// Those that the stages read and write, with their topics, and where those lead.
std::vector<WireEntity> entitiesOnTheWay(const std::vector<WireStage> &stages,
                                         const project::Project &project)
{
    std::set<std::string> wanted;
    for (const WireStage &stage : stages)
        wanted.insert({stage.from, stage.to, dialect::topLevelEntity(stage.from)});
    std::vector<WireEntity> entities;
    for (std::size_t known = 0; std::exchange(known, wanted.size()) != wanted.size();) {
        entities.clear();
        for (const dialect::EntitySettings &entity : project.entities) {
            const std::string topic = dialect::topLevelEntity(entity.path);
            if (entities.size() == mostEntities
                || !(wanted.contains(topic)
                     || (!entity.forwardTo.empty() && wanted.contains(entity.forwardTo))))
                continue;
            entities.push_back(
                {entity.path, int(entity.kind), entity.forwardTo, tamed(entity.filter)});
            wanted.insert({topic, entity.forwardTo});
        }
    }
    return entities;
}

std::string absoluteFolder(const std::string &folder)
{
    return QFileInfo(QString::fromStdString(folder)).absoluteFilePath().toStdString();
}

} // namespace

bool EngineReport::runsFrom(const std::string &folder) const
{
    return host == QSysInfo::machineHostName().toStdString()
           && dataFolder == tamed(absoluteFolder(folder));
}

bool EngineReport::holds(std::string_view stage) const
{
    const StageStatus *status = snapshot.stage(stage);
    return state == State::Running && status && status->standsByFor.empty()
           && status->state != StageStatus::State::Failed;
}

EngineReport EngineReport::ofThisProgram(const std::string &dataFolder,
                                         const std::vector<std::string> &only)
{
    const std::string name = storage::operatorName();
    EngineReport report{.id = toHex(randomBytes(8)),
                        .host = name.substr(name.rfind('@') + 1),
                        .user = name.substr(0, name.rfind('@')),
                        .dataFolder = tamed(absoluteFolder(dataFolder)),
                        .version = weir::version(),
                        .started = now()};
    report.place = toHex(
        Digest::of(fmt::format("{}\n{}\n{}", report.host, report.dataFolder, joined(only, "\n")))
            .view());
    return report;
}

Result<EngineReport> EngineReport::from(const json::Node &heartbeat)
{
    WEIR_ASSIGN(const Heartbeat wire, json::decode<Heartbeat>(heartbeat));
    if (wire.stages.size() > mostStages || wire.entities.size() > mostEntities)
        return fail(ErrorKind::BadInput, "The heartbeat has too many stages or entities.");
    EngineReport report{tamed(wire.id),
                        tamed(wire.place),
                        tamed(wire.host),
                        tamed(wire.user),
                        oneLine(wire.folder, 2 * longestText),
                        tamed(wire.version),
                        fromUnixMs(countAt({wire.startedMs}, 0)),
                        wire.reloads,
                        wire.hasStopped ? State::Stopped : State::Running,
                        {},
                        wire.ignored};
    report.pauses = wire.pauses;
    for (const WireAlert &alert : wire.alerts.value_or(std::vector<WireAlert>())) {
        if (report.alerts.size() < mostAlerts)
            report.alerts.push_back({tamed(alert.kind), tamed(alert.subject), tamed(alert.text)});
    }
    report.outline.name = tamed(wire.project);
    for (const WireEntity &entity : wire.entities) {
        if (entity.kind >= 0 && entity.kind <= int(dialect::EntityKind::Subscription))
            report.outline.entities.push_back({.kind = dialect::EntityKind(entity.kind),
                                               .path = tamed(entity.path),
                                               .forwardTo = tamed(entity.forwardTo),
                                               .filter = tamed(entity.filter)});
    }
    for (const WireStage &stage : wire.stages) {
        if (!report.snapshot.stage(tamed(stage.name)))
            addStage(stage, report);
    }
    // Readers may count on every path being declared, as in a project file.
    const auto declare = [&outline = report.outline](const std::string &path) {
        if (!path.empty() && !outline.entity(path))
            outline.entities.push_back({.path = path});
    };
    for (const WireEntity &entity : wire.entities) {
        declare(dialect::topLevelEntity(tamed(entity.path)));
        declare(tamed(entity.forwardTo));
    }
    for (const WireStage &stage : wire.stages) {
        declare(tamed(stage.from));
        declare(tamed(stage.to));
    }
    return report;
}

json::Node EngineReport::toHeartbeat() const
{
    Heartbeat wire{id,
                   place,
                   host,
                   user,
                   dataFolder,
                   version,
                   toUnixMs(started),
                   reloads,
                   state == State::Stopped,
                   ignoredNotes,
                   outline.name};
    std::size_t room = mostWarningsInAll;
    for (const StageStatus &stage : snapshot.stages) {
        if (wire.stages.size() == mostStages)
            break;
        wire.stages.push_back(wireOf(stage, outline));
        room -= wire.stages.back().warnings.emplace(warningsOf(stage, room)).size();
    }
    wire.entities = entitiesOnTheWay(wire.stages, outline);
    wire.pauses = pauses;
    wire.alerts.emplace();
    for (const metrics::Alert &alert : alerts) {
        if (alert.isAboutFeed() && wire.alerts->size() < mostAlerts)
            wire.alerts->push_back({alert.kind, alert.subject, alert.text});
    }
    return json::encode(wire);
}

const char *nameOf(EngineReport::State state)
{
    return std::array{"running", "stopped", "silent"}.at(std::size_t(state));
}

} // namespace weir::team
