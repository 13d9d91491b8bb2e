#include "core/bus/catalog.h"
#include "core/bus/route.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/operations/doctor/doctor.h"
#include "tests/support/desk.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QDirIterator>

namespace weir::testing {
namespace {

/// Somebody else's bus with one dead letter, and an operator whose machine has no keychain.
struct Office : Desk
{
    TestBus bus{"[queues.q]\n[queues.other]\n[topics.t]"};

    Office() { bury(*bus, "q", identified({"m"})); }

    void addProfile(const char *mark) const
    {
        ctl({"profile", "add", "my-bus", mark, "--bus", bus.endpoint().connectionString()});
    }

    Program::Ending asProfile(Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--data", folder.path("data"), "--bus", "my-bus"});
        return Program(arguments, {.environment = {QString::fromStdString("WEIR_SECRET_MY_BUS="
                                                                          + bus.endpoint().key)}})
            .finish();
    }

    Program::Ending with(const bus::Endpoint &endpoint, Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--bus", endpoint.connectionString()});
        return ctl(arguments);
    }

    bool anyFileHasTheKey() const
    {
        for (QDirIterator files(QString::fromStdString(folder.path()), QDir::Files | QDir::Hidden,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            if (QFile file(files.next());
                file.open(QFile::ReadOnly) && file.readAll().contains(bus.endpoint().key.c_str()))
                return true;
        }
        return false;
    }
};

std::map<std::string, std::string> probed(const TestBus &bus)
{
    std::map<std::string, std::string> answers;
    must(doctor::probe(
        *bus, [&](const doctor::Finding &finding) { answers[finding.subject] = finding.text; },
        {}));
    return answers;
}

} // namespace

class ProfilesTest : public QObject
{
    Q_OBJECT

private slots:
    void withoutAKeychainTheSecretIsInNoFile()
    {
        WEIR_NOT_ON_WINDOWS("Windows always has a keychain.");
        const Office office;
        WEIR_CONTAINS(office.with(office.bus.endpoint(), {"profile", "add", "my-bus"}).err,
                      "WEIR_SECRET_MY_BUS");
        const Program::Ending locked = office.ctl({"status", "--bus", "my-bus"});
        QCOMPARE(locked.status, 2);
        WEIR_CONTAINS(locked.err, "needs its secret");
        QCOMPARE(office.asProfile({"status"}).status, 0);
        WEIR_CONTAINS(at(office.ctl({"profile", "list", "--json"}).json(), "connection"),
                      "SharedAccessKey=***");
        QVERIFY(!office.anyFileHasTheKey());
        office.ctl({"profile", "remove", "my-bus"});
        WEIR_CONTAINS(office.asProfile({"status"}).err, "no profiles yet");
    }

    void theSecretGoesToTheKeychain()
    {
        WEIR_NOT_ON_WINDOWS(
            "It needs GNOME's keyring. core/support/os_windows has the Credential Manager.");
        const Office office;
        const QString script =
            "echo -n test | gnome-keyring-daemon --unlock --components=secrets >/dev/null;"
            "\"$0\" profile add my-bus --json && unset WEIR_BUS && \"$0\" peek "
            "'q/$DeadLetterQueue' --bus my-bus --json &&"
            "\"$0\" profile remove my-bus --json";
        const std::string home = office.folder.path();
        Program session(
            {"--", "sh", "-c", script.toStdString(), Program::pathOf("weirctl")},
            {"/usr/bin/dbus-run-session",
             {QString::fromStdString("WEIR_BUS=" + office.bus.endpoint().connectionString()),
              QString::fromStdString("HOME=" + home),
              QString::fromStdString("XDG_DATA_HOME=" + home),
              QString::fromStdString("XDG_RUNTIME_DIR=" + home)}});
        const Program::Ending ending = session.finish();
        QVERIFY2(ending.status == 0, ending.err.c_str());
        QCOMPARE(at(ending.jsonLines().at(0), "in_keychain") + at(ending.jsonLines().at(1), "body"),
                 "truem");
        QVERIFY(!office.anyFileHasTheKey());
    }

