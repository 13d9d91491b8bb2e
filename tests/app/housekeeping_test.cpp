#include "core/project/workspace/looking.h"
#include "tests/support/desk.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

/// weirctl on a bus of its own.
struct Housekeeper
{
    TestBus bus;
    Desk desk;

    explicit Housekeeper(std::string_view project) : bus(project) {}

    Program::Ending run(Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--bus", bus.endpoint().connectionString()});
        return desk.ctl(arguments);
    }
    void fill(const std::string &queue, const Texts &bodies) const
    {
        for (const std::string &body : bodies)
            QCOMPARE(run({"compose", queue, body, "--id", "id-" + body}).status, 0);
    }
    Texts bodiesIn(const std::string &queue) const { return bodiesOf(peekAll(*bus, queue)); }
};

} // namespace

class HousekeepingTest : public QObject
{
    Q_OBJECT

private slots:
    void aMoveKeepsIdsAndCostsTheOthersNoDelivery()
    {
        const Housekeeper keeper("[queues.a]\n[queues.b]");
        keeper.fill("a", {"one", "two", "three"});
        QCOMPARE(keeper.run({"move", "a", "a", "--yes"}).status, 1);
        QCOMPARE(keeper.run({"move", "a", "b", "--contains", "two", "--yes"}).status, 0);
        QCOMPARE(idOf(peekAll(*keeper.bus, "b").at(0)), "id-two");
        QCOMPARE(keeper.bodiesIn("a"), Texts({"one", "three"}));
        for (const Message &left : peekAll(*keeper.bus, "a"))
            QCOMPARE(left.header(Message::HeaderField::DeliveryCount).asInteger().value_or(0), 0);
    }

    void aFailedTrialSaysHowToGoOnWithoutOne()
    {
        const Housekeeper keeper("[queues.a]\n[queues.b]");
        keeper.fill("a", {"one", "two", "three"});
        WEIR_CONTAINS(
            keeper.run({"move", "a", "b", "--yes", "--trial", "1", "--trial-wait", "0"}).err,
            "weirctl dlq resume 1 --trial 0");
        QCOMPARE(keeper.run({"dlq", "resume", "1", "--trial", "0"}).status, 0);
        QCOMPARE(keeper.bodiesIn("b"), Texts({"one", "two", "three"}));
    }

    void aPurgeLeavesScheduledMessagesAndIsRestored()
    {
        const Housekeeper keeper("[queues.a]");
        keeper.fill("a", {"one", "two"});
        keeper.run({"compose", "a", "later", "--delay", "3600"});
        QCOMPARE(keeper.run({"purge", "a"}).status, 2);
        QCOMPARE(at(keeper.run({"purge", "a", "--yes", "--json"}).json(), "action"), "purge");
        QCOMPARE(keeper.bodiesIn("a"), Texts({"later"}));
        QCOMPARE(keeper.run({"dlq", "restore", "1", "--yes"}).status, 0);
        QCOMPARE(keeper.bodiesIn("a"), Texts({"later", "one", "two"}));
    }

    void whatCouldHarmOtherMessagesIsRefused()
    {
        const Housekeeper keeper("[queues.a]\nmax_deliveries = 1\n[queues.s]\nsessions = true");
        keeper.fill("a", {"one", "two"});
        WEIR_CONTAINS(keeper.run({"purge", "a", "--contains", "two", "--yes"}).err,
                      "one delivery left");
        WEIR_CONTAINS(keeper.run({"purge", "s", "--yes"}).err, "has sessions");
        QCOMPARE(keeper.bodiesIn("a"), Texts({"one", "two"}));
    }

    void forwardingThatWouldLoseMessagesIsRefused()
    {
        const Housekeeper keeper("[queues.a]\n[queues.back]\nforward_to = "
                                 "'a'\n[queues.brief]\ntime_to_live_seconds = 90");
        keeper.run({"entity", "create", "empty", "--topic"});
        for (const auto &[target, why] :
             {std::pair("a", "circle"), std::pair("back", "circle"),
              std::pair("empty", "no subscription"), std::pair("nope", "has no nope")})
            WEIR_CONTAINS(
                keeper.run({"entity", "set", "a", std::string("forward_to=") + target, "--yes"})
                    .err,
                why);
        keeper.fill("a", {"one"});
        const Program::Ending circle = keeper.run({"move", "a", "back", "--dry-run"});
        WEIR_CONTAINS(circle.out + circle.err, "would come back to a");
        const Program::Ending brief = keeper.run({"move", "a", "brief", "--dry-run"});
        WEIR_CONTAINS(brief.out + brief.err, "waited for 90 seconds");
    }

