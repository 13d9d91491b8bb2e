#include "app/weirctl/commentary.h"
#include "app/weirctl/engine_json.h"
#include "core/engine/engine.h"
#include "core/support/retry.h"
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
    }
    for (const Rows &rows : {stages, consumers}) {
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

Result<> firstFailure(const EngineSnapshot &snapshot)
{
    for (const StageStatus &stage : snapshot.stages) {
        if (stage.state == StageStatus::State::Failed)
            return fail(stage.problem->kind, "The stage '{}' stopped. {}", stage.name,
                        stage.problem->message);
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
    return {};
}

} // namespace

Result<> runCommand(const Invocation &invocation, const RunArguments &arguments)
{
    WEIR_TRY(confirmChange(invocation, {}));
    Commentary commentary(invocation, arguments);
    std::unique_ptr<monitoring::MetricsServer> server;
    if (!arguments.metricsAddress.empty()) {
        WEIR_ASSIGN(server, monitoring::MetricsServer::start(arguments.metricsAddress,
                                                             commentary.alertMonitor()));
        printNote("Metrics are at " + server->url());
    }
    WEIR_ASSIGN(const auto engine,
                engine::Engine::start(invocation.workspace,
                                      {arguments.only, arguments.untilIdle, firstConnectTimeout}));
    printWarnings(invocation.workspace->warnings());
    bool isIdle = false;
    Result<> paused;
    while (!isIdle && !invocation.stop.stop_requested()) {
        engine->waitForChange(invocation.stop, commentaryInterval);
        const EngineSnapshot snapshot = engine->snapshot();
        if (!firstFailure(snapshot))
            break;
        commentary.update(snapshot);
        if (const Result<> kept = profiles::keepRenewedSignIns(); !kept)
            printWarnings({kept.error().message});
        isIdle = arguments.untilIdle && engine->isIdle();
        if (isIdle)
            paused = firstPause(engine->snapshot());
    }
    engine->stopAndWait();

    const EngineSnapshot snapshot = engine->snapshot();
    commentary.monitor(snapshot);
    commentary.wipe();
    const Result<> outcome = firstFailure(snapshot);
    if (invocation.json)
        printJson(toJson(snapshot));
    else if (outcome || snapshot.settled() > 0)
        printSummary(snapshot);
    WEIR_TRY(outcome);
    if (arguments.untilIdle && !isIdle)
        return fail(ErrorKind::Cancelled, "Stopped before the inputs were empty.");
    return paused;
}

} // namespace weir::app