    void aReadOnlyProfileLooksAndChangesNothing()
    {
        const Office office;
        office.addProfile("--read-only");
        const std::string file = office.folder.write("m.json", "{\"body\":\"x\"}");
        for (const Texts &change :
             std::vector<Texts>{{"send", "q", file},
                                {"compose", "q", "x"},
                                {"run"},
                                {"dlq", "replay", "q", "--yes"},
                                {"dlq", "discard", "q", "--yes"},
                                {"purge", "q", "--yes"},
                                {"move", "q", "n", "--yes"},
                                {"dlq", "import", "q", file},
                                {"dlq", "prune", "--older-than", "0", "--yes"},
                                {"topology", "apply"},
                                {"stage", "pause", "q", "--yes"},
                                {"entity", "create", "n"},
                                {"entity", "disable", "q"},
                                {"entity", "set", "q", "max_deliveries=2", "--yes"},
                                {"entity", "delete", "q", "--confirm", "q"},
                                {"doctor", "--probe", "--yes"}}) {
            const Program::Ending ending = office.asProfile(change);
            QCOMPARE(ending.status, 1);
            WEIR_CONTAINS(ending.err, "read-only");
        }
        QCOMPARE(
            at(office.asProfile({"dlq", "replay", "q", "--dry-run", "--json"}).json(), "selected"),
            "1");
        QCOMPARE(countsOf(*office.bus, "q").active, 0);

        bus::Endpoint endpoint = office.bus.endpoint();
        endpoint.isReadOnly = true;
        const auto connection = must(bus::Connection::open(endpoint, {}));
        QVERIFY(
            failsWith(connection->await(
                          must(bus::Sender::open(*connection, "q"))->send(Message::withBody("x"))),
                      ErrorKind::Denied));
        QVERIFY(failsWith(bus::Receiver::open(*connection, "q"), ErrorKind::Denied));
        QVERIFY(failsWith(must(connection->openManagement("q"))->cancelScheduled(1),
                          ErrorKind::Denied));
    }

    void aProductionProfileWantsTheEntitysName()
    {
        const Office office;
        office.addProfile("--production");
        QCOMPARE(office.asProfile({"dlq", "replay", "q", "--dry-run"}).status, 0);
        for (const Texts &change :
             std::vector<Texts>{{"dlq", "replay", "q", "--yes"},
                                {"dlq", "discard", "q", "--yes", "--confirm", "other"},
                                {"entity", "disable", "q"},
                                {"entity", "create", "q"},
                                {"keys", "forget", "q"},
                                {"stage", "pause", "q", "--yes"},
                                {"send", "q", demoDocuments()},
                                {"compose", "q", "x"}}) {
            const Program::Ending ending = office.asProfile(change);
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, "--confirm q");
        }
        office.ctl({"profile", "add", "my-bus", "--bus", office.bus.endpoint().connectionString()});
        WEIR_CONTAINS(office.asProfile({"run", "--until-idle"}).err, "--confirm my-bus");
        WEIR_CONTAINS(office.asProfile({"topology", "apply"}).err, "--confirm my-bus");
        QCOMPARE(office
                     .asProfile({"scheduled", "cancel", "q", "--sequence", "99", "--yes",
                                 "--confirm", "q"})
                     .status,
                 1);
        QCOMPARE(
            at(office.asProfile({"dlq", "replay", "q", "--yes", "--confirm", "q", "--json"}).json(),
               "done"),
            "1");
    }

    void theBuiltInProjectRunsElsewhereOnlyByName()
    {
        const Desk desk;
        const TestBus bus("[queues.worker-queue]");
        send(*bus, "worker-queue", identified({"theirs"}));
        bus::Endpoint real = bus.endpoint(); // Only its key's name tells a sandbox.
        real.signature =
            servicebus::sasToken(real, "sb://127.0.0.1/", now() + std::chrono::hours(1));
        real.keyName = real.key = "";
        const std::vector<Texts> commands{
            {"topology", "apply", "--bus", real.connectionString()},
            {"run", "--until-idle", "--bus", real.connectionString()}};
        for (const Texts &arguments : commands) {
            const Program::Ending ending = desk.ctl(arguments);
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, "--config built-in");
        }
        QCOMPARE(must(must((*bus).catalog({}))->entities()).size(), 1U);
        QCOMPARE(countsOf(*bus, "worker-queue").active, 1);
        for (Texts arguments : commands) {
            arguments.insert(arguments.end(), {"--config", "built-in"});
            QCOMPARE(desk.ctl(arguments).status, 0);
        }
        QCOMPARE(countsOf(*bus, "worker-queue").active, 0);
    }

    void aListenOnlyKeyWorksWithTypedNames()
    {
        const Office office;
        const bus::Endpoint listener = limitedTo(servicebus::Right::Listen, office.bus.endpoint());
        WEIR_CONTAINS(office.with(listener, {"status"}).err, "an entity that you name");
        QCOMPARE(at(office.with(listener, {"dlq", "list", "q", "--json"}).json(), "body"), "m");
        WEIR_CONTAINS(office.with(listener, {"dlq", "replay", "q", "--yes"}).err, "Send right");
        WEIR_CONTAINS(office.with(listener, {"doctor", "--entity", "q"}).out,
                      "Listen on q; not Manage or Send");
        WEIR_CONTAINS(office.with(listener, {"doctor"}).out, "were not tried");
        QCOMPARE(
            at(office.with(listener, {"dlq", "discard", "q", "--yes", "--json"}).json(), "done"),
            "1");
    }