    void severalRulesAreExportedAsOneFilter()
    {
        const Housekeeper keeper("[topics.t.subscriptions.s]\nfilter = \"r = 'EU'\"");
        keeper.run({"rule", "add", "t/Subscriptions/s", "two", "q = 1 OR q = 2"});
        const std::string file = keeper.desk.folder.path("bus.toml");
        QCOMPARE(keeper.run({"topology", "export", file}).status, 0);
        QCOMPARE(must(project::Project::load(file)).entity("t/Subscriptions/s")->filter,
                 "r = 'EU' OR q = 1 OR q = 2");
    }

    void settingsAreWordsForPeopleAndKeysForScripts()
    {
        const Housekeeper keeper("[queues.a]\nlock_seconds = 120");
        const std::string shown = keeper.run({"entity", "show", "a"}).out;
        WEIR_CONTAINS(shown, "never");
        WEIR_CONTAINS(shown, "2 minutes");
        QCOMPARE(at(keeper.run({"entity", "show", "a", "--json"}).json(),
                    "settings/time_to_live_seconds"),
                 "0");
    }

    void anExportedTopologyMatchesItsBus()
    {
        const Housekeeper keeper(
            "[queues.'a.b']\nforward_to = 't'\n[queues.c]\nlock_seconds = 90\n"
            "[topics.t.subscriptions.all]\n[topics.t.subscriptions.eu]\nfilter = \"r = 'EU'\"\n"
            "[topics.t.subscriptions.plain]\nreplay_rule = false");
        const std::string file = keeper.desk.folder.path("bus.toml");
        QCOMPARE(keeper.run({"topology", "apply", "--team-only"}).status, 0);
        QCOMPARE(keeper.run({"topology", "export", file}).status, 0);
        QCOMPARE(
            json::compact(keeper.run({"topology", "apply", "--config", file, "--json"}).json()),
            "{\"created\":[],\"missing\":[],\"differences\":[],\"matching\":6,"
            "\"team_created\":[],\"team_missing\":[]}");
        QCOMPARE(keeper.run({"topology", "export", file}).status, 2);
        QCOMPARE(keeper.run({"topology", "export", file, "--force"}).status, 0);
    }

    void theHistoryHasChangesAndFindsACorrelationId()
    {
        const Housekeeper keeper("[queues.other]");
        keeper.run({"entity", "create", "a"});
        keeper.run({"compose", "a", "x", "--set", "sys.CorrelationId=Trace-9"});
        keeper.run({"purge", "a", "--yes"});
        QCOMPARE(at(keeper.run({"dlq", "history", "1", "--json"}).json(), "change"), "Create a");
        const std::string found = keeper.run({"dlq", "history", "--find", "trace-9"}).out;
        WEIR_CONTAINS(found, "Purge from a");
        QVERIFY(found.find("Create a") == std::string::npos);
    }

    void onlyTheNamedSettingsChange()
    {
        const Housekeeper keeper(
            "[queues.a]\nlock_seconds = 90\ntime_to_live_seconds = 600\n[queues.b]");
        for (const char *bad : {"lock_seconds=0", "colour=red", "sessions=true", "max_deliveries"})
            QCOMPARE(keeper.run({"entity", "set", "a", bad, "--yes"}).status, 2);
        QCOMPARE(keeper
                     .run({"entity", "set", "a", "max_deliveries=3", "time_to_live_seconds=never",
                           "forward_dead_letters_to=b", "--yes"})
                     .status,
                 0);
        const dialect::EntitySettings after =
            workspace::describe(*keeper.bus, "a", {}).value().status.settings;
        QCOMPARE(after.maxDeliveries, 3);
        QCOMPARE(after.timeToLive.count(), 0);
        QCOMPARE(after.forwardDeadLettersTo, "b");
        QCOMPARE(after.lockDuration.count(), 90);
        WEIR_CONTAINS(keeper.run({"entity", "delete", "b", "--confirm", "b"}).err,
                      "forwards to it");
    }

    void aDeletedQueueComesBackWithItsMessages()
    {
        const Housekeeper keeper("[queues.a]\nmax_deliveries = 4");
        keeper.fill("a", {"one", "two"});
        QCOMPARE(keeper.run({"entity", "delete", "a", "--yes"}).status, 2);
        const json::Node deleted =
            keeper.run({"entity", "delete", "a", "--confirm", "a", "--json"}).json();
        QCOMPARE(keeper.run({"entity", "show", "a"}).status, 1);
        QCOMPARE(keeper.run({"topology", "apply", "--config", at(deleted, "definition")}).status,
                 0);
        QCOMPARE(keeper.run({"dlq", "restore", "1", "--yes"}).status, 0);
        QCOMPARE(keeper.bodiesIn("a"), Texts({"one", "two"}));
        QCOMPARE(
            at(keeper.run({"entity", "show", "a", "--json"}).json(), "settings/max_deliveries"),
            "4");
    }
};

WEIR_REGISTER_TEST(HousekeepingTest)

} // namespace weir::testing

#include "housekeeping_test.moc"
