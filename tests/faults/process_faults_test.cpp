#include "core/operations/feeds/publisher.h"
#include "tests/support/program.h"
#include "tests/support/promises.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

/// The sandbox and the engine as processes of their own, sharing a data folder.
struct Site
{
    Scratch folder;
    std::string config =
        folder.write("weir.toml", QString::fromStdString(stageProject())
                                      .replace("[queues.in]", "[queues.in]\nlock_seconds = 2")
                                      .toStdString());
    std::optional<Program> sandbox;
    std::string connection;
    std::shared_ptr<workspace::Workspace> bus;
    Messages sent;
    QRandomGenerator random{7};

    explicit Site(const Program::Setup &setup = {}) { startSandbox(setup); }

    void startSandbox(const Program::Setup &setup = {})
    {
        connection =
            sandbox.emplace(Texts{"sandbox", "--data", folder.path(), "--config", config}, setup)
                .readLine();
        bus = must(workspace::Workspace::open({folder.path(), config, connection}));
    }

    Texts run() const
    {
        return {"run",      "--until-idle", "--json", "--data",  folder.path(),
                "--config", config,         "--bus",  connection};
    }

    void feed(int count)
    {
        Messages messages;
        for (int i = 0; i < count; ++i)
            messages.push_back(keyed(std::to_string(random.bounded(2000)),
                                     std::string(300, char('A' + random.bounded(2)))));
        send(*bus, "in", messages);
        sent.insert(sent.end(), messages.begin(), messages.end());
    }

    void waitForProgress() const
    {
        const std::int64_t before = countsOf(*bus, "out").active;
        waitUntil([&] { return countsOf(*bus, "out").active > before; });
    }

    std::string findBreach() const
    {
        const Messages outputs = peekAll(*bus, "out");
        return findLostChange(sent, outputs) + findWrongOutputs(sent, outputs, {1, 1});
    }
};

} // namespace

class ProcessFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void theEngineIsKilledInMidFeed()
    {
        Site site;
        int midFeed = 0;
        for (int kill = 0; kill < 4; ++kill) {
            site.feed(4000);
            Program engine(site.run());
            site.waitForProgress();
            engine.kill();
            midFeed += countsOf(*site.bus, "in").active > 0 ? 1 : 0;
        }
        QVERIFY(midFeed > 0);
        QCOMPARE(Program(site.run()).finish().status, 0);
        QCOMPARE(site.findBreach(), "");
    }

    void theSandboxIsKilledInMidFeed()
    {
        Site site;
        site.feed(16'000);
        Program engine(site.run());
        const std::string connection = site.connection;
        for (int kill = 0; kill < 2; ++kill) {
            site.waitForProgress();
            site.startSandbox(); // Kills the one before.
            QCOMPARE(site.connection, connection);
        }
        const Program::Ending ending = engine.finish();
        QCOMPARE(ending.status, 0);
        WEIR_CONTAINS(ending.err, "Connecting again");
        QCOMPARE(at(ending.json(), "dedupe/received"), "16000");
        QCOMPARE(site.findBreach(), "");
    }

    void anAcceptedMessageSurvivesAKill()
    {
        Site site;
        site.feed(500);
        site.startSandbox();
        QCOMPARE(bodiesOf(peekAll(*site.bus, "in")), bodiesOf(site.sent));
    }

    void aFullDiskStopsTheStageAndLosesNothing()
    {
        WEIR_NOT_ON_WINDOWS("It fills the disk with a limit that only Linux has.");
        Site site;
        site.feed(5000);
        const Program::Ending full = Program(site.run(), {.fileSizeLimit = 400 << 10}).finish();
        QCOMPARE(full.status, 1);
        WEIR_CONTAINS(full.err, "the disk is full");
        QVERIFY(countsOf(*site.bus, "in").active > 0);
        QCOMPARE(Program(site.run()).finish().status, 0);
        QCOMPARE(site.findBreach(), "");
    }

    void aFullSandboxAcceptsOnlyWhatItKeeps()
    {
        WEIR_NOT_ON_WINDOWS("It fills the disk with a limit that only Linux has.");
        Site site({.fileSizeLimit = 1 << 20});
        feeds::Publisher publisher(*site.bus, "in", {});
        Result<> outcome;
        while (outcome)
            outcome = publisher.publish(keyed("k", std::string(20'000, 'x'))).and_then([&] {
                return publisher.flush();
            });
        WEIR_CONTAINS(problemOf(outcome), "the disk is full");
        QVERIFY(publisher.accepted() > 0);
        QCOMPARE(countsOf(*site.bus, "in").active, publisher.accepted());
        site.startSandbox();
        QCOMPARE(std::ssize(peekAll(*site.bus, "in")), publisher.accepted());
    }

    void anotherProcessTakesOverTheSandbox()
    {
        Site site;
        Program engine({"run", "--json", "--data", site.folder.path(), "--config", site.config});
        site.feed(10);
        waitUntil([&] { return countsOf(*site.bus, "out").active == 10; });
        WEIR_CONTAINS(Program(site.run()).finish().err, "Another engine is running this stage");

        site.sandbox->kill();
        site.feed(10);
        waitUntil([&] { return countsOf(*site.bus, "out").active == 20; });
        const Program::Ending ending = engine.terminate();
        QCOMPARE(ending.status, 0);
        QCOMPARE(at(ending.json(), "dedupe/received"), "20");
    }
};

WEIR_REGISTER_TEST(ProcessFaultsTest)

} // namespace weir::testing

#include "process_faults_test.moc"
