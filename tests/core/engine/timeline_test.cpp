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

    void anEngineElsewhereHasAnEvenRateAndThenAGap()
    {
        metrics::Timeline timeline({});
        metrics::EngineSnapshot snapshot;
        // It judges 100 a second, and began long before. It reloads at 9 s and dies after 13.5 s.
        for (int ms = 0; ms <= 25'000; ms += 500) {
            const int beat = std::min(ms / 4500, 3);
            snapshot = running(0, beat < 3 ? 10'000 + 450 * beat : 450);
            timeline.observe({}, {}, fromUnixMs(ms),
                             {{"e", beat / 3, fromUnixMs(77'000 + 4500 * beat), true, &snapshot}});
            const metrics::Timeline::Recent recent = timeline.recent("s");
            QCOMPARE(recent.isKnown, ms >= 4500 && ms <= 21'500);
            if (!recent.isKnown)
                continue;
            QCOMPARE(recent.rate(recent.tally.received()), 100.0);
            QCOMPARE(timeline.samples().back().judged->received(), 50);
        }
        for (const metrics::Timeline::Sample &sample : timeline.samples()) {
            const std::int64_t ms = toUnixMs(sample.time);
            QCOMPARE(sample.judged ? sample.judged->received() : -1,
                     ms > 0 && ms <= 13'500 ? 50 : -1);
        }
        QCOMPARE(timeline.total().received(), 11'350);
    }

    void theShareOfAnEngineElsewhereIsNotRounded()
    {
        metrics::Timeline timeline({});
        for (int ms = 0; ms <= 10'000; ms += 500) {
            const int beat = ms / 4500;
            const metrics::EngineSnapshot snapshot = running(4 * beat, 16 * beat);
            timeline.observe({}, {}, fromUnixMs(ms),
                             {{"e", 0, fromUnixMs(77'000 + 4500 * beat), true, &snapshot}});
        }
        for (std::size_t i = 1; i < timeline.samples().size(); ++i) {
            const auto [heldBack, judged] = timeline.samples()[i].compared();
            QCOMPARE(heldBack / judged, 0.8);
        }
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
