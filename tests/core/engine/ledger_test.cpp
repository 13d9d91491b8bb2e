#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/engine/dedupe/ledger/recorder.h"
#include "core/engine/metrics/feed_alerts.h"
#include "core/engine/team/figures.h"
#include "core/operations/feeds/export_changes.h"
#include "core/support/text.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using News = dedupe::Case::News;

/// A Monday, at six.
constexpr Timestamp ledgerMonday = std::chrono::sys_days(std::chrono::March / 2 / 2020) + 6h;

dedupe::Case ledgerRow(const std::string &feed, const std::string &key, News news, Timestamp time)
{
    dedupe::Case row{.key = {"P", key}, .position = {toUnixMs(time), 1}, .body = "{}"};
    row.feed.id = feed;
    row.news = news;
    if (news == News::Changed)
        row.differences = {json::Difference{"/at", "1", "\"=Two\"", "/at"}};
    return row;
}

struct LedgerFile
{
    explicit LedgerFile(int days = 30)
        : recorder(must(ledger::Recorder::open(folder.path("s.sqlite"), {.ledgerDays = days})))
    {}
    void record(const std::vector<dedupe::Case> &rows) const
    {
        must(recorder->record(rows, nullptr));
    }

    Scratch folder;
    std::unique_ptr<ledger::Recorder> recorder;
    std::shared_ptr<ledger::Reader> reader = ledger::readerOfFile(folder.path("s.sqlite"));
};

/// Through pages of one entry.
std::string entriesIn(ledger::Reader &reader, ledger::Query query = {})
{
    query.process = "P";
    query.limit = 1;
    Texts found;
    const auto add = [&found](const ledger::Entry &entry) {
        found.push_back(entry.key + ' ' + ledger::nameOf(entry.change));
        return Result<>();
    };
    must(ledger::forEachEntry(reader, query, add, {}));
    return joined(found, ", ");
}

/// Of feeds on these days after that Monday, with these sizes.
metrics::FeedFacts feedsOn(const std::vector<std::pair<int, std::int64_t>> &feeds)
{
    metrics::FeedFacts facts{"stage", "P"};
    for (const auto &[day, size] : feeds) {
        const Timestamp time = ledgerMonday + day * 24h;
        facts.arrivals.insert(
            facts.arrivals.begin(),
            ledger::Arrival{
                .id = grouped(day), .first = time, .last = time, .size = size, .unchanged = size});
    }
    return facts;
}

std::string feedAlertsAt(metrics::FeedFacts facts, Milliseconds sinceMonday)
{
    facts.judgedUpTo = ledgerMonday + sinceMonday;
    Texts kinds;
    for (const metrics::Alert &alert : metrics::feedAlerts(facts, {}))
        kinds.push_back(alert.kind);
    return joined(kinds, " ");
}

} // namespace

class LedgerTest : public QObject
{
    Q_OBJECT

private slots:
    void anArrivalAddsUpOverCalls()
    {
        const LedgerFile file;
        const Timestamp time = now();
        file.record({ledgerRow("f", "a", News::New, time), ledgerRow("f", "b", News::Changed, time),
                     ledgerRow("f", "c", News::Unchanged, time)});
        dedupe::Case repeated = ledgerRow("f", "d", News::Nothing, time);
        repeated.feed.size = 4;
        dedupe::Case absence = ledgerRow("f", "e", News::Deleted, time + 1h);
        absence.isAbsence = true;
        file.record({ledgerRow("f", "d", News::Changed, time + 1s), repeated, absence});

        const ledger::Arrival arrival = must(file.reader->arrivals("P")).at(0);
        QCOMPARE(fmt::format("{} {} {} {} of {}", arrival.added, arrival.changed, arrival.unchanged,
                             arrival.deleted, arrival.size),
                 "1 2 1 1 of 4");
        QVERIFY(arrival.last == time + 1s);
        QCOMPARE(arrival.fields.at(0).records, 2);
        QCOMPARE(entriesIn(*file.reader), "a new, b changed, d changed, e deleted");
        QCOMPARE(entriesIn(*file.reader, {.arrival = "f", .containing = "tWO"}),
                 "b changed, d changed");
        QCOMPARE(entriesIn(*file.reader, {.since = time + 1s}), "d changed, e deleted");
        QCOMPARE(must(feeds::exportChanges(*file.reader, {"P"}, file.folder.path("c.csv"), {})), 4);
        const std::string defused =
            "\"b\",\"changed\",\"at\",\"1\",\"'=Two\""; // NOLINT: moc misreads it raw
        WEIR_CONTAINS(file.folder.read("c.csv"), defused);
    }

