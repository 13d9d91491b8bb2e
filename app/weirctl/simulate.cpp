#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/simulation/run.h"
#include "core/simulation/sizing.h"
#include "core/simulation/theory.h"
#include "core/support/text.h"

#include <cmath>

namespace weir::app {
namespace {

using namespace simulation;
using json::Node;

Result<Scenario> scenarioOf(const SimulateArguments &arguments)
{
    WEIR_ASSIGN(Scenario scenario,
                arguments.file.empty() ? Scenario() : Scenario::load(arguments.file));
    scenario.arrival = arguments.arrival.value_or(scenario.arrival);
    scenario.serviceMs = arguments.serviceMs.value_or(scenario.serviceMs);
    scenario.isServiceFixed =
        arguments.service.empty() ? scenario.isServiceFixed : arguments.service == "fixed";
    scenario.consumers = arguments.consumers.value_or(scenario.consumers);
    scenario.syncWorkers = arguments.syncWorkers.value_or(scenario.syncWorkers);
    scenario.failure = arguments.failure.value_or(scenario.failure);
    scenario.maxDeliveries = arguments.maxDeliveries.value_or(scenario.maxDeliveries);
    scenario.retries = scenario.retries && !arguments.noRetry;
    scenario.seconds = arguments.seconds.value_or(scenario.seconds);
    scenario.seed = arguments.seed.value_or(scenario.seed);
    WEIR_TRY(scenario.check());
    WEIR_TRY(scenario.checkSize());
    if (arguments.targetMs && !(*arguments.targetMs > 0))
        return fail(ErrorKind::BadInput, "--target-ms must be above 0.");
    return scenario;
}

Node toJson(const Outcome &outcome)
{
    const Totals &totals = outcome.totals;
    return Node::object()
        .add("arrived", totals.arrived)
        .add("completed", totals.completed)
        .add("failed", totals.failed)
        .add("retried", totals.retried)
        .add("unfinished", totals.unfinished())
        .add("throughput", Node::real(outcome.throughput))
        .add("mean_wait_s", Node::real(outcome.meanWait.value_or(0)))
        .add("p50_latency_s", Node::real(outcome.medianLatency.value_or(0)))
        .add("p95_latency_s", Node::real(outcome.p95Latency.value_or(0)))
        .add("p99_latency_s", Node::real(outcome.p99Latency.value_or(0)))
        .add("utilisation", Node::real(outcome.utilisation))
        .add("mean_unfinished", Node::real(outcome.meanUnfinished));
}

Node toJson(const Sizing &sizing)
{
    const auto count = [](std::optional<int> number) {
        return number ? Node::integer(*number) : Node();
    };
    return Node::object()
        .add("erlang_c_consumers", count(sizing.erlangConsumers))
        .add("simulated_consumers", count(sizing.simulatedConsumers))
        .add("erlang_c_sync_workers", count(sizing.erlangSyncWorkers))
        .add("simulated_sync_workers", count(sizing.simulatedSyncWorkers));
}

std::string secondsText(std::optional<double> seconds)
{
    if (!seconds)
        return "-";
    return *seconds < 1 ? fmt::format("{:.1f} ms", 1000 * *seconds)
                        : fmt::format("{:.2f} s", *seconds);
}

std::string shareText(double share)
{
    return fmt::format("{:.1f}%", 100 * share);
}

void printOutcomes(const Scenario &scenario, const std::array<Outcome, 2> &outcomes)
{
    Rows rows{{""},
              {"Arrived"},
              {"Completed"},
              {"Lost, or dead-lettered"},
              {"Retried"},
              {"Unfinished"},
              {"Throughput"},
              {"Utilisation"},
              {"Mean wait for a worker"},
              {"Latency, p50"},
              {"Latency, p95"},
              {"Latency, p99"}};
    for (std::size_t lane = 0; lane < outcomes.size(); ++lane) {
        const Outcome &outcome = outcomes[lane];
        const Totals &totals = outcome.totals;
        auto row = rows.begin();
        for (const std::string &cell :
             {std::string(laneNames[lane]), grouped(totals.arrived), grouped(totals.completed),
              grouped(totals.failed), grouped(totals.retried), grouped(totals.unfinished()),
              fmt::format("{:.2f}/s", outcome.throughput), shareText(outcome.utilisation),
              secondsText(outcome.meanWait), secondsText(outcome.medianLatency),
              secondsText(outcome.p95Latency), secondsText(outcome.p99Latency)})
            (row++)->push_back(cell);
    }
    printTable(rows, 1);
    const std::optional<double> gain = throughputGain(scenario);
    if (gain && outcomes[Synchronous].throughput > 0)
        printLine(fmt::format(
            "\nThe gain in throughput is {:+.1f}% in this run, and {} in the long run.",
            100 * (outcomes[EventDriven].throughput / outcomes[Synchronous].throughput - 1),
            std::abs(*gain) < 1e-9 ? "zero" : fmt::format("{:+.1f}%", 100 * *gain)));
    if (offeredLoad(scenario) >= scenario.consumers)
        printLine(fmt::format("The event-driven side is overloaded: it needs at least {}.",
                              counted(std::int64_t(offeredLoad(scenario)) + 1, "consumer")));
}

void printSizing(const Sizing &sizing)
{
    Rows rows{
        {"CONSUMERS", "UTILISATION", "CHANCE OF WAITING", "P95 BY ERLANG C", "P95 SIMULATED"}};
    for (const Sizing::Row &row : sizing.rows)
        rows.push_back({grouped(row.consumers), shareText(row.utilisation),
                        shareText(row.chanceOfWaiting), secondsText(row.erlangLatency),
                        secondsText(row.simulatedLatency)});
    printLine("\n" + sizing.summary());
    printTable(rows, 0);
}

} // namespace

Result<> simulateCommand(const Invocation &invocation, const SimulateArguments &arguments)
{
    WEIR_ASSIGN(const Scenario scenario, scenarioOf(arguments));
    std::array<Outcome, 2> outcomes;
    ProgressBar bar("Simulating");
    // One after the other, so that two overloaded queues are never in memory together.
    for (const Lane lane : {Synchronous, EventDriven}) {
        WEIR_ASSIGN(outcomes[lane], run(scenario, lane, [&](double share) {
                        bar.show(std::int64_t(100 * (double(lane) + share)), 200);
                        return !invocation.stop.stop_requested();
                    }));
    }
    std::optional<Sizing> sizing;
    if (arguments.targetMs) {
        WEIR_ASSIGN(sizing, size(scenario, *arguments.targetMs / 1000, invocation.stop));
    }
    bar.wipe();

    if (invocation.json) {
        Node result = Node::object();
        for (const Lane lane : {Synchronous, EventDriven})
            result.add(laneKeys[lane], toJson(outcomes[lane]));
        printJson(sizing ? result.add("sizing", toJson(*sizing)) : result);
        return {};
    }
    printOutcomes(scenario, outcomes);
    if (sizing)
        printSizing(*sizing);
    return {};
}

} // namespace weir::app
