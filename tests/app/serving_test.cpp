#include "core/engine/team/steering.h"
#include "core/operations/monitoring/alert_monitor.h"
#include "core/operations/monitoring/metrics_server.h"
#include "core/project/workspace/topology.h"
#include "core/support/http/client.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using namespace std::chrono_literals;

http::Answer servedPage(const std::string &metricsUrl, const char *path)
{
    QUrl url(QString::fromStdString(metricsUrl));
    url.setPath(path);
    http::Client client({});
    return must(client.send({"GET", QNetworkRequest(url)}, {}));
}

/// `weirctl run --metrics`, with a project file and a data folder of its own.
struct ServedRun
{
    explicit ServedRun(const std::string &project, Texts arguments = {})
        : program(withUsual(project, std::move(arguments)))
    {
        const std::string line = lineWith("Metrics are at ");
        url = line.substr(line.rfind(' ') + 1);
    }

    Texts withUsual(const std::string &project, Texts arguments) const
    {
        arguments.insert(arguments.begin(),
                         {"run", "--json", "--metrics", "0", "--data", desk.folder.path("data"),
                          "--config", desk.folder.write("weir.toml", project)});
        return arguments;
    }

    std::string lineWith(std::string_view words)
    {
        for (;;) {
            if (std::string line = program.readErrorLine(); line.find(words) != std::string::npos)
                return line;
        }
    }

    /// Gives the line that tells the outcome.
    std::string reload(const std::string &project)
    {
        desk.folder.write("weir.toml", project);
        askToReload(program.id());
        return lineWith("eloaded");
    }

    void waitForMetric(const std::string &line, const Caller &where = Caller::current()) const
    {
        waitUntil(
            [&] {
                return servedPage(url, "/metrics").body.find('\n' + line + '\n')
                       != std::string::npos;
            },
            where);
    }

    Desk desk;
    Program program;
    std::string url;
};

std::string judgedMetric(const char *verdict, int count)
{
    return fmt::format(R"(weir_dedupe_messages_total{{stage="stage",verdict="{}"}} {})", verdict,
                       count);
}

} // namespace

class ServingTest : public QObject
{
    Q_OBJECT

private slots:
    void aReloadKeepsTheSandboxAndTheCounts()
    {
        ServedRun run(stageProject());
        run.waitForMetric(R"(weir_stage_running{stage="stage"} 1)");
        const auto feed = [&run] {
            return run.desk.ctl({"send", "in", run.desk.folder.write("feed.csv", "id\n1\n2\n3\n"),
                                 "--process", "P", "--key", "id", "--config",
                                 run.desk.folder.path("weir.toml")});
        };
        QCOMPARE(feed().status, 0);
        run.waitForMetric(judgedMetric("new", 3));

        WEIR_CONTAINS(
            run.reload(stageProject("[queues.onward]\n[[consumer]]\nname = 'c'\nfrom = 'out'\n"
                                    "to = 'onward'\nhandler = 'forward'")),
            "Reloaded weir.toml: 2 stages.");
        WEIR_CONTAINS(servedPage(run.url, "/metrics").body, judgedMetric("new", 3));
        QCOMPARE(feed().status, 0);
        run.waitForMetric(judgedMetric("duplicate", 3));
        run.waitForMetric(R"(weir_consumer_messages_total{stage="c",outcome="completed"} 6)");

        WEIR_CONTAINS(run.reload(stageProject()), "Reloaded weir.toml: 1 stage.");
        run.waitForMetric(R"(weir_reloads_total{outcome="reloaded"} 2)");
        const Program::Ending ending = run.program.terminate();
        QCOMPARE(ending.status, 0);
        QCOMPARE(at(ending.json(), "stages/stage/received"), "6");
        QCOMPARE(at(ending.json(), "consumers/c/completed"), "6");
    }