    void aTokenForOneEntityNeedsNoListing()
    {
        const Office office;
        bus::Endpoint single = office.bus.endpoint();
        single.signature =
            servicebus::sasToken(single, "sb://127.0.0.1/q", now() + std::chrono::hours(1));
        single.keyName = single.key = "";
        single.entityPath = "q";
        QCOMPARE(office.with(single, {"status", "--json"}).json()["entities"].children.size(), 1U);
        QCOMPARE(office.with(single, {"doctor"}).status, 0);
        QCOMPARE(at(office.with(single, {"dlq", "replay", "q", "--yes", "--json"}).json(), "done"),
                 "1");
        QCOMPARE(office.with(single, {"peek", "other"}).status, 1);
    }

    void entitiesAndRulesAreChangedByHand()
    {
        const Office office;
        const auto run = [&office](const Texts &arguments) {
            return office.with(office.bus.endpoint(), arguments);
        };
        QCOMPARE(run({"entity", "create", "t/Subscriptions/s", "--filter", "n = 1",
                      "--max-deliveries", "3"})
                     .status,
                 0);
        QCOMPARE(run({"rule", "add", "t/Subscriptions/s", "two", "n ="}).status, 2);
        QCOMPARE(run({"rule", "add", "t/Subscriptions/s", "two", "n = 2"}).status, 0);
        QCOMPARE(run({"rule", "remove", "t/Subscriptions/s", "$Default"}).status, 0);
        for (const char *n : {"n:int=1", "n:int=2"})
            run({"compose", "t", n, "--set", n});
        QCOMPARE(bodiesOf(peekAll(*office.bus, "t/Subscriptions/s")), Texts{"n:int=2"});
        const json::Node shown = run({"entity", "show", "t/Subscriptions/s", "--json"}).json();
        QCOMPARE(at(shown, "settings/max_deliveries") + at(shown["rules"].children.at(0), "name"),
                 "3two");

        run({"entity", "disable", "other"});
        WEIR_CONTAINS(run({"compose", "other", "x"}).err, "disabled");
        run({"entity", "enable", "other"});
        run({"compose", "other", "x", "--delay", "600"});
        QCOMPARE(at(run({"peek", "other", "--json"}).json(), "state"), "scheduled");
        QCOMPARE(
            at(run({"scheduled", "cancel", "other", "--sequence", "1", "--yes", "--json"}).json(),
               "done"),
            "1");
    }

    void theDoctorFindsAClosedPortAWrongKeyAndAWrongClock()
    {
        Office office;
        bus::Endpoint wrong = office.bus.endpoint();
        wrong.key = "hush";
        WEIR_CONTAINS(office.with(wrong, {"doctor"}).out, "FAIL  Sign-in");
        office.bus.advanceClock(std::chrono::minutes(3));
        office.bus.setFaults({.tier = "Basic"});
        const Program::Ending skewed = office.with(office.bus.endpoint(), {"doctor"});
        WEIR_CONTAINS(skewed.out, "seconds behind the bus");
        WEIR_CONTAINS(skewed.out, "Basic. Stages run without transactions");
        wrong = TestBus("[queues.gone]").endpoint();
        WEIR_CONTAINS(office.with(wrong, {"doctor"}).out, "FAIL  Port");
        QCOMPARE(office.with(office.bus.endpoint(), {"doctor", "--probe"}).status, 2);
    }

    void theProbeReportsWhatTheBusReallyDoes()
    {
        const TestBus bus("[queues.q]");
        const auto usual = probed(bus);
        QCOMPARE(usual.at("A transaction with send-via"), "It commits.");
        bus.setFaults({.deadLetterTransactions = sandbox::Faults::Refusal::OnSettlement,
                       .freesLocksOnDetach = true,
                       .countsDeadLetterDeliveries = true,
                       .renumbersDeadLetters = true,
                       .refusesForeignPeeks = true,
                       .refusesUnmatched = true,
                       .listsInLowerCase = true});
        const auto other = probed(bus);
        for (const char *subject :
             {"A transaction from dead letters", "A lock after its link has closed",
              "A dead letter's delivery count", "A dead letter's position",
              "A peek beside a transaction", "A message that no rule selects", "Names in lists"})
            QVERIFY2(usual.at(subject) != other.at(subject)
                         && !other.at(subject).starts_with("No answer"),
                     subject);
        QCOMPARE(must(must((*bus).catalog({}))->entities()).size(), 1U);
    }
};

WEIR_REGISTER_TEST(ProfilesTest)

} // namespace weir::testing

#include "profiles_test.moc"