    void unmarkedRowsAreJoinedByTimeAcrossEngines()
    {
        const LedgerFile one;
        const LedgerFile other;
        one.record({ledgerRow("", "a", News::New, ledgerMonday)});
        one.record({ledgerRow("", "b", News::New, ledgerMonday + 1min),
                    ledgerRow("", "c", News::New, ledgerMonday + 1h)});
        other.record({ledgerRow("", "d", News::New, ledgerMonday + 2min)});
        const auto both = ledger::joinedReader({one.reader, other.reader});
        const std::vector<ledger::Arrival> arrivals = must(both->arrivals("P"));
        QCOMPARE(arrivals.size(), 2U);
        QCOMPARE(arrivals[1].added, 3);
        QCOMPARE(entriesIn(*both, {.arrival = arrivals[1].id}), "a new, b new, d new");

        must(one.recorder->prune());
        QCOMPARE(entriesIn(*one.reader), "");
        QCOMPARE(must(one.reader->arrivals("P")).size(), 1U);
    }

    void heldDeletionsAreKeptEvenWithoutALedger()
    {
        using State = dedupe::Snapshot::State;
        const LedgerFile file(0);
        file.record({ledgerRow("s", "a", News::New, now())});
        const dedupe::Snapshot held{
            .process = "P", .id = "s", .state = State::Held, .size = 1, .gone = 2};
        must(file.recorder->noteHeld(held, Texts{"x", "y"}));
        must(file.recorder->note(held));
        must(file.recorder->prune());
        QCOMPARE(entriesIn(*file.reader), "");
        QCOMPARE(entriesIn(*file.reader, {.change = ledger::Change::Held}), "x held, y held");
        QCOMPARE(feedAlertsAt({.arrivals = must(file.reader->arrivals("P"))}, 0h),
                 "deletions_held");

        must(file.recorder->note({.process = "P", .id = "later"}));
        QVERIFY(must(file.reader->arrivals("P")).at(0).deletions == State::Overtaken);
        QCOMPARE(entriesIn(*file.reader, {.change = ledger::Change::Held}), "");
    }

    void aFeedIsLateOnlyOnItsWorkingDays()
    {
        QCOMPARE(feedAlertsAt(feedsOn({{0, 99}, {1, 99}}), 4 * 24h), "");
        metrics::FeedFacts facts = feedsOn({{0, 99}, {1, 99}, {2, 99}});
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 1h), "");
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 4h), "feed_late");
        facts = feedsOn({{2, 99}, {3, 99}, {4, 99}});
        QCOMPARE(feedAlertsAt(facts, 7 * 24h + 1h), "");
        QCOMPARE(feedAlertsAt(facts, 7 * 24h + 4h), "feed_late");
        QCOMPARE(feedAlertsAt(feedsOn({{3, 99}, {4, 99}, {5, 99}, {6, 99}}), 7 * 24h + 4h),
                 "feed_late");
        QCOMPARE(feedAlertsAt(feedsOn({{0, 99}, {1, 99}, {10, 99}}), 30 * 24h), "");
        facts = feedsOn({{0, 99}});
        facts.every = 1h;
        QCOMPARE(feedAlertsAt(facts, 2h), "feed_late");
    }

    void aFeedIsSmallOnlyOnceItHasEnded()
    {
        metrics::FeedFacts facts = feedsOn({{0, 99}, {1, 90}, {2, 99}, {3, 9}});
        QCOMPARE(feedAlertsAt(facts, 3 * 24h), "feed_small");
        facts.arrivals.front().size = 0;
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 1min), "");
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 6min), "feed_small");
        facts.arrivals.resize(1);
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 6min), "");
        facts.arrivals.front().isSnapshot = true;
        QCOMPARE(feedAlertsAt(facts, 3 * 24h + 6min), "feed_small");
    }

    void aDeskHearsAnEnginesAlertsOnce()
    {
        team::EngineReport engine{.id = "e"};
        engine.alerts = {{"feed_late", "stage/P", "Late."}, {"backlog", "in", "Its own."}};
        team::Figures figures;
        const auto hear = [&] {
            return figures.hear({must(team::EngineReport::from(engine.toHeartbeat()))}, {}, now());
        };
        QCOMPARE(hear().at(0).text, "Late.");
        QVERIFY(hear().empty());
        QCOMPARE(figures.firing().size(), 1U);
        engine.alerts.clear();
        QVERIFY(!hear().at(0).isFiring);
    }

    void aDeskReadsTheEnginesLedger()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        const EngineElsewhere server(bus);
        server.feed({keyed("a%é", R"({"n":1})")});
        server.feed({keyed("a%é", R"({"n":2})")});
        const auto desk = bareDeskAt(bus.folder().path("bare"), bus);
        const team::Crew crew = must(team::lookAtCrew(*desk, {}));
        const auto reader =
            must(keys::reachLedger(*desk, crew, keys::stagesInSight(*desk, crew).at(0), {}));
        QCOMPARE(must(reader->arrivals("P")).at(0).fields.at(0).pointer, "/n");
        QCOMPARE(entriesIn(*reader), "a%é new, a%é changed");
    }
};

WEIR_REGISTER_TEST(LedgerTest)

} // namespace weir::testing

#include "ledger_test.moc"
