#include "core/simulation/sizing.h"

#include "core/simulation/run.h"
#include "core/simulation/theory.h"
#include "core/support/text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace weir::simulation {
namespace {

/// The least number in the range that is enough, given that more never hurts.
std::optional<int> leastEnough(int low, int high, const std::function<bool(int)> &isEnough)
{
    if (!isEnough(high))
        return std::nullopt;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (isEnough(middle))
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

std::string consumersText(std::optional<int> erlangConsumers, std::optional<int> simulatedConsumers)
{
    if (!erlangConsumers && !simulatedConsumers)
        return "No number of consumers reaches this target: the work itself takes longer.";
    if (erlangConsumers == simulatedConsumers)
        return fmt::format("It takes {}. Erlang C and the simulation agree.",
                           counted(*erlangConsumers, "consumer"));
    if (!erlangConsumers)
        return fmt::format("It takes {} in the simulation. Erlang C finds none: it assumes "
                           "exponential times, and counts dead letters too.",
                           counted(*simulatedConsumers, "consumer"));
    if (!simulatedConsumers)
        return fmt::format("Erlang C says {}, but no number was enough in the simulation.",
                           counted(*erlangConsumers, "consumer"));
    return fmt::format("It takes {} in the simulation, and {} by Erlang C.",
                       counted(*simulatedConsumers, "consumer"), grouped(*erlangConsumers));
}

Result<Sizing> sizeConsumers(const Scenario &scenario, double targetSeconds,
                             const std::stop_token &stop)
{
    const double load = offeredLoad(scenario);
    const double perDocument = load / scenario.arrival;
    if (scenario.failure == 1)
        return fail(ErrorKind::BadInput,
                    "Every attempt fails, so no number of consumers completes anything.");
    if (load >= 0.9 * Scenario::maxConsumers)
        return fail(ErrorKind::BadInput, "This load needs more consumers than can be simulated.");

    // Long enough for many documents and, with slow ones, for the empty start not to count.
    Scenario trial = scenario;
    trial.burstAt = 0;
    trial.seconds = std::clamp(100 * load, 200e3, 2e6) / scenario.arrival
                    / std::max(1.0, attemptsPerDocument(scenario) / 5);
    std::map<int, std::optional<double>> runs;
    const auto simulated = [&](int consumers) {
        if (!runs.contains(consumers) && consumers > load) {
            trial.consumers = consumers;
            runs[consumers] =
                run(trial, EventDriven, [&stop](double) { return !stop.stop_requested(); })
                    .value_or(Outcome())
                    .p95Latency;
        }
        return runs[consumers];
    };
    const auto erlang = [&](int consumers) {
        return latencyPercentile(consumers, load, perDocument, 0.95);
    };

    const int fewest = int(load) + 1;
    const int plenty = fewest + int(6 * std::sqrt(load)) + 6; // With so many, nobody waits.
    Sizing sizing{
        leastEnough(fewest, plenty,
                    [&](int count) { return erlang(count).value_or(never) <= targetSeconds; }),
        leastEnough(fewest, plenty, [&](int count) {
            return simulated(count).value_or(never) <= targetSeconds * (1 + 1e-9);
        })};
    const int centre =
        sizing.simulatedConsumers.value_or(sizing.erlangConsumers.value_or(fewest + 1));
    for (const int count : std::set{std::max(1, centre - 1), centre, centre + 1, centre + 2,
                                    sizing.erlangConsumers.value_or(centre)})
        sizing.rows.push_back({count, std::min(1.0, load / count), erlangC(count, load),
                               erlang(count), simulated(count)});
    if (stop.stop_requested())
        return fail(ErrorKind::Cancelled, "Stopped.");
    return sizing;
}

} // namespace

std::string Sizing::summary() const
{
    std::string text = consumersText(erlangConsumers, simulatedConsumers);
    if (simulatedSyncWorkers)
        text += fmt::format(" The synchronous side takes {}.",
                            counted(*simulatedSyncWorkers, "worker"));
    return text;
}

Result<Sizing> size(const Scenario &scenario, double targetSeconds, const std::stop_token &stop)
{
    WEIR_ASSIGN(Sizing sizing, sizeConsumers(scenario, targetSeconds, stop));
    // Consumers that never retry meet the same documents, and the same luck, as synchronous
    // workers.
    Scenario once = scenario;
    once.retries = false;
    Sizing synchronous = sizing;
    if (attemptsPerDocument(scenario) > 1) {
        WEIR_ASSIGN(synchronous, sizeConsumers(once, targetSeconds, stop));
    }
    sizing.erlangSyncWorkers = synchronous.erlangConsumers;
    sizing.simulatedSyncWorkers = synchronous.simulatedConsumers;
    return sizing;
}

} // namespace weir::simulation
