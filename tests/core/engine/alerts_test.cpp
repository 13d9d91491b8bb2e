#include "core/engine/metrics/alerts.h"

#include "core/operations/monitoring/alert_monitor.h"
#include "core/support/http/client.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/web_server.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using dedupe::Verdict;

/// Shows snapshots to the alerts a minute apart, and says what changed.
struct AlertDriver
{
    metrics::Alerts alerts{
        must(project::Project::parse(stageProject("[alerts]\nbacklog = 100"), "test"))};
    metrics::EngineSnapshot engine{{{"stage", "in", metrics::StageStatus::State::Running}}};
    Timestamp time = now();

    std::string see(dialect::EntityCounts counts = {})
    {
        time += 1min;
        std::string news;
        for (const metrics::Alert &alert :
             alerts.observe(engine, {{{{.path = "in"}, counts}}, time}, time))
            news += (alert.isFiring ? "+" : "-") + alert.kind;
        return news;
    }

    std::string judge(int duplicates, int changes)
    {
        engine.stages[0].dedupe.byProcess["P"][Verdict::Duplicate] += duplicates;
        engine.stages[0].dedupe.byProcess["P"][Verdict::Changed] += changes;
        return see();
    }
};

} // namespace

class AlertsTest : public QObject
{
    Q_OBJECT

private slots:
    void deadLettersAlertByGrowthAndNotByNumber()
    {
        AlertDriver driver;
        for (int count = 5000; count < 5020; ++count)
            QCOMPARE(driver.see({.deadLetters = count}), "");
        QCOMPARE(driver.see({.deadLetters = 5030}), "+dead_letter_growth");
        std::string later;
        for (int minute = 0; minute < 7; ++minute)
            later += driver.see({.deadLetters = 5030});
        QCOMPARE(later, "-dead_letter_growth");
    }

    void aBacklogDoesNotFlap()
    {
        AlertDriver driver;
        Texts news;
        for (const int depth : {99, 100, 99, 101, 50})
            news.push_back(driver.see({depth}));
        QCOMPARE(news, (Texts{"", "+backlog", "", "", "-backlog"}));
    }

    void aStandbyRaisesNoAlertUntilItTakesOver()
    {
        AlertDriver driver;
        const metrics::StageStatus running = driver.engine.stages[0];
        driver.engine.stages[0].state = metrics::StageStatus::State::Waiting;
        driver.engine.stages[0].standsByFor = "another";
        QCOMPARE(driver.see({500}), "");
        driver.engine.stages[0] = running;
        QCOMPARE(driver.see({500}), "+backlog");
        driver.alerts.follow({});
        driver.engine = {};
        QCOMPARE(driver.see({500}), "-backlog");
    }

    void onlyASuddenFallOfTheDuplicateRateAlerts()
    {
        AlertDriver driver;
        QCOMPARE(driver.judge(0, 50'000), "");
        for (int step = 0; step < 6; ++step)
            QCOMPARE(driver.judge(900 - step * 10, 100), "");
        QCOMPARE(driver.judge(0, 100), "");
        QCOMPARE(driver.judge(10, 900), "+duplicate_rate_fall");
        QCOMPARE(driver.judge(900, 100), "-duplicate_rate_fall");
    }

    void aPausedConsumerReachesTheWebhookAfterARetry()
    {
        int calls = 0;
        const WebServer server(
            [&calls](const auto &) { return WebServer::Response{++calls == 1 ? 503 : 200}; });
        const TestBus bus(consumerProject("handler = 'command'\ncommand = ['false']\npause_after = "
                                          "2\n[alerts]\nwebhook = '${HOOK}'"));
        send(*bus, "in", withBodies(numbers(5)));
        const std::string config = bus.folder().write(
            "p.toml", consumerProject("handler = 'command'\ncommand = ['false']\npause_after = "
                                      "2\n[alerts]\nwebhook = '${HOOK}'"));
        Program run({"run", "--data", bus.folder().path("data"), "--config", config, "--bus",
                     bus.endpoint().connectionString()},
                    {.environment = {QString::fromStdString("HOOK=" + server.url())}});
        waitUntil([&] { return calls == 2; });
        const json::Node alert = must(json::parse(server.requests().back().body));
        QCOMPARE(at(alert, "alert") + at(alert, "subject") + at(alert, "state"),
                 "consumer_pausedcfiring");
        WEIR_CONTAINS(at(alert, "text"), "has paused itself");
    }

    void metricsOutlastARunAndAreServedOnLoopback()
    {
        const Desk desk;
        const std::string feed = desk.folder.write("feed.csv", "id\n1\n2\n3\n");
        desk.ctl({"send", "dedupe-queue", feed, "--process", "P", "--key", "id"});
        desk.ctl({"run", "--until-idle"});
        desk.ctl({"send", "dedupe-queue", feed, "--process", "P", "--key", "id"});
        QCOMPARE(desk.ctl({"run", "--metrics", "nowhere"}).status, 2);

        Program run({"run", "--metrics", "0", "--data", desk.folder.path("data")});
        const QString url = QString::fromStdString(run.readErrorLine()).section(' ', -1);
        QVERIFY2(url.startsWith("http://127.0.0.1:"), qPrintable(url));
        http::Client client({});
        std::string page;
        waitUntil([&] {
            page = must(client.send({"GET", QNetworkRequest(url)}, {})).body;
            return page.find("verdict=\"duplicate\"} 3\n") != std::string::npos
                   && page.find("weir_counts_available 1") != std::string::npos;
        });
        WEIR_CONTAINS(page, "weir_dedupe_messages_total{stage=\"dedupe\",verdict=\"new\"} 3\n");
        WEIR_CONTAINS(page,
                      "weir_entity_messages{entity=\"worker-queue\",state=\"dead_letter\"} 0\n");
        run.terminate();
        const json::Node kept = desk.ctl({"metrics", "--json"}).json();
        QCOMPARE(at(kept, "stage") + at(kept, "forwarded") + at(kept, "held_back"), "dedupe33");
    }

    void historyHasGapsAndARetention()
    {
        const Scratch folder;
        const metrics::History history = must(metrics::History::open(folder.path("metrics")));
        const Timestamp time = now();
        for (const Timestamp end : {time - 31 * 24h, time - 10min, time})
            must(history.add({end, 5, {{"c", {{}, {.completed = 2}}}}}, {}));
        QCOMPARE(must(history.totals()).at("c").handled.completed, 6);
        QCOMPARE(must(history.totalsSince({})).at("c").handled.completed, 4);
        std::string shape;
        for (const metrics::Timeline::Sample &sample : must(history.samplesSince(time - 1h)))
            shape += sample.judged ? '#' : '.';
        QCOMPARE(shape, "#..#.");
    }
};

WEIR_REGISTER_TEST(AlertsTest)

} // namespace weir::testing

#include "alerts_test.moc"
