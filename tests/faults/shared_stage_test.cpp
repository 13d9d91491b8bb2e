#include "core/bus/dialect/partition.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "tests/support/azurite.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/promises.h"
#include "tests/support/rabbit.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/verdicts.h"

#include <QRandomGenerator>
#include <set>

namespace weir::testing {
namespace {

const std::string sharedStage = stageProject("store = 'azure-table'");
const std::string sharedStageWithSessions =
    QString::fromStdString(sharedStage)
        .replace("[queues.in]", "[queues.in]\nsessions = true\nlock_seconds = 3")
        .toStdString();

Message inSession(Message message, const std::string &session)
{
    message.setField(Message::Field::GroupId, Value::text(session));
    return message;
}

/// Most keys change back and forth.
Messages restlessFeed(QRandomGenerator &random, int count)
{
    Messages messages;
    for (int i = 0; i < count; ++i) {
        const Message message = keyed(std::to_string(random.bounded(400)),
                                      std::string(1, char('A' + random.bounded(2))));
        messages.push_back(inSession(message, dialect::bucketOf(message)));
    }
    return messages;
}

std::string problemOfRunning(const TestBus &bus)
{
    const auto engine = must(engine::Engine::start(bus.workspace(), {}));
    waitUntil([&] { return engine->finished(); });
    return engine->snapshot().stages[0].problem->message;
}

} // namespace

class SharedStageTest : public QObject
{
    Q_OBJECT

    std::optional<Azurite> m_azurite;

private slots:
    void init() { m_azurite.emplace(); }
    void cleanup() { m_azurite.reset(); }

    void threeEnginesAreKilledAtRandom()
    {
        const quint32 seed = qEnvironmentVariable("WEIR_SEED", "1").toUInt();
        qInfo("WEIR_SEED=%u", seed);
        QRandomGenerator random(seed);
        const TestBus bus(sharedStageWithSessions);
        const std::string config = bus.folder().write("weir.toml", sharedStageWithSessions);
        std::array<std::optional<Program>, 3> engines;
        const auto start = [&](std::size_t number) { // It kills the one before.
            engines.at(number).emplace(Texts{"run", "--json", "--config", config, "--bus",
                                             bus.endpoint().connectionString(), "--data",
                                             bus.folder().path(std::to_string(number))});
        };
        Messages sent;
        const auto feed = [&](int count) {
            const Messages messages = restlessFeed(random, count);
            send(*bus, "in", messages);
            sent.insert(sent.end(), messages.begin(), messages.end());
        };

        for (std::size_t number = 0; number < engines.size(); ++number)
            start(number);
        int midFeed = 0;
        for (int kill = 0; kill < 9; ++kill) {
            const std::int64_t before = countsOf(*bus, "out").active;
            feed(500);
            waitUntil([&, more = random.bounded(200)] {
                return countsOf(*bus, "out").active > before + more;
            });
            start(random.bounded(3));
            midFeed += countsOf(*bus, "in").active > 0 ? 1 : 0;
        }
        QVERIFY(midFeed > 0);
        feed(1500);
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });

