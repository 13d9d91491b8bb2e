#include "core/bus/connection.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/engine/engine.h"
#include "tests/support/desk.h"
#include "tests/support/rabbit.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {

class RabbitTest : public QObject
{
    Q_OBJECT

    std::optional<Rabbit> m_rabbit;

    static Program::Ending ctl(const RabbitBus &bus, const Texts &arguments)
    {
        return Program(bus.with(arguments)).finish();
    }

    Program::Ending apply(const std::string &project) const
    {
        const Desk desk;
        return desk.ctl({"topology", "apply", "--json", "--bus", m_rabbit->url(), "--config",
                         desk.folder.write("p.toml", project)});
    }

private slots:
    void initTestCase()
    {
        WEIR_NEEDS_RABBIT();
        m_rabbit.emplace();
    }

    void cleanupTestCase() { m_rabbit.reset(); }

    void theBuiltInProjectWorks()
    {
        const RabbitBus bus(*m_rabbit, {});
        QCOMPARE(json::compact(ctl(bus, {"topology", "apply", "--without-team", "--json"}).json()),
                 "{\"created\":[],\"missing\":[],\"differences\":[],\"matching\":9,"
                 "\"team_created\":[],\"team_missing\":[]}");
        for (const char *day : {"id,v\n1,a\n2,b\n", "id,v\n1,a\n2,c\n"})
            ctl(bus, {"send", "dedupe-queue", bus.folder().write("feed.csv", day), "--process", "P",
                      "--key", "id"});
        QCOMPARE(ctl(bus, {"send", "documents", demoDocuments()}).status, 0);
        const json::Node run = ctl(bus, {"run", "--until-idle", "--json"}).json();
        QCOMPARE(at(run, "dedupe/duplicate") + at(run, "consumers/backend/completed")
                     + at(run, "stages/dedupe/transactions"),
                 "13false");
        QCOMPARE(at(run, "consumers/notification/completed"),
                 std::to_string(countsOf(*bus, "notifications").active));

        const std::string validation = "documents/Subscriptions/validation";
        const std::int64_t invalid = std::stoi(at(run, "consumers/validation/dead_lettered"));
        waitUntil([&] { return countsOf(*bus, validation).deadLetters == invalid; });
        const json::Node letter = ctl(bus, {"dlq", "list", validation, "--json"}).json();
        QCOMPARE(at(letter, "sequence") + at(letter, "reason"), "nullValidationFailed");
        QCOMPARE(ctl(bus, {"dlq", "replay", validation, "--sequence", "1", "--yes"}).status, 2);
        QCOMPARE(at(ctl(bus, {"dlq", "replay", validation, "--yes", "--json"}).json(), "done"),
                 std::to_string(invalid));
        QCOMPARE(countsOf(*bus, validation).active, invalid);
        QCOMPARE(countsOf(*bus, "documents/Subscriptions/indexing").active, 0);
    }

