#include "core/simulation/story.h"

#include "core/simulation/theory.h"
#include "core/support/text.h"

#include <cmath>

namespace weir::simulation {
namespace {

std::string rateText(double perSecond)
{
    return perSecond < 99.95 ? fmt::format("{:.1f}", perSecond) : grouped(std::llround(perSecond));
}

std::string gainText(double gain)
{
    if (gain >= 1.995)
        return rateText(1 + gain) + " times as many";
    return gain < 0.0005 ? "hardly any more"
                         : fmt::format("{:.{}f}% more", 100 * gain, gain < 0.0995 ? 1 : 0);
}

std::string waitText(const Reading &reading)
{
    if (!reading.callerWait)
        return "for the work";
    const double seconds = *reading.callerWait;
    if (seconds >= 120)
        return counted(std::llround(seconds / 60), "minute");
    return seconds < 1 ? fmt::format("{:.0f} ms", std::max(1.0, 1000 * seconds))
                       : fmt::format("{:.1f} s", seconds);
}

std::string withoutGain(const LiveRun &run, const Reading &synchronous)
{
    const Scenario &scenario = run.scenario();
    const bool isAlone = scenario.syncWorkers == 1;
    const std::string workers = isAlone ? "one worker" : counted(scenario.syncWorkers, "worker");
    const double load = scenario.arrival * scenario.serviceMs / 1000 / scenario.syncWorkers;
    if (load >= 1)
        return fmt::format(
            "The gain in throughput is zero, since {} no faster than {}: both queues grow "
            "without end, and only the event-driven callers are spared the wait.",
            isAlone ? "one consumer is" : counted(scenario.consumers, "consumer") + " are",
            workers);
    // By chance alone a queue is this long less than once in a thousand looks.
    if (synchronous.backlog > 5 && std::pow(load, double(synchronous.backlog)) < 0.001)
        return fmt::format("For now the {} {} {} behind, and a new one waits {}; once {} "
                           "caught up, the gain in throughput is zero.",
                           workers, isAlone ? "is" : "are", counted(synchronous.backlog, "caller"),
                           waitText(synchronous), isAlone ? "it has" : "they have");
    return fmt::format(
        "In the long run the gain in throughput is zero, since {} {} up and nothing {}; "
        "but a synchronous caller waits {}, and an event-driven one not at all.",
        workers, isAlone ? "keeps" : "keep", scenario.failure > 0 ? "is retried" : "fails",
        waitText(synchronous));
}

std::string withTooFewConsumers(const Scenario &scenario, double gain)
{
    return fmt::format(
        "Event-driven completes {}, {} a second against {}, since it has {} against {}: "
        "its queue grows without end, and it needs at least {}.",
        gain < -1e-9 ? "fewer" : "no more", rateText(eventDrivenThroughput(scenario)),
        rateText(synchronousThroughput(scenario)), counted(scenario.consumers, "consumer"),
        counted(scenario.syncWorkers, "worker"), grouped(std::int64_t(offeredLoad(scenario)) + 1));
}

Preset reportedGain()
{
    // With this seed the first minute is close to the long run; with others it can be far off.
    const Scenario scenario{
        .arrival = 13, .consumers = 3, .failure = 0.07, .maxDeliveries = 5, .seed = 43};
    return {"The reported 40%",
            fmt::format(
                "One team reported about 40% more throughput. These assumed figures give {:.1f}%: "
                "{} documents a second meet a worker that manages {}, and {:.0f}% of attempts "
                "fail. That leaves {} a second, against {} with {} consumers and retries. Most of "
                "that comes from having more workers, which a synchronous pool could have too.",
                100 * throughputGain(scenario).value_or(0), scenario.arrival,
                1000 / scenario.serviceMs, 100 * scenario.failure,
                rateText(synchronousThroughput(scenario)),
                rateText(eventDrivenThroughput(scenario)), scenario.consumers),
            scenario};
}

Preset equalWorkers()
{
    Scenario scenario = reportedGain().scenario;
    scenario.syncWorkers = scenario.consumers;
    return {
        "Equal workers",
        fmt::format("The same traffic as in the reported 40%, but with {} workers on each side. "
                    "Both keep up, and the gain shrinks to {:.1f}%: the failures that a queue "
                    "retries and a synchronous caller loses. Try a burst or an outage, and see who "
                    "has to wait.",
                    scenario.syncWorkers, 100 * throughputGain(scenario).value_or(0)),
        scenario};
}

} // namespace

std::vector<Preset> presets()
{
    return {
        reportedGain(),
        equalWorkers(),
        {"A quiet day",
         "One worker has time to spare and nothing fails. A queue adds no throughput here; it only "
         "spares the caller the wait.",
         {.arrival = 4}},
        {"A burst",
         fmt::format(
             "After four seconds, {} times as many documents arrive for {} seconds. Synchronous "
             "callers wait long after it is over; the consumers work the queue off.",
             Scenario::burstFactor, Scenario::burstSeconds),
         {.arrival = 6, .burstAt = 4}},
        {"A flaky backend",
         "Three attempts in ten fail. Each failure is lost to a synchronous caller. With a queue "
         "it goes round again, and what fails three times is kept as a dead letter.",
         {.arrival = 8, .failure = 0.3, .maxDeliveries = 3}},
        {"A slow step",
         "Indexing cannot keep up. Its own backlog grows, while validation and notification do not "
         "notice. Give it more consumers, and it catches up.",
         {.arrival = 8, .steps = {{{40, 2}, {400, 2}, {20, 1}}}},
         true}};
}

std::string verdictOf(const LiveRun &run)
{
    const Scenario &scenario = run.scenario();
    const Reading synchronous = run.read(Synchronous);
    const Reading eventDriven = run.read(EventDriven);
    if (run.hasOutage())
        return fmt::format(
            "With the workers down, {} synchronous callers hang; on the event-driven side every "
            "caller has been answered, and {} wait in the queue.",
            grouped(synchronous.backlog), counted(eventDriven.backlog, "document"));
    const std::optional<double> gain = throughputGain(scenario);
    if (!gain)
        return fmt::format(
            "Every attempt fails, so neither side completes anything: {} are lost to their "
            "callers, while the queue still has all {}, waiting or as dead letters.",
            grouped(synchronous.totals.failed),
            grouped(eventDriven.totals.arrived - eventDriven.totals.completed));
    if (*gain < 1e-9 && scenario.consumers < scenario.syncWorkers
        && offeredLoad(scenario) >= scenario.consumers)
        return withTooFewConsumers(scenario, *gain);
    if (*gain < 1e-9)
        return withoutGain(run, synchronous);
    if (offeredLoad(scenario) >= scenario.consumers)
        return fmt::format("Event-driven completes {}, {} a second against {}, but it is "
                           "overloaded: its queue grows without end, and it needs at least {}.",
                           gainText(*gain), rateText(eventDrivenThroughput(scenario)),
                           rateText(synchronousThroughput(scenario)),
                           counted(std::int64_t(offeredLoad(scenario)) + 1, "consumer"));
    const auto completedOf = [&run](Lane lane, const Reading &reading) {
        return grouped(reading.totals.completed - run.lastChange().lanes[lane].totals.completed);
    };
    return fmt::format("Event-driven completes {} in the long run, {} a second against {} (so far "
                       "{} against {}), and answers at once where a synchronous caller waits {}.",
                       gainText(*gain), rateText(eventDrivenThroughput(scenario)),
                       rateText(synchronousThroughput(scenario)),
                       completedOf(EventDriven, eventDriven), completedOf(Synchronous, synchronous),
                       waitText(synchronous));
}

std::vector<std::vector<std::string>> tableOf(const std::deque<LiveRun::Sample> &samples)
{
    const auto real = [](std::optional<double> value) {
        return value ? fmt::format("{:.6f}", *value) : "";
    };
    std::vector<std::vector<std::string>> rows{{"seconds", "lane", "arrived", "completed", "failed",
                                                "retried", "unfinished", "backlog", "throughput",
                                                "utilisation", "caller_wait_s", "p50_latency_s",
                                                "p95_latency_s", "p99_latency_s"}};
    for (const LiveRun::Sample &sample : samples) {
        for (std::size_t lane = 0; lane < LaneCount; ++lane) {
            const Reading &reading = sample.lanes[lane];
            const Totals &totals = reading.totals;
            rows.push_back({fmt::format("{:.1f}", sample.time), laneKeys[lane],
                            std::to_string(totals.arrived), std::to_string(totals.completed),
                            std::to_string(totals.failed), std::to_string(totals.retried),
                            std::to_string(totals.unfinished()), std::to_string(reading.backlog),
                            real(reading.throughput), real(reading.utilisation),
                            real(reading.callerWait), real(reading.medianLatency),
                            real(reading.p95Latency), real(reading.p99Latency)});
        }
    }
    return rows;
}

} // namespace weir::simulation
