#include "core/simulation/measurement/measurement.h"
#include "core/simulation/run.h"
#include "core/simulation/sizing.h"
#include "core/simulation/story.h"
#include "core/simulation/theory.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#define WEIR_NEAR(actual, expected, share)                                                         \
    QVERIFY2(std::abs((actual) - (expected)) <= (share)*std::abs(expected),                        \
             qPrintable(QString("%1, not %2").arg(actual).arg(expected)))

namespace weir::testing {
namespace {

using namespace simulation;

constexpr double longRun = 100'000;

Outcome outcomeOf(const Scenario &scenario, Lane lane = EventDriven)
{
    return must(run(scenario, lane));
}

/// Counted from the queue and the workers, and not from the totals.
std::int64_t documentsIn(const Station &station)
{
    return station.backlog()
           + std::ranges::count_if(station.workers(),
                                   [](const Station::Work &work) { return work.attempt > 0; });
}

} // namespace

class SimulationTest : public QObject
{
    Q_OBJECT

private slots:
    void theLogarithmIsExactEnough()
    {
        for (const double x : {0x1p-53, 1e-9, 0.1, 0.5, 0.7071, 0.7072, 0.999999})
            WEIR_NEAR(portableLog(x), std::log(x), 1e-12);
    }

    void oneWorkerIsMM1()
    {
        const Outcome outcome = outcomeOf({.arrival = 7, .seconds = longRun}, Synchronous);
        WEIR_NEAR(*outcome.meanWait, 0.7 / (10 - 7), 0.03);
        WEIR_NEAR(*outcome.p95Latency, std::log(20) / (10 - 7), 0.03);
        WEIR_NEAR(outcome.utilisation, 0.7, 0.01);
    }

    void manyConsumersFollowErlangC()
    {
        WEIR_NEAR(erlangC(2, 1), 1.0 / 3, 1e-12);
        WEIR_NEAR(erlangC(4, 3), 27.0 / 53, 1e-12);
        const Outcome outcome = outcomeOf({.arrival = 30, .consumers = 4, .seconds = longRun / 2});
        WEIR_NEAR(*outcome.meanWait, 27.0 / 53 / (40 - 30), 0.03);
        WEIR_NEAR(*outcome.p95Latency, *latencyPercentile(4, 3, 0.1, 0.95), 0.02);
    }

    void fixedServiceIsMD1()
    {
        const Outcome outcome =
            outcomeOf({.arrival = 7, .isServiceFixed = true, .seconds = longRun}, Synchronous);
        WEIR_NEAR(*outcome.meanWait, 0.7 * 0.1 / (2 * 0.3), 0.03);
    }

    void littlesLawHolds()
    {
        const Outcome outcome = outcomeOf({.arrival = 25, .consumers = 3, .seconds = longRun / 4});
        WEIR_NEAR(outcome.meanUnfinished, outcome.throughput * (*outcome.meanWait + 0.1), 0.01);
    }