    void aBadProjectIsRefusedOrTakenBack()
    {
        const std::string project = consumerProject("handler = 'forward'");
        const TestBus bus(project);
        ServedRun run(project, {"--only", "c", "--bus", bus.endpoint().connectionString()});
        send(*bus, "in", withBodies(numbers(2)));
        run.waitForMetric(R"(weir_consumer_messages_total{stage="c",outcome="completed"} 2)");
        for (const auto &[text, cause] : std::vector<std::pair<std::string, std::string>>{
                 {"[queues", "weir.toml"},
                 {"[queues.in]", "no stage to run"},
                 {stageProject(), "no stage 'c'"},
                 {consumerProject("handler = 'unheard-of'"), "handler"},
                 {consumerProject("handler = 'command'\ncommand = ['./absent']"), "is missing"}}) {
            const std::string line = run.reload(text);
            WEIR_CONTAINS(line, "was not reloaded, and the old one keeps running");
            WEIR_CONTAINS(line, cause);
        }
        run.waitForMetric(R"(weir_reloads_total{outcome="refused"} 5)");

        const std::string line =
            run.reload("[queues.absent]\n[queues.out]\n[[consumer]]\nname = 'c'\n"
                       "from = 'absent'\nto = 'out'\nhandler = 'forward'");
        WEIR_CONTAINS(line, "Going back to the old one");
        WEIR_CONTAINS(line, "absent");
        run.waitForMetric("weir_last_reload_successful 0");
        send(*bus, "in", withBodies(numbers(1)));
        run.waitForMetric(R"(weir_consumer_messages_total{stage="c",outcome="completed"} 3)");
        const Program::Ending ending = run.program.terminate();
        QCOMPARE(ending.status, 0);
        QCOMPARE(at(ending.json(), "consumers/c/completed"), "3");
    }

    void aStandbyIsHealthyAndOutlastsAReloadOfTheOther()
    {
        const TestBus bus(stageProject());
        must(workspace::createTeamLogs(*bus, must(workspace::planTopology(*bus, {})),
                                       [](const auto &) {}, {}));
        const std::string address = bus.endpoint().connectionString();
        ServedRun active(stageProject(), {"--bus", address});
        active.waitForMetric(R"(weir_stage_running{stage="stage"} 1)");
        ServedRun standby(stageProject(), {"--bus", address});
        standby.lineWith("stage: standing by for ");
        standby.waitForMetric(R"(weir_stage_standby{stage="stage"} 1)");
        const http::Answer health = servedPage(standby.url, "/healthz");
        QCOMPARE(health.status, 200);
        QCOMPARE(at(must(json::parse(health.body)), "stages/stage/state"), "standby");

        WEIR_CONTAINS(active.reload(stageProject("duplicates = 'drop'")), "Reloaded");
        const Program::Ending brief =
            ServedRun(stageProject(), {"--bus", address, "--until-idle"}).program.finish();
        QCOMPARE(brief.status, 1);
        WEIR_CONTAINS(brief.err, "stands by for ");
        WEIR_CONTAINS(brief.err, active.desk.folder.path("data"));
        QCOMPARE(active.program.terminate().status, 0);
        standby.lineWith("stage: taking over from ");

        must(team::steer(*bus, {.stage = "stage", .paused = true}, {}));
        standby.lineWith("stage: paused by ");
        standby.waitForMetric(R"(weir_stage_paused{stage="stage"} 1)");
        must(team::steer(*bus, {.stage = "stage", .paused = false}, {}));
        standby.lineWith("stage: resumed.");
    }

    void healthEndsWithLastingTroubleOrAFailure()
    {
        using State = metrics::StageStatus::State;
        const TestBus bus(stageProject());
        monitoring::AlertMonitor monitor(bus.workspace());
        const auto server = must(monitoring::MetricsServer::start("0", monitor));
        const auto statusAfter = [&](Milliseconds time, State state) {
            skipTime(time);
            monitor.observe({{{"stage", "in", state, Error{ErrorKind::Transient, "private"}}}}, {});
            return servedPage(server->url(), "/healthz").status;
        };
        QCOMPARE(statusAfter(0s, State::Running), 200);
        QCOMPARE(statusAfter(1s, State::Reconnecting), 200);
        QCOMPARE(statusAfter(31s, State::Waiting), 503);
        QCOMPARE(servedPage(server->url(), "/healthz").body,
                 "{\"healthy\":false,\"stages\":{\"stage\":{\"state\":\"waiting\",\"healthy\":"
                 "false}}}\n");
        QCOMPARE(statusAfter(0s, State::Running), 503);
        QCOMPARE(statusAfter(6s, State::Running), 200);
        QCOMPARE(statusAfter(60s, State::Paused), 200);
        QCOMPARE(statusAfter(0s, State::Failed), 503);
    }
};

WEIR_REGISTER_TEST(ServingTest)

} // namespace weir::testing

#include "serving_test.moc"