    void aSearchLeavesLiveQueuesAlone()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]");
        bury(*bus, "q", identified({"dead needle"}));
        send(*bus, "q", identified({"live needle"}));
        waitUntil([&] { return countsOf(*bus, "q").active == 1; });
        const Program::Ending found = ctl(bus, {"search", "needle", "--json"});
        QCOMPARE(found.status, 0);
        QCOMPARE(found.jsonLines().size(), 1U);
        QCOMPARE(at(found.json(), "body"), "dead needle");
        WEIR_CONTAINS(found.err, "Not searched: the messages in q.");
        waitUntil([&] { return countsOf(*bus, "q").deadLetters == 1; });
    }

    void queuesAreDeclaredSoThatNothingIsLost()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]\nmax_deliveries = 4");
        const auto connection = must((*bus).connect({}));
        const rabbitmq::RabbitQueue work =
            must(must(rabbitmq::RabbitNode::of(*connection))->queue("/queues/q"));
        QCOMPARE(work.type + valueIn(work.arguments, "x-delivery-limit").toText()
                     + valueIn(work.arguments, "x-dead-letter-strategy").toText(),
                 "quorum3at-least-once");
        QCOMPARE(must(must(rabbitmq::RabbitNode::of(*connection))->queue("/queues/q.dlq")).type,
                 "classic");
        const json::Node difference = apply("[queues.q]").json()["differences"].children.at(0);
        QCOMPARE(at(difference, "key") + at(difference, "bus") + at(difference, "project"),
                 "x-delivery-limit39");
    }

    void bindingsSelectAsTheFilterDoes()
    {
        const RabbitBus bus(*m_rabbit, "[topics.t.subscriptions.s]\nfilter = \"region IN ('EU', "
                                       "'CH') AND (n = 1 OR ok = true)\"");
        const std::vector<Properties> cases{
            {{"region", Value::text("EU")}, {"n", Value::int32(1)}, {"ok", Value::boolean(true)}},
            {{"region", Value::text("US")}, {"n", Value::int32(1)}},
            {{"region", Value::text("CH")}, {"ok", Value::boolean(true)}},
            {{"region", Value::text("CH")}, {"n", Value::text("1")}}};
        std::vector<Message> messages = withBodies(numbers(4));
        for (std::size_t i = 0; i < cases.size(); ++i) {
            for (const auto &[name, value] : cases[i])
                messages[i].setProperty(name, value);
        }
        send(*bus, "t", messages);
        QCOMPARE(bodiesOf(takeAll(*bus, "t/Subscriptions/s")), (Texts{"0", "2"}));
    }

    void whatCannotBeExpressedIsRefusedByName()
    {
        for (const auto &[project, word] :
             {std::pair("[topics.no.subscriptions.s]\nfilter = \"a LIKE 'x%'\"",
                        "no/Subscriptions/s has LIKE"),
              std::pair("[topics.no.subscriptions.s]\nfilter = 'a > 1'", "< or >"),
              std::pair("[queues.no]\nsessions = true", "'sessions'")}) {
            const Program::Ending ending = apply(project);
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, word);
        }
    }

    void lookingHarmsNothing()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]\nmax_deliveries = 1");
        bury(*bus, "q", identified(numbers(50)));
        send(*bus, "q", withBodies({"live"}));
        WEIR_CONTAINS(ctl(bus, {"peek", "q"}).err, "could delete its messages");
        QCOMPARE(ctl(bus, {"dlq", "discard", "q", "--collected", "--yes"}).status, 1);
        for (int look = 0; look < 25; ++look)
            QCOMPARE(bodiesOf(peekAll(*bus, "q/$DeadLetterQueue")), numbers(50));
        QCOMPARE(bodiesOf(takeAll(*bus, "q")), Texts{"live"});
    }

    void identicalDeadLettersAreToldApartByOccurrence()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]");
        bury(*bus, "q", withBodies({"twin", "twin", "twin"}));
        Workbench bench(*bus, "q");
        const deadletters::Listing listing = bench.scan();
        QCOMPARE(bench.run({}, {.sequences = {listing.sequences.at(1)}}).summary(), "1 done");
        QCOMPARE(bench.letters().size(), 2U);
        QCOMPARE(bench.run().summary(), "2 done");
        QCOMPARE(takeAll(*bus, "q").size(), 3U);
    }

    void aTrialStopsAJobWhoseConsumerIsStillBroken()
    {
        const Script script(
            [](const Message &, auto &) { return handlers::permanentFailure("Broken", "Still."); });
        const RabbitBus bus(*m_rabbit, consumerProject());
        bury(*bus, "in", identified(numbers(40)));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        const auto outcome = Workbench(*bus, "in").run({.pace = {.trial = 3}});
        QCOMPARE(outcome.summary(), "3 done, 37 left");
        WEIR_CONTAINS(outcome.problem, "came back as dead letters");
    }

    void aFilterTakesAWholeNumberOfEitherType()
    {
        const RabbitBus bus(*m_rabbit,
                            "[topics.numbers.subscriptions.one]\nfilter = 'm = 1 AND n = 1'");
        for (const char *first : {"m:int=1", "m:double=1", "m:double=1.5"}) {
            for (const char *second : {"n:long=1", "n:double=1"})
                QCOMPARE(
                    ctl(bus, {"compose", "numbers", "x", "--set", first, "--set", second}).status,
                    0);
        }
        waitUntil([&] { return countsOf(*bus, "numbers/Subscriptions/one").active == 4; });
    }

    void aStageRefusesAQueueThatWouldDeleteItsRejections()
    {
        const RabbitBus bus(*m_rabbit, stageProject());
        const auto connection = must((*bus).connect({}));
        rabbitmq::RabbitNode &node = *must(rabbitmq::RabbitNode::of(*connection));
        must(node.remove("/queues/in"));
        must(node.remove("/queues/in.dlq"));
        must(node.putQueue("/queues/in", {}));
        WEIR_CONTAINS(ctl(bus, {"run", "--until-idle"}).err, "has no dead-letter queue");
    }

    void aDescribedPropertyIsRefusedAlone()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]");
        const std::string file = bus.folder().write(
            "m.json", "[{\"body\":\"a\",\"properties\":[{\"key\":\"t\",\"type\":\"TimeSpan\","
                      "\"value\":\"00:00:05\"}]},{\"body\":\"b\"}]");
        const Program::Ending ending = ctl(bus, {"dlq", "import", "q", file, "--json"});
        QCOMPARE(at(ending.json(), "done") + at(ending.json(), "failed"), "11");
        WEIR_CONTAINS(ending.err, "cannot take the property 't'");
    }

    void theDoctorNamesItsLimitsAndAWrongPassword()
    {
        const RabbitBus bus(*m_rabbit, "[queues.q]");
        const Program::Ending well = ctl(bus, {"doctor"});
        QCOMPARE(well.status, 0);
        WEIR_CONTAINS(well.out, "Signed in to RabbitMQ 4");
        WEIR_CONTAINS(well.out, "No safe peek");
        const Program::Ending ill =
            Desk().ctl({"doctor", "--bus",
                        fmt::format("amqp://guest:hush-hush@127.0.0.1:{}", m_rabbit->port())});
        QCOMPARE(ill.status, 1);
        WEIR_CONTAINS(ill.out, "the password is wrong");
        QVERIFY((ill.out + ill.err).find("hush") == std::string::npos);
    }
};

WEIR_REGISTER_TEST(RabbitTest)

} // namespace weir::testing

#include "rabbit_test.moc"