    void workersSaturateAtOneOverTheServiceTime()
    {
        const Scenario scenario{.arrival = 100, .consumers = 3, .seconds = 10'000};
        WEIR_NEAR(outcomeOf(scenario, Synchronous).throughput, 10.0, 0.01);
        WEIR_NEAR(outcomeOf(scenario).throughput, 30.0, 0.01);
    }

    void deadLettersAreFailureToThePowerOfDeliveries()
    {
        Scenario scenario{
            .arrival = 10, .failure = 0.4, .maxDeliveries = 3, .seconds = longRun / 2};
        const Totals totals = outcomeOf(scenario).totals;
        WEIR_NEAR(double(totals.failed) / double(totals.arrived), 0.064, 0.02);
        WEIR_NEAR(double(totals.retried) / double(totals.arrived), 0.4 + 0.16, 0.01);
        scenario.retries = false;
        const Totals once = outcomeOf(scenario).totals;
        WEIR_NEAR(double(once.failed) / double(once.arrived), 0.4, 0.01);
        QCOMPARE(once.retried, 0);
    }

    void bothSidesMeetTheSameDocuments()
    {
        const Scenario alike{
            .arrival = 9, .consumers = 1, .failure = 0.2, .retries = false, .seconds = 1000};
        const Outcome synchronous = outcomeOf(alike, Synchronous);
        QCOMPARE(outcomeOf(alike).totals.failed, synchronous.totals.failed);
        QVERIFY(outcomeOf(alike).meanWait == synchronous.meanWait);
    }

    void equalWorkersDifferOnlyInRetries()
    {
        const Scenario alike{.arrival = 25,
                             .consumers = 3,
                             .syncWorkers = 3,
                             .failure = 0.2,
                             .retries = false,
                             .seconds = 1000};
        QVERIFY(outcomeOf(alike).meanWait == outcomeOf(alike, Synchronous).meanWait);
        WEIR_NEAR(synchronousThroughput({.arrival = 100, .syncWorkers = 3}), 30.0, 1e-12);

        const std::vector<Preset> all = presets();
        Scenario fair = std::ranges::find(all, "Equal workers", &Preset::name)->scenario;
        QCOMPARE(fair.syncWorkers, fair.consumers);
        WEIR_CONTAINS(verdictOf(LiveRun(fair)), "7.5% more");
        fair.seconds = longRun / 10;
        WEIR_NEAR(outcomeOf(fair).throughput / outcomeOf(fair, Synchronous).throughput, 1.075,
                  0.01);
    }

    void theVerdictCountsTheSynchronousWorkers()
    {
        WEIR_CONTAINS(verdictOf(LiveRun({.syncWorkers = 4})), "zero, since 4 workers keep up");
        WEIR_CONTAINS(verdictOf(LiveRun({.consumers = 1, .syncWorkers = 4})),
                      "completes fewer, 10.0 a second against 13.0");
        LiveRun flooded({.arrival = 1000, .syncWorkers = 4});
        flooded.advance(10);
        WEIR_CONTAINS(verdictOf(flooded), "4 consumers are no faster than 4 workers");
        WEIR_NEAR(*flooded.read(Synchronous).callerWait, 240.0, 0.05);
    }

    void aSeedAlwaysGivesTheSameRun()
    {
        Scenario scenario{
            .arrival = 30, .failure = 0.2, .maxDeliveries = 3, .seconds = 1000, .seed = 42};
        const Totals totals = outcomeOf(scenario).totals;
        QCOMPARE(fmt::format("{} {} {} {} {}", totals.arrived, totals.completed, totals.failed,
                             totals.retried, *outcomeOf(scenario).meanWait),
                 "30036 29784 242 7143 0.27342462278917057");
        scenario.seed = 43;
        QVERIFY(outcomeOf(scenario).totals.waitSeconds != totals.waitSeconds);
    }

    void noDocumentIsLostWhateverThePresenterDoes()
    {
        Draws draws(5, Draws::Purpose::Arrivals);
        const auto upTo = [&draws](int most) { return 1 + int(draws.uniform() * most); };
        LiveRun live({});
        for (int step = 0; step < 2000; ++step) {
            const std::array<std::function<void()>, 5> actions{
                [&] {
                    live.change({.arrival = double(upTo(60)),
                                 .consumers = upTo(12),
                                 .syncWorkers = upTo(12),
                                 .failure = draws.uniform(),
                                 .maxDeliveries = upTo(4),
                                 .retries = upTo(3) > 1});
                },
                [&] { live.setOutage(upTo(4) == 1); }, [&] { live.replayDeadLetters(); },
                [&] { live.step(); },
                [&] { upTo(9) == 1 ? live.burst() : live.advance(draws.uniform()); }};
            actions.at(upTo(5) - 1)();
            for (const Lane lane : {Synchronous, EventDriven, Indexing}) {
                QCOMPARE(live.station(lane).totals().unfinished(), documentsIn(live.station(lane)));
                QCOMPARE(live.station(lane).totals().arrived,
                         live.station(Synchronous).totals().arrived);
            }
        }
    }

    void thePageAndTheCommandLineShareOneModel()
    {
        const Scenario scenario{.failure = 0.3, .seconds = 30, .burstAt = 4};
        LiveRun live(scenario);
        for (int frame = 0; frame < 30 * 64; ++frame)
            live.advance(1.0 / 64);
        QCOMPARE(live.station(EventDriven).totals().completed,
                 outcomeOf(scenario).totals.completed);
        WEIR_NEAR(double(outcomeOf({.arrival = 1e4, .seconds = 10, .burstAt = 4}).totals.arrived),
                  1e4 * (7 + 3 * 8), 0.01);
    }

    void aSlowStepLeavesTheOthersAlone()
    {
        LiveRun usual({});
        LiveRun slowed({.steps = {{{40, 2}, {2000, 1}, {20, 1}}}});
        usual.advance(100);
        slowed.advance(100);
        QVERIFY(slowed.station(Indexing).backlog() > 1000
                && usual.station(Indexing).backlog() < 20);
        for (const Lane lane : {Validation, Notification})
            QCOMPARE(slowed.station(lane).totals().waitSeconds,
                     usual.station(lane).totals().waitSeconds);
    }

    void theVerdictIsHonest()
    {
        LiveRun quiet({.arrival = 4});
        quiet.advance(10);
        WEIR_CONTAINS(verdictOf(quiet), "the gain in throughput is zero");
        quiet.burst();
        quiet.advance(3);
        WEIR_CONTAINS(verdictOf(quiet), "For now the one worker is");
        LiveRun flooded({.arrival = 1000});
        flooded.advance(10);
        WEIR_CONTAINS(verdictOf(flooded),
                      "it is overloaded: its queue grows without end, and it needs at least 101");
        WEIR_NEAR(*flooded.read(Synchronous).callerWait, 990.0, 0.05);

        Scenario reported = presets().front().scenario;
        WEIR_CONTAINS(verdictOf(LiveRun(reported)), "40% more");
        reported.seconds = longRun;
        WEIR_NEAR(outcomeOf(reported).throughput / outcomeOf(reported, Synchronous).throughput, 1.4,
                  0.01);
    }

    void sizingAgreesWithErlangC()
    {
        const Sizing sizing = must(size({.arrival = 80}, 0.4, {}));
        QCOMPARE(sizing.erlangConsumers, 10);
        QCOMPARE(sizing.simulatedConsumers, 10);
        QCOMPARE(sizing.simulatedSyncWorkers, 10);
        const Sizing flaky = must(size({.arrival = 80, .failure = 0.5}, 60, {}));
        QCOMPARE(flaky.erlangSyncWorkers, 9);
        QVERIFY(flaky.erlangConsumers > 15);
        QVERIFY(*sizing.rows.front().simulatedLatency > 0.4);
        WEIR_CONTAINS(must(size({}, 0.2, {})).summary(), "No number of consumers");
        QVERIFY(must(size({.isServiceFixed = true}, 0.1, {})).simulatedConsumers);
        WEIR_CONTAINS(problemOf(size({.failure = 1}, 9, {})), "Every attempt fails");
    }

    void aScenarioIsSavedAndOpened()
    {
        const Scratch folder;
        const Scenario scenario{.arrival = 0.1,
                                .isServiceFixed = true,
                                .syncWorkers = 5,
                                .failure = 0.07,
                                .seed = UINT64_MAX,
                                .steps = {{{1, 2}, {3, 4}, {5, 6}}}};
        QVERIFY(must(Scenario::load(folder.write("a.json", "\xEF\xBB\xBF" + scenario.toJson())))
                == scenario);
        for (const auto &[member, problem] :
             {std::pair("\"failure\":2", "failure must be from 0 to 1"),
              std::pair("\"consumers\":1.5", "consumers must be a whole number"),
              std::pair("\"consumer\":1", "'consumer' is not a setting")})
            WEIR_CONTAINS(
                problemOf(Scenario::parse(fmt::format("{{\"weir_scenario\":1,{}}}", member))),
                problem);
        WEIR_CONTAINS(problemOf(Scenario::parse("{\"weir_scenario\":2}")), "newer Weir");
        QCOMPARE(must(Scenario::parse("{\"weir_scenario\":1}")).syncWorkers, 1);
        QVERIFY(Scenario().toJson().find("sync_workers") == std::string::npos);
    }

    void theRealEnginePlaysTheSameDocuments()
    {
        // With this seed nothing arrives in the second half, so speed does not decide the counts.
        const Scenario scenario{.arrival = 0.3,
                                .serviceMs = 1,
                                .syncWorkers = 2,
                                .failure = 0.5,
                                .retries = false,
                                .seconds = 5,
                                .seed = 7,
                                .burstAt = 0.01,
                                .steps = {{{1, 1}, {1, 1}, {1, 1}}}};
        const measurement::Moment end =
            must(measurement::play(scenario, [](const measurement::Moment &) {}, {}));
        QVERIFY(end.simulated[EventDriven] > 0
                && end.simulated[EventDriven] < end.simulated[Indexing]);
        QCOMPARE(end.measured, end.simulated);
    }
};

WEIR_REGISTER_TEST(SimulationTest)

} // namespace weir::testing

#include "simulation_test.moc"
