#include "core/engine/team/steering.h"
#include "core/support/http/client.h"
#include "core/support/storage/folder.h"
#include "core/support/version.h"
#include "tests/support/desk.h"
#include "tests/support/promises.h"
#include "tests/support/rabbit.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QElapsedTimer>

namespace weir::testing {
namespace {

constexpr const char *projectOfTheTeam = R"([queues.in]
lock_seconds = 5
[queues.out]
[queues.work]
[queues.failed]
[[dedupe]]
name = 'stage'
from = 'in'
to = 'out'
[[consumer]]
name = 'c'
from = 'work'
handler = 'index'
)";

/// A machine with a data folder and a copy of the project, on which `weirctl run` is started.
struct TeamServer
{
    Scratch folder;
    std::string project = folder.write("weir.toml", projectOfTheTeam);
    std::string data = folder.path("data");
    std::optional<Program> run;
    std::string metricsUrl;

    void start(const std::string &bus)
    {
        run.emplace(
            Texts{"run", "--metrics", "0", "--data", data, "--config", project, "--bus", bus});
        metricsUrl =
            QString::fromStdString(lineWith("Metrics are at")).section(' ', -1).toStdString();
    }

    /// Waits for it on standard error.
    std::string lineWith(std::string_view part)
    {
        std::string line;
        while (line.find(part) == std::string::npos)
            line = run->readErrorLine();
        return line;
    }

    void reload(const std::string &text)
    {
        folder.write("weir.toml", text);
        askToReload(run->id());
    }
};

/// Two servers, and two desks without the project. Each step builds on those before it.
class TeamScenario
{
public:
    TeamScenario(const workspace::Workspace &bus, std::string address)
        : m_bus(bus), m_address(std::move(address))
    {}

    void play()
    {
        for (const auto step :
             {&TeamScenario::seeAnEngine, &TeamScenario::pauseOverARestart, &TeamScenario::steer,
              &TeamScenario::useItsKeys, &TeamScenario::standBy, &TeamScenario::reload,
              &TeamScenario::handOver, &TeamScenario::takeOverInMidFeed}) {
            if (!QTest::currentTestFailed())
                (this->*step)();
        }
    }

private:
    Program::Ending ctl(const Desk &desk, Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--bus", m_address, "--json"});
        return desk.ctl(arguments);
    }

    /// Its last line of output.
    json::Node succeed(const Desk &desk, const Texts &arguments,
                       const Caller &where = Caller::current()) const
    {
        const Program::Ending ending = ctl(desk, arguments);
        if (ending.status != 0)
            giveUp(ending.out + ending.err, where);
        return ending.json();
    }

    /// Waits until the server's line of `engines` has that value, and gives the line.
    json::Node heard(const TeamServer &server, const std::string &path, const std::string &value,
                     const Caller &where = Caller::current()) const
    {
        json::Node found;
        waitUntil(
            [&] {
                for (const json::Node &line : ctl(m_night, {"engines"}).jsonLines()) {
                    if (at(line, "folder") == server.data)
                        found = line;
                }
                return at(found, path) == value;
            },
            where);
        return found;
    }

    void seeAnEngine()
    {
        const Program::Ending blind = ctl(m_day, {"engines"});
        QCOMPARE(blind.status, 1);
        WEIR_CONTAINS(blind.err, "topology apply");
        QCOMPARE(
            succeed(m_day, {"topology", "apply", "--team-only"})["team_created"].children.size(),
            4U);

        send(m_bus, "in", {keyed("a", "one"), keyed("b", "two"), keyed("b", "two")});
        send(m_bus, "work", {keyed("a", "one")});
        m_first.start(m_address);
        heard(m_first, "stages/c/completed", "1");
        const json::Node line = heard(m_first, "stages/stage/received", "3");
        QCOMPARE(at(line, "stages/stage/duplicate"), "1");
        QCOMPARE(at(line, "state"), "running");
        QCOMPARE(at(line, "version"), std::string(version()));
        QCOMPARE(at(line, "user") + '@' + at(line, "host"), storage::operatorName());
        QVERIFY(at(line, "last_heard") >= at(line, "started"));
        WEIR_CONTAINS(m_day.ctl({"engines", "--bus", m_address}).out, "2 new, 1 duplicate");
    }

    void pauseOverARestart()
    {
        const json::Node paused =
            succeed(m_day, {"stage", "pause", "stage", "--note", "a release"});
        QCOMPARE(at(paused["engines"].children.at(0), "agreed"), "true");
        QCOMPARE(m_first.run->terminate().status, 0);
        heard(m_first, "state", "stopped");

        send(m_bus, "in", {keyed("a", "three")});
        m_first.start(m_address);
        heard(m_first, "stages/c/state", "running");
        const json::Node line = heard(m_first, "stages/stage/state", "paused");
        WEIR_CONTAINS(at(line, "stages/stage/paused_by"), storage::operatorName());
        QCOMPARE(countsOf(m_bus, "in").active, 1);
    }

    void steer()
    {
        const json::Node rehearsed = succeed(m_night, {"stage", "pause", "c", "--dry-run"});
        QCOMPARE(at(rehearsed["engines"].children.at(0), "folder"), m_first.data);
        succeed(m_night, {"stage", "resume", "stage"});
        succeed(m_night, {"stage", "set", "c", "concurrency=3"});
        QCOMPARE(at(heard(m_first, "stages/c/concurrency", "3"), "stages/c/paused_by"), "null");
        heard(m_first, "stages/stage/changed", "1");

        const Program::Ending refused = ctl(m_night, {"stage", "set", "stage", "concurrency=3"});
        QCOMPARE(refused.status, 1);
        WEIR_CONTAINS(at(refused.json()["engines"].children.at(0), "problem"), "Only a consumer");
    }

