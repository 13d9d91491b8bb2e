#include "core/engine/metrics/timeline.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using dedupe::Verdict;

metrics::EngineSnapshot running(int changed, int duplicates)
{
    metrics::StageStatus stage{.name = "s", .state = metrics::StageStatus::State::Running};
    for (int i = 0; i < changed + duplicates; ++i)
        stage.dedupe.count("P", i < changed ? Verdict::Changed : Verdict::Duplicate);
    return {{stage}};
}

} // namespace

class TimelineTest : public QObject
{
    Q_OBJECT

private slots:
    void ratesComeFromDifferences()
    {
        metrics::Timeline timeline({});
        timeline.observe(running(0, 0), {}, fromUnixMs(0));
        timeline.observe(running(10, 90), {}, fromUnixMs(500));
        timeline.observe(running(20, 180), {}, fromUnixMs(1000));
        const metrics::Timeline::Recent recent = timeline.recent("s");
        QCOMPARE(recent.rate(recent.tally.received()), 200.0);
        QCOMPARE(*timeline.samples().back().judged->duplicateShare(), 0.9);
        QCOMPARE(timeline.samples().back().byProcess.at(0).second, 100.0F);
    }

    void totalsGoOnAcrossRuns()
    {
        metrics::Timeline timeline({});
        timeline.observe(running(5, 0), {}, fromUnixMs(0));
        timeline.engineRestarted();
        timeline.observe(running(2, 0), {}, fromUnixMs(500));
        QCOMPARE(timeline.total().forwarded(), 7);
    }

    void whatIsNotKnownIsAGap()
    {
        metrics::Timeline timeline({"in"});
        metrics::BusSnapshot bus{{{{.path = "IN"}, {.active = 4}}}, fromUnixMs(0)};
        timeline.observe({}, bus, fromUnixMs(0));
        bus.problem = Error{ErrorKind::Transient, "gone"};
        timeline.observe({}, bus, fromUnixMs(500));
        QCOMPARE(*timeline.samples().front().backlog, 4);
        QVERIFY(!timeline.samples().back().backlog && !timeline.samples().back().judged);
    }

    void onlyAnHourIsKept()
    {
        metrics::Timeline timeline({});
        for (std::int64_t minute = 0; minute < 200; ++minute)
            timeline.observe({}, {}, fromUnixMs(minute * 60'000));
        QCOMPARE(timeline.samples().size(), 61U);
    }
};

WEIR_REGISTER_TEST(TimelineTest)

} // namespace weir::testing

#include "timeline_test.moc"
