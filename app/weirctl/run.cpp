#include "app/stop_signals.h"
#include "app/weirctl/engine_json.h"
#include "app/weirctl/reloader.h"
#include "core/support/text.h"

#include "core/operations/monitoring/metrics_server.h"
#include "core/project/profiles/sign_in.h"

namespace weir::app {
namespace {

using metrics::EngineSnapshot;
using metrics::StageStatus;

constexpr Milliseconds commentaryInterval(100);

void printSummary(const EngineSnapshot &snapshot)
{
    Rows stages = {{"Stage", "Received"}};
    Rows consumers = {{"Consumer", "Completed", "Retried", "Stale", "Dead-lettered"}};
    for (const auto &[verdict, key, heading] : verdicts)
        stages.front().emplace_back(heading);
    const bool hasDeleted = snapshot.deleted() > 0;
    if (hasDeleted)
        stages.front().emplace_back("Deleted");
    for (const StageStatus &stage : snapshot.stages) {
        if (stage.consumer) {
            const metrics::ConsumerTally &total = stage.consumer->total;
            consumers.push_back({stage.name, grouped(total.completed), grouped(total.retried),
                                 grouped(total.stale), grouped(total.deadLettered)});
            continue;
        }
        stages.push_back({stage.name, grouped(stage.dedupe.total.received())});
        for (const auto &[verdict, key, heading] : verdicts)
            stages.back().push_back(grouped(stage.dedupe.total[verdict]));
        if (hasDeleted)
            stages.back().push_back(grouped(stage.dedupe.deleted));
    }
    Rows folders = {{"Feed", "Files sent", "Set aside"}};
    for (const metrics::FolderStatus &folder : snapshot.folders)
        folders.push_back(
            {oneLine(folder.process, 60), grouped(folder.sent), grouped(folder.rejected)});
    for (const Rows &rows : {folders, stages, consumers}) {
        if (rows.size() > 1) {
            printTable(rows, 1);
            printLine("");
        }
    }
    if (const double seconds = snapshot.busySeconds(); seconds > 0)
        printLine(fmt::format("{:.2f} s, {} messages a second through all stages together", seconds,
                              grouped(std::int64_t(double(snapshot.settled()) / seconds))));
    else
        printLine("No message left an input.");
}

Result<> firstHold(const EngineSnapshot &snapshot)
{
    for (const StageStatus &stage : snapshot.stages) {
        if (!stage.standsByFor.empty())
            return fail(ErrorKind::Refused, "The stage '{}' stands by for {}, and leaves {} to it.",
                        stage.name, stage.standsByFor, stage.input);
        if (!stage.pausedBy.empty())
            return fail(ErrorKind::Refused,
                        "The stage '{0}' was paused by {1}, and its messages wait in {2}. "
                        "'weirctl stage resume {0}' lifts the pause.",
                        stage.name, stage.pausedBy, stage.input);
    }
    return {};
}

Result<> firstPause(const EngineSnapshot &snapshot)
{
    for (const StageStatus &stage : snapshot.stages) {
        if (stage.hasPausedItself())
            return fail(
                ErrorKind::Refused,
                "The consumer '{}' paused, and its messages wait in {}. {}\nIf the messages are at "
                "fault rather than the backend, pause_after = 0 lets them become dead letters.",
                stage.name, stage.input, stage.consumer->whyPaused());
    }
    return firstHold(snapshot);
}

Result<> firstUnsentFile(const EngineSnapshot &snapshot)
{
    for (const metrics::FolderStatus &folder : snapshot.folders) {
        if (folder.problem)
            return fail(ErrorKind::Refused, "The feed '{}' is stuck. {}", folder.process,
                        folder.problem->message);
        if (folder.rejected > 0)
            return fail(ErrorKind::Refused, "The feed '{}' has set {} aside in {}/rejected.",
                        folder.process, counted(folder.rejected, "file"), folder.folder);
    }
    return {};
}

} // namespace

Result<> runCommand(const Invocation &invocation, const RunArguments &arguments)
{
    WEIR_TRY(confirmChange(invocation, {}));
    ReloadSignals reloadSignals;
    Commentary commentary(invocation, arguments);
    std::unique_ptr<monitoring::MetricsServer> server;
    if (!arguments.metricsAddress.empty()) {
        WEIR_ASSIGN(server, monitoring::MetricsServer::start(arguments.metricsAddress,
                                                             commentary.alertMonitor()));
        printNote("Metrics are at " + server->url());
    }
    Reloader reloader(invocation, arguments, commentary);
    WEIR_TRY(reloader.start());
    bool isIdle = false;
    Result<> paused;
    Result<> outcome;
    while (!isIdle && !invocation.stop.stop_requested()) {
        reloader.engine().waitForChange(invocation.stop, commentaryInterval);
        const ReloadSignals::Request request = reloadSignals.take();
        if (request == ReloadSignals::Request::End)
            break;
        if (request == ReloadSignals::Request::Reload)
            reloader.requestReload();
        outcome = reloader.advance();
        const engine::Engine &engine = reloader.engine();
        const EngineSnapshot snapshot = engine.snapshot();
        if (!outcome || (!reloader.isOnTrial() && !firstFailure(snapshot))) {
            commentary.monitor(snapshot); // For /healthz, while the other stages finish.
            break;
        }
        commentary.update(snapshot);
        reloader.engine().shareAlerts(commentary.alertMonitor().firing());
        commentary.mentionTeamProblem(engine.teamProblem(), snapshot);
        if (const Result<> kept = profiles::keepRenewedSignIns(); !kept)
            printWarnings({kept.error().message});
        isIdle = arguments.untilIdle && !reloader.isOnTrial() && engine.isIdle();
        if (isIdle) // A pause may have come or gone since the snapshot.
            paused = firstPause(engine.snapshot()).and_then([&] { return firstHold(snapshot); });
    }
    if (isIdle)
        commentary.alertMonitor().readLedgers(reloader.engine().snapshot(), invocation.stop);
    reloader.engine().stopAndWait();

    commentary.monitor(reloader.engine().snapshot());
    commentary.wipe();
    if (outcome)
        outcome = firstFailure(reloader.engine().snapshot());
    const EngineSnapshot snapshot = reloader.wholeRun();
    if (invocation.json)
        printJson(toJson(snapshot));
    else if (outcome || snapshot.settled() > 0)
        printSummary(snapshot);
    WEIR_TRY(outcome);
    if (arguments.untilIdle && !isIdle)
        return fail(ErrorKind::Cancelled, "Stopped before the inputs were empty.");
    WEIR_TRY(paused);
    return arguments.untilIdle ? firstUnsentFile(snapshot) : Result<>();
}

} // namespace weir::app