    void useItsKeys()
    {
        QCOMPARE(at(succeed(m_night, {"keys", "show", "P", "a"}), "body"), "three");
        QCOMPARE(at(succeed(m_night, {"keys", "forget", "P", "a"}), "forgotten"), "1");
        send(m_bus, "in", {keyed("a", "three")});
        heard(m_first, "stages/stage/new", "1");
    }

    void standBy()
    {
        m_second.start(m_address);
        WEIR_CONTAINS(m_second.lineWith("tanding by for"), m_first.data);
        const json::Node line = heard(m_second, "stages/stage/state", "waiting");
        WEIR_CONTAINS(at(line, "stages/stage/stands_by_for"), m_first.data);
    }

    void reload()
    {
        m_first.reload(projectOfTheTeam + std::string("concurrency = 2\n"));
        m_first.lineWith("Reloaded");
        heard(m_first, "stages/c/concurrency", "2");
        m_first.reload("[queues.in");
        m_first.lineWith("was not reloaded");
        heard(m_first, "stages/stage/state", "running");

        QUrl health(QString::fromStdString(m_first.metricsUrl));
        health.setPath("/healthz");
        http::Client client({});
        QCOMPARE(must(client.send({"GET", QNetworkRequest(health)}, {})).status, 200);
    }

    void handOver()
    {
        bury(m_bus, "failed", identified({"hush"}));
        succeed(m_day, {"dlq", "replay", "failed", "--yes", "--note", "the fix is out", "--config",
                        m_second.project});
        std::map<std::string, json::Node> byNote;
        for (const json::Node &entry : ctl(m_night, {"dlq", "history"}).jsonLines())
            byNote[at(entry, "operator_note")] = entry;
        const json::Node &job = byNote["the fix is out"];
        QCOMPARE(at(job, "action") + at(job, "done") + at(job, "shared"), "replay1true");
        QCOMPARE(at(job, "who"), storage::operatorName());
        WEIR_CONTAINS(at(job, "where"), m_day.folder.path("data"));
        QCOMPARE(at(byNote["a release"], "change"), "Pause the stage stage");
    }

    void takeOverInMidFeed()
    {
        takeAll(m_bus, "out");
        // Most keys come only once, so that no later message can make up for a lost one.
        const Messages feed = onKeys(3000, 2500);
        const auto middle = feed.begin() + 2000;
        send(m_bus, "in", {feed.begin(), middle});
        waitUntil([this] { return countsOf(m_bus, "out").active > 0; });
        m_first.run->kill();
        QElapsedTimer sinceDeath;
        sinceDeath.start();
        send(m_bus, "in", {middle, feed.end()});

        Messages outputs;
        std::set<std::string> bodies;
        heard(m_second, "stages/stage/state", "running");
        QVERIFY(sinceDeath.elapsed() < 60'000);
        waitUntil([&] {
            for (Message &output : takeAll(m_bus, "out")) {
                bodies.insert(output.body().bytes);
                outputs.push_back(std::move(output));
            }
            return bodies.size() == feed.size();
        });
        QCOMPARE(findLostChange(feed, outputs), "");
        heard(m_first, "state", "silent");
        QCOMPARE(m_second.run->terminate().status, 0);
    }

    const workspace::Workspace &m_bus;
    std::string m_address;
    TeamServer m_first;
    TeamServer m_second;
    Desk m_day;
    Desk m_night;
};

} // namespace

class TeamTest : public QObject
{
    Q_OBJECT

private slots:
    void onTheSandbox()
    {
        const TestBus bus(projectOfTheTeam);
        TeamScenario(*bus, bus.endpoint().connectionString()).play();
    }

    void onRabbitMq()
    {
        WEIR_NEEDS_RABBIT();
        const Rabbit rabbit;
        const RabbitBus bus(rabbit, projectOfTheTeam);
        TeamScenario(*bus, rabbit.url()).play();
    }

    void withNoEngineToTellOnlyASavedPauseIsLifted()
    {
        const Desk desk;
        must(team::savePauses(*must(workspace::Workspace::open({desk.folder.path("data")})),
                              {{"dedupe", true, "somebody", 1}}));
        QCOMPARE(desk.ctl({"stage", "pause", "dedupe"}).status, 1);
        for (const char *bad : {"concurrency=0", "concurrency=many", "colour=red"})
            QCOMPARE(desk.ctl({"stage", "set", "backend", bad}).status, 2);
        WEIR_CONTAINS(desk.ctl({"stage", "resume", "dedupe", "--dry-run"}).out, "Would lift");
        WEIR_CONTAINS(desk.ctl({"stage", "resume", "dedupe"}).out, "Lifted");
        WEIR_CONTAINS(desk.ctl({"dlq", "history"}).out, "Resume the stage dedupe");
        QCOMPARE(desk.ctl({"stage", "resume", "dedupe"}).status, 1);
    }
};

WEIR_REGISTER_TEST(TeamTest)

} // namespace weir::testing

#include "team_test.moc"
