#include "core/bus/dialect/names.h"
#include "core/bus/receiver.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using State = metrics::StageStatus::State;

std::string verdictsAfter(const TestBus &bus, const std::vector<Message> &messages)
{
    send(*bus, "in", messages);
    return textOf(bus.runUntilIdle().total());
}

Message withKey(const Value &key)
{
    Message message = keyed("", "same");
    message.setProperty("PrimaryKey", key);
    return message;
}

} // namespace

class DedupeStageTest : public QObject
{
    Q_OBJECT

private slots:
    void bodiesAreCompared_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QStringList>("bodies");
        QTest::addColumn<QString>("marks");
        const auto add = [](const char *name, const QString &settings, const QStringList &bodies,
                            const char *marks) {
            QTest::newRow(name) << settings << bodies << marks;
        };
        const QString json = "compare = 'json'\n";
        const QStringList reordered = {R"({"a":1,"b":2})", R"({ "b":2, "a":1 })"};
        add("A, B, A", "", {"A", "B", "A"}, "FALSE FALSE FALSE");
        add("member order in bytes", "", reordered, "FALSE FALSE");
        add("member order in json", json, reordered, "FALSE TRUE");
        add("item order in bytes", "", {"[1,2]", "[2,1]"}, "FALSE FALSE");
        add("item order in json", json, {"[1,2]", "[2,1]"}, "FALSE FALSE");
        add("an ignored member", json + "ignore = ['/at']",
            {R"({"v":1,"at":1})", R"({"v":1,"at":2})", R"({"v":2,"at":3})"}, "FALSE TRUE FALSE");
        add("an ignored inner member", json + "ignore = ['/a~1b/0/at']",
            {R"({"a/b":[{"at":1}]})", R"({"a/b":[{}]})", R"({"a/b":[{}],"at":1})"},
            "FALSE TRUE FALSE");
        add("long numbers", json,
            {"[12345678901234567890123]", "[12345678901234567890124]", "[0.10000000000000000001]",
             "[0.1]", "[1e999]", "[2e999]"},
            "FALSE FALSE FALSE FALSE FALSE FALSE");
        add("kinds of value", json,
            {"1", R"("1")", "[1]", "[[1]]", "{}", "[]", "null", R"("null")"},
            "FALSE FALSE FALSE FALSE FALSE FALSE FALSE FALSE");
        add("escapes", json, {R"(["é"])", R"(["\u00e9"])", R"(["a\u0000b"])", R"(["a\u0000c"])"},
            "FALSE TRUE FALSE FALSE");
        add("a repeated member", json, {R"({"a":1,"a":2})", R"({"a":2,"a":1})"}, "FALSE FALSE");
        add("not JSON in json", json, {"{a", "{a", "{ a", "{} x", "{} y", "", ""},
            "FALSE TRUE FALSE FALSE FALSE FALSE TRUE");
    }

    void bodiesAreCompared()
    {
        QFETCH(QString, settings);
        QFETCH(QStringList, bodies);
        QFETCH(QString, marks);
        const TestBus bus(stageProject(settings.toStdString()));
        std::vector<Message> inputs;
        for (const QString &body : bodies)
            inputs.push_back(keyed("k", body.toStdString()));
        verdictsAfter(bus, inputs);

        const std::vector<Message> outputs = peekAll(*bus, "out");
        QStringList actual;
        for (const Message &output : outputs)
            actual << QString::fromStdString(propertyOf(output, "IsDuplicate"));
        QCOMPARE(actual.join(' '), marks);
        QCOMPARE(bodiesOf(outputs), bodiesOf(inputs));
    }

    void theKeyIsThePairOfProcessAndPrimaryKey()
    {
        const TestBus bus(stageProject());
        Message otherProcess = withKey(Value::text("2"));
        otherProcess.setProperty("ProcessName", Value::text("P4"));
        QCOMPARE(verdictsAfter(bus, {withKey(Value::text("42")), withKey(Value::int64(42)),
                                     withKey(Value::uint32(42)), withKey(Value::text("042")),
                                     otherProcess}),
                 "new 3, duplicate 2");
    }

    void messagesWithoutAKeyAreDeadLettered()
    {
        const TestBus bus(stageProject());
        Message noKey = Message::withBody("same");
        noKey.setProperty("ProcessName", Value::text("P"));
        Message noProcess = Message::withBody("same");
        noProcess.setProperty("PrimaryKey", Value::text("k"));
        QCOMPARE(verdictsAfter(bus, {withKey(Value()), withKey(Value::text("")), noKey,
                                     keyed("k", "same"), noProcess, withKey(Value::real(0.5))}),
                 "new 1, dead 5");
        const std::vector<Message> dead = peekAll(*bus, "in/$DeadLetterQueue");
        QCOMPARE(propertiesOf(dead, "DeadLetterReason"),
                 (Texts{"MissingPrimaryKey", "MissingPrimaryKey", "MissingPrimaryKey",
                        "MissingProcessName", "InvalidPrimaryKey"}));
        WEIR_CONTAINS(propertyOf(dead[1], "DeadLetterErrorDescription"), "'PrimaryKey' is empty");
    }

    void aMessageTooLargeToForwardHoldsNoOtherBack()
    {
        const TestBus bus(stageProject());
        const std::size_t envelope = keyed("big", std::string(1000, 'x')).size() - 1000;
        QCOMPARE(verdictsAfter(
                     bus, {keyed("big", std::string(dialect::limit::messageBytes - envelope, 'x')),
                           keyed("k", "A")}),
                 "new 1, dead 1");
        QCOMPARE(propertiesOf(peekAll(*bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"TooLargeToForward"});
    }

    void droppedDuplicatesAreCompletedUnsent()
    {
        const TestBus bus(stageProject("duplicates = 'drop'"));
        QCOMPARE(verdictsAfter(bus, {keyed("k", "A"), keyed("k", "A"), keyed("k", "B")}),
                 "new 1, changed 1, duplicate 1");
        QCOMPARE(verdictsAfter(bus, {keyed("k", "B")}), "duplicate 1");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"A", "B"}));
        QCOMPARE(countsOf(*bus, "in").active, 0);
    }

    void forwardingKeepsTheMessageExact()
    {
        const TestBus bus(stageProject());
        const std::string tail =
            QByteArray::fromHex("005375a00208ff 005375a00100 005378c10502a3016641").toStdString();
        Message input = must(Message::parse(tail));
        input.setField(Message::Field::MessageId, Value::int64(7));
        input.setField(Message::Field::CorrelationId, Value::text("c"));
        input.setAnnotation("x-opt-partition-key", Value::text("p"));
        input.setProperty("ProcessName", Value::text("P"));
        input.setProperty("PrimaryKey", Value::uint32(1));
        input.setProperty("span",
                          Value::fromEncoded(encoding::described(9, Value::int64(5).encoded())));
        verdictsAfter(bus, {input});

        const Message output = peekAll(*bus, "out").at(0);
        Properties expected = input.properties();
        expected.insert(expected.end(), {{"WeirChange", Value::text("new")},
                                         {"IsDuplicate", Value::text("FALSE")},
                                         {"WeirInputId", Value::int64(7)}});
        QVERIFY(output.properties() == expected);
        QVERIFY(output.encode().ends_with(tail));
        QCOMPARE(output.field(Message::Field::CorrelationId).toText(), "c");
        QCOMPARE(output.annotation("x-opt-partition-key")->toText(), "p");
        QVERIFY(idOf(output) != "7");
    }

    void aNewComparisonLetsEachKeyThroughOnce()
    {
        TestBus bus(stageProject("compare = 'json'"));
        verdictsAfter(bus, {keyed("k", "{}")});
        bus.restart(stageProject("compare = 'json'\nignore = ['/at']"));
        QCOMPARE(verdictsAfter(bus, {keyed("k", "{}"), keyed("k", "{}")}),
                 "changed 1, duplicate 1");
    }

    void stateBelongsToOneBus()
    {
        const TestBus trial(stageProject());
        const TestBus production(stageProject());
        const workspace::Workspace sameFolder((*trial).dataFolder(), (*trial).project(),
                                              production.endpoint());
        QVERIFY(must(sameFolder.statePath("stage")) != must((*trial).statePath("stage")));
    }

    void aLockedMessageIsNotIdleAndComesBackStale()
    {
        TestBus bus(stageProject());
        verdictsAfter(bus, {keyed("k", "A")});
        send(*bus, "in", {keyed("k", "B")});
        {
            const auto connection = bus.connect();
            const auto killed = must(bus::Receiver::open(*connection, "in"));
            killed->prefetch(1);
            must(connection->waitUntil([&] { return killed->available() == 1; }));
        }
        send(*bus, "in", {keyed("k", "A")});

        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        waitUntil([&] { return engine->snapshot().total().received() == 1; });
        waitUntil([&] { return engine->snapshot().stages[0].waitsForLocks; });
        QVERIFY(!engine->isIdle());
        bus.expireLocks();
        waitForIdle(*engine);
        QCOMPARE(textOf(engine->snapshot().total()), "duplicate 1, stale 1");
        QCOMPARE(propertiesOf(peekAll(*bus, "out"), "IsDuplicate"),
                 (Texts{"FALSE", "TRUE", "TRUE"}));
    }

    void pausingGivesBackEveryLock()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", std::vector(3000, keyed("k", "A")));
        std::atomic<engine::Engine *> running = nullptr;
        std::atomic<bool> hasPaused = false;
        const auto pauseOnce = [&](engine::Step step) {
            running.wait(nullptr);
            if (step == engine::Step::Sent && !hasPaused.exchange(true))
                running.load()->setPaused(true);
            return Result<>();
        };
        const auto engine = must(
            engine::Engine::start(bus.workspace(), {.detectsIdle = true, .observer = pauseOnce}));
        running = engine.get();
        running.notify_all();
        waitUntil([&] { return engine->snapshot().stages[0].state == State::Paused; });
        const std::vector<Message> left = peekAll(*bus, "in");
        QVERIFY(!left.empty());
        QCOMPARE(left.front().header(Message::HeaderField::DeliveryCount).toText(), "0");

        // A message that stayed locked would come back later, as stale.
        engine->setPaused(false);
        waitForIdle(*engine);
        QCOMPARE(textOf(engine->snapshot().total()), "new 1, duplicate 2999");
    }

    void theStageOutlivesItsBus()
    {
        TestBus bus(stageProject());
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] { return engine->snapshot().stages[0].state == State::Running; });
        bus.restart();
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] { return engine->snapshot().total().received() == 1; });
        QCOMPARE(engine->snapshot().stages[0].dedupe.recentChanges.at(0).key.id, "k");
    }
};

WEIR_REGISTER_TEST(DedupeStageTest)

} // namespace weir::testing

#include "dedupe_stage_test.moc"