        int atWork = 0;
        for (std::optional<Program> &engine : engines)
            atWork += at(engine->terminate().json(), "dedupe/received") != "0" ? 1 : 0;
        QVERIFY(atWork > 1);
        const Messages outputs = peekAll(*bus, "out");
        QCOMPARE(findLostChange(sent, outputs), "");
        QCOMPARE(findWrongOutputs(sent, outputs, {1, 1}), "");
        QVERIFY(std::ranges::count(propertiesOf(outputs, "IsDuplicate"), "TRUE") > 2000);
    }

    void threeEnginesDeleteOnlyWhatAWholeSnapshotLacks()
    {
        QRandomGenerator random(qEnvironmentVariable("WEIR_SEED", "1").toUInt());
        const std::string project =
            sharedStageWithSessions + "\ndeletions = true\ndeletion_limit = 50";
        const TestBus bus(project);
        const std::string config = bus.folder().write("weir.toml", project);
        std::array<std::optional<Program>, 3> engines;
        const auto start = [&](std::size_t number) {
            engines.at(number).emplace(Texts{"run", "--config", config, "--bus",
                                             bus.endpoint().connectionString(), "--data",
                                             bus.folder().path(std::to_string(number))});
        };
        for (std::size_t number = 0; number < engines.size(); ++number)
            start(number);

        std::map<std::string, std::set<std::string>> keysOf;
        for (const std::string day : {"1", "2", "cut", "4"}) {
            Texts rows;
            for (int key = 100; key < 400; ++key) {
                if (random.bounded(10) == 0)
                    continue;
                rows.push_back(fmt::format("{}={}", key, random.bounded(2)));
                keysOf[day].insert(std::to_string(key));
            }
            Messages messages = snapshotOf(day, rows);
            for (Message &message : messages)
                message = inSession(message, dialect::bucketOf(message));
            if (day == "cut")
                messages.erase(messages.begin() + 50);
            const std::int64_t before = countsOf(*bus, "out").active;
            send(*bus, "in", messages);
            waitUntil([&] { return countsOf(*bus, "out").active > before + 50; });
            start(random.bounded(3));
            waitUntil([&] { return countsOf(*bus, "in").active == 0; });
            if (day != "cut")
                waitUntil([&] { return backendAfter(peekAll(*bus, "out")) == rows; });
        }
        for (const Message &output : peekAll(*bus, "out")) {
            if (output.propertyText("WeirChange") != "deleted")
                continue;
            const std::string day = output.propertyText("WeirSnapshot");
            QVERIFY(day != "cut" && !keysOf.at(day).contains(output.propertyText("PrimaryKey")));
            QCOMPARE(output.body().bytes.size(), 1U);
        }
    }

    void aStageThatOthersCouldJoinUnsafelyIsRefused()
    {
        const TestBus withoutSessions(sharedStage);
        send(*withoutSessions, "in", {keyed("k", "A")});
        WEIR_CONTAINS(problemOfRunning(withoutSessions), "in has no message sessions");
        QCOMPARE(countsOf(*withoutSessions, "in").active, 1);
        WEIR_CONTAINS(
            problemOfRunning(TestBus(sharedStageWithSessions, TestBus::Transactions::Refused)),
            "without transactions");
    }

    void aKeyWithAChangeUnderWayInAnotherSessionIsSetAside()
    {
        const TestBus bus(sharedStageWithSessions);
        const keys::StageState state{*bus, (*bus).project().dedupeStages[0]};
        judge(*must(state.openStore()), "A1@one", Commit::Fails); // Another engine is in mid-batch.
        send(*bus, "in", {inSession(keyed("k", "B"), "two"), inSession(keyed("x", "C"), "two")});
        QCOMPARE(textOf(bus.runUntilIdle().total()), "new 1, dead 1");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"C"});
        QCOMPARE(propertiesOf(peekAll(*bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"KeyInTwoSessions"});
    }

    void aCutLineToTheTableLosesNothing()
    {
        FaultProxy proxy(m_azurite->port());
        qputenv("WEIR_TABLE_CONNECTION", m_azurite->connectionString(proxy.port()).c_str());
        const TestBus bus(sharedStageWithSessions);
        QRandomGenerator random(2);
        const Messages sent = restlessFeed(random, 1500);
        send(*bus, "in", sent);
        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        for (const int progress : {1, 300, 600}) {
            waitUntil([&] { return engine->snapshot().total().received() >= progress; });
            proxy.cut();
        }
        waitForIdle(*engine);
        const Messages outputs = peekAll(*bus, "out");
        QCOMPARE(findLostChange(sent, outputs) + findWrongOutputs(sent, outputs, {1, 1}), "");
    }

    void onRabbitTheOnlyConsumerMayUseATable()
    {
        WEIR_NEEDS_RABBIT();
        const Rabbit rabbit;
        const RabbitBus bus(rabbit, sharedStage);
        send(*bus, "in", {keyed("k", "A"), keyed("k", "A"), keyed("k", "B")});
        QCOMPARE(textOf(runUntilIdle(bus.workspace()).total()), "new 1, changed 1, duplicate 1");
    }
};

WEIR_REGISTER_TEST(SharedStageTest)

} // namespace weir::testing

#include "shared_stage_test.moc"
