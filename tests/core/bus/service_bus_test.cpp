#include "core/bus/dialect/partition.h"
#include "core/bus/route.h"
#include "core/operations/doctor/doctor.h"
#include "core/project/workspace/editing.h"
#include "core/project/workspace/looking.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using deadletters::Action;

Message inSession(const std::string &session, Message message)
{
    message.setField(Message::Field::GroupId, Value::text(session));
    return message;
}

Message annotated(Message message, const char *name, const Value &value)
{
    message.setAnnotation(name, value);
    return message;
}

Workbench::Outcome moveSetAside(const TestBus &bus, Action action, std::int64_t sequence)
{
    const deadletters::Request request{.action = action, .source = {"q"}, .areSetAside = true};
    return Workbench(*bus, "q").carryOut(
        must(deadletters::preview(*bus, request, {sequence}, [](std::int64_t) {}, {})));
}

} // namespace

class ServiceBusTest : public QObject
{
    Q_OBJECT

private slots:
    void sessionsAreConsumedInOrderAndSideBySide()
    {
        std::atomic<int> busy = 0;
        std::atomic<bool> overlapped = false;
        const Script script(
            [&](const Message &message, handlers::HandlerContext &context) -> handlers::Handled {
                overlapped = ++busy > 1 || overlapped;
                sleepFor(2ms, context.stop());
                --busy;
                if (message.body().bytes.ends_with('3') && context.attempt() == 1)
                    return handlers::transientFailure("Once", "");
                return echo(message, context);
            });
        const TestBus bus(consumerProject("concurrency = 4\npause_after = 0", "sessions = true"));
        Messages sent;
        for (int i = 0; i < 280; ++i)
            sent.push_back(inSession(std::to_string(i % 7), Message::withBody(std::to_string(i))));
        send(*bus, "in", sent);
        QCOMPARE(dialect::sessionOf(peekAll(*bus, "in").at(8)), "1");
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 280, retried 28");
        std::map<std::string, int> last;
        for (const Message &output : peekAll(*bus, "out")) {
            const int number = std::stoi(output.body().bytes) + 1;
            QVERIFY(std::exchange(last[dialect::sessionOf(output)], number) < number);
        }
        QVERIFY(overlapped);
    }

    void aSessionLockIsRenewedAndALostOneAcceptedAgain()
    {
        Gate gate;
        const Script &script = gate.script;
        TestBus bus(consumerProject({}, "sessions = true"));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        send(*bus, "in", {inSession("s", Message::withBody("kept"))});
        waitUntil([&] { return script.calls().size() == 1; });
        passTime(80s, 10s);
        gate.isOpen = true;
        waitUntil([&] { return countsOf(*bus, "out").active == 1; });
        gate.isOpen = false;
        send(*bus, "in", {inSession("s", Message::withBody("lost"))});
        waitUntil([&] { return script.calls().size() == 2; });
        bus.expireLocks();
        passTime(10s, 10s);
        gate.isOpen = true;
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        QCOMPARE(script.calls(), (Texts{"kept", "lost", "lost"}));
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"kept", "lost"}));
    }

    void moreSessionsThanAnAmqpSessionHasLinks_data()
    {
        QTest::addColumn<bool>("wantsTransactions");
        QTest::newRow("with transactions") << true;
        QTest::newRow("without") << false;
    }

    void moreSessionsThanAnAmqpSessionHasLinks()
    {
        QFETCH(bool, wantsTransactions);
        const TestBus bus("[queues.in]\nsessions = true\n[queues.out]");
        Messages sent;
        for (const std::string &number : numbers(300))
            sent.push_back(inSession(number, Message::withBody(number)));
        send(*bus, "in", sent);
        const auto route = must(bus::Route::open(
            bus.connect(),
            {.from = "in", .wantsTransactions = wantsTransactions, .usesSessions = true}));
        bus::Receiver &receiver = route->receiver();
        receiver.fetchSessions(256, 2);
        must(route->connection().waitUntil(
            [&] { return receiver.available() >= (wantsTransactions ? 230U : 256U); }));
        must(route->senderTo("out"));
        for (std::size_t done = 0; done < sent.size();) {
            must(route->connection().waitUntil([&] { return receiver.available() > 0; }));
            for (const bus::Received &received : receiver.take(SIZE_MAX)) {
                receiver.settle(received.lock, bus::settlement::complete());
                ++done;
            }
        }
        route->close();
        QCOMPARE(countsOf(*bus, "in").active, 0);
    }

    void aTransactionReachesMoreEntitiesThanAnAmqpSessionHasLinks()
    {
        std::string project = "[queues.in]\n";
        for (const std::string &number : numbers(260))
            project += fmt::format("[queues.q{}]\n", number);
        const TestBus bus(project);
        const auto route = must(bus::Route::open(bus.connect(), {"in"}));
        for (const std::string &number : numbers(260))
            must(route->senderTo('q' + number));
        const std::string id = must(route->connection().await(route->declare()));
        for (const char *queue : {"q0", "q259"})
            must(route->connection().await(
                must(route->senderTo(queue))->send(Message::withBody(queue), id)));
        QVERIFY(peekAll(*bus, "q259").empty());
        must(route->connection().await(route->commit(id)));
        QCOMPARE(bodiesOf(peekAll(*bus, "q259")), Texts{"q259"});
    }

    void theProbeTriesSessions()
    {
        const TestBus bus("[queues.q]");
        std::map<std::string, std::string> answers;
        must(doctor::probe(
            *bus, [&](const doctor::Finding &finding) { answers[finding.subject] = finding.text; },
            {}));
        WEIR_CONTAINS(answers["A session"], "It is granted");
        QCOMPARE(answers["A session in a transaction"], "It commits.");
    }

    void oneMessageWithoutAPartitionKeyLeavesTransactionsOn()
    {
        const Script script(echo);
        const TestBus bus(consumerProject({}, "partitioned = true"));
        const auto connection = bus.connect();
        const auto sender = must(bus::Sender::open(*connection, "in"));
        must(connection->await(sender->send(Message::withBody("keyless"))));
        send(*bus, "in", {keyed("1", "keyed")});
        QCOMPARE(bus.runUntilIdle().stages[0].usesTransactions, true);
        QCOMPARE(sorted(bodiesOf(peekAll(*bus, "out"))), (Texts{"keyed", "keyless"}));
    }

    void aWrongPartitionKeyIsItsMessagesOwnFault()
    {
        const TestBus bus("[queues.in]\n[queues.out]\npartitioned = true");
        const auto route = must(bus::Route::open(bus.connect(), {"in", "out"}));
        const std::string id = must(route->connection().await(route->declare()));
        const Message wrong = annotated(inSession("s", Message::withBody("m")),
                                        dialect::annotation::partitionKey, Value::text("other"));
        QVERIFY(failsWith(route->connection().await(route->sender().send(wrong, id)),
                          ErrorKind::Refused));
        QCOMPARE(problemOf(route->health()), "(no error)");
    }

    void dedupeWorksOnSessionsAndOnPartitions_data()
    {
        QTest::addColumn<QString>("setting");
        QTest::newRow("sessions") << "sessions";
        QTest::newRow("partitions") << "partitioned";
    }

    void dedupeWorksOnSessionsAndOnPartitions()
    {
        QFETCH(QString, setting);
        const TestBus bus(QString::fromStdString(stageProject())
                              .replace("[queues.in]", "[queues.in]\n" + setting + " = true")
                              .toStdString());
        QRandomGenerator random(5);
        Messages sent;
        for (int i = 0; i < 2000; ++i) {
            const Message message =
                keyed(std::to_string(random.bounded(500)), std::to_string(random.bounded(2)));
            sent.push_back(setting == "sessions" ? inSession(dialect::bucketOf(message), message)
                                                 : message);
        }
        send(*bus, "in", sent);
        QCOMPARE(bus.runUntilIdle().stages[0].usesTransactions, true);
        const Messages outputs = peekAll(*bus, "out");
        QCOMPARE(findLostChange(sent, outputs) + findWrongOutputs(sent, outputs, {1, 1}), "");
    }

    void aFetchWaitsForTheEndOfALargeMessage_data()
    {
        QTest::addColumn<bool>("hasSessions");
        QTest::newRow("plain") << false;
        QTest::newRow("in a session") << true;
    }

    void aFetchWaitsForTheEndOfALargeMessage()
    {
        QFETCH(bool, hasSessions);
        const TestBus bus(
            fmt::format("[queues.q]\nmax_message_kilobytes = 32768\nsessions = {}", hasSessions));
        send(*bus, "q", {inSession("s", Message::withBody(std::string(30 << 20, 'x')))});
        const auto route =
            must(bus::Route::open(bus.connect(), {.from = "q", .usesSessions = hasSessions}));
        bus::Receiver &receiver = route->receiver();
        if (hasSessions) {
            receiver.fetchSessions(1, 1);
            must(route->connection().waitUntil([&] { return receiver.available() > 0; }));
        } else {
            QVERIFY(must(receiver.fetchAtHand(1)));
        }
        QCOMPARE(receiver.take(1).at(0).attempt(), 1);
    }

    void aPartitionedReplayHasOneKeyInEachTransaction()
    {
        const TestBus bus("[queues.q]\npartitioned = true");
        Messages letters;
        for (const char *key : {"a", "b", "a"})
            letters.push_back(annotated(Message::withBody(key), dialect::annotation::partitionKey,
                                        Value::text(key)));
        bury(*bus, "q", letters);
        const auto outcome = Workbench(*bus, "q").run();
        QCOMPARE(outcome.summary() + outcome.job.note, "3 done");
        QVERIFY(outcome.job.usedTransactions);
        QCOMPARE(sorted(bodiesOf(peekAll(*bus, "q"))), (Texts{"a", "a", "b"}));

        const auto route = must(bus::Route::open(bus.connect(), {"q", "q"}));
        const std::string id = must(route->connection().await(route->declare()));
        must(route->connection().await(route->sender().send(letters[0], id)));
        WEIR_CONTAINS(problemOf(route->connection().await(route->sender().send(letters[1], id))),
                      "several partitions");
    }

    void onlySendViaSpansEntitiesWithoutTheCrossEntityLayout()
    {
        const TestBus bus("[queues.a]\n[queues.b]");
        send(*bus, "a", withBodies({"input"}));
        const auto route = must(bus::Route::open(bus.connect(), {"a", "b", false}));
        bus::Connection &connection = route->connection();
        must(route->openCoordinator());
        must(route->receiver().fetchAtHand(1));
        const std::string id = must(connection.await(route->declare()));
        must(connection.await(route->receiver().settle(route->receiver().take(1).at(0).lock,
                                                       bus::settlement::complete(), id)));
        WEIR_CONTAINS(
            problemOf(connection.await(route->sender().send(Message::withBody("direct"), id))),
            "cannot span");
        must(connection.await(must(bus::SendingLink::openVia(connection, "a", "b"))
                                  ->send(Message::withBody("via"), id)));
        must(connection.await(route->commit(id)));
        QCOMPARE(bodiesOf(peekAll(*bus, "b")), Texts{"via"});
        QCOMPARE(countsOf(*bus, "a").active, 0);
    }

    void scheduledMessagesWaitAndCanBeCancelledAndRestored()
    {
        TestBus bus("[queues.q]");
        const auto later = [](const char *body) {
            return annotated(Message::withBody(body), dialect::annotation::scheduledTime,
                             Value::time(now() + 1h));
        };
        send(*bus, "q", {later("first"), Message::withBody("now"), later("second")});
        Texts states;
        for (const Message &message : peekAll(*bus, "q"))
            states.push_back(nameOf(dialect::stateOf(message)));
        QCOMPARE(states, (Texts{"scheduled", "active", "scheduled"}));
        WEIR_CONTAINS(moveSetAside(bus, Action::Discard, 2).problem, "It is active, not scheduled");
        const auto cancelled = moveSetAside(bus, Action::Discard, 1);
        QCOMPARE(cancelled.summary(), "1 done");
        QCOMPARE(countsOf(*bus, "q").scheduled, 1);
        QCOMPARE(Workbench(*bus, "q")
                     .run({.action = Action::Restore, .restoredJob = cancelled.job.id})
                     .summary(),
                 "1 done");
        QCOMPARE(countsOf(*bus, "q").scheduled, 2);

        bus.restart();
        bus.advanceClock(61min);
        waitUntil([&] { return countsOf(*bus, "q").scheduled == 0; });
        QCOMPARE(sorted(bodiesOf(takeAll(*bus, "q"))), (Texts{"first", "now", "second"}));
    }

    void aDeferredMessageIsRecovered_data()
    {
        QTest::addColumn<bool>("hasSessions");
        QTest::newRow("plain") << false;
        QTest::newRow("in a session") << true;
    }

    void aDeferredMessageIsRecovered()
    {
        QFETCH(bool, hasSessions);
        const TestBus bus(fmt::format("[queues.q]\nsessions = {}", hasSessions));
        send(*bus, "q", {inSession("s", Message::withBody("later"))});
        const auto route =
            must(bus::Route::open(bus.connect(), {.from = "q", .usesSessions = hasSessions}));
        route->receiver().prefetch(1);
        route->receiver().fetchSessions(1, 1);
        must(route->connection().waitUntil([&] { return route->receiver().available() > 0; }));
        must(route->connection().await(
            route->receiver().settle(route->receiver().take(1)[0].lock, bus::settlement::defer())));
        route->close();
        QCOMPARE(moveSetAside(bus, Action::Replay, 1).summary(), "1 done");
        const Messages left = peekAll(*bus, "q");
        QCOMPARE(bodiesOf(left), Texts{"later"});
        QVERIFY(dialect::isActive(left[0]));
    }

    void messagesExpire()
    {
        TestBus bus("[queues.drops]\n[queues.keeps]\ntime_to_live_seconds = "
                    "60\ndead_letter_expired = true");
        Message brief = Message::withBody("brief");
        brief.setHeader(Message::HeaderField::TimeToLive, Value::uint32(30'000));
        send(*bus, "drops", {brief, Message::withBody("lasting")});
        send(*bus, "keeps", {Message::withBody("capped")});
        QVERIFY(dialect::expiryOf(peekAll(*bus, "keeps").at(0)) > now() + 50s);
        bus.advanceClock(2min);
        waitUntil([&] { return countsOf(*bus, "keeps").deadLetters == 1; });
        QCOMPARE(bodiesOf(peekAll(*bus, "drops")), Texts{"lasting"});
        send(*bus, "keeps", {Message::withBody("later")});
        bus.advanceClock(1h); // The dead letter outlasts what expires the later one.
        waitUntil([&] { return countsOf(*bus, "keeps").deadLetters == 2; });
        QCOMPARE(propertiesOf(peekAll(*bus, "keeps/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts(2, "TTLExpiredException"));
    }

    void rulesAndStatusOutlastARestart()
    {
        TestBus bus("[topics.t.subscriptions.s]\nfilter = 'n = 1'\n[queues.q]");
        must(workspace::addRule(*bus, "t/Subscriptions/s",
                                {"two", "n = 2", "SET n = n * 10; REMOVE gone"}, {}, {}));
        must(workspace::setEnabled(*bus, "q", false, {}, {}));
        bus.restart();
        Messages messages = withBodies(numbers(3));
        for (int n = 0; n < 3; ++n) {
            messages[n].setProperty("n", Value::int32(n));
            messages[n].setProperty("gone", Value::int32(n));
        }
        send(*bus, "t", messages);
        const Messages selected = peekAll(*bus, "t/Subscriptions/s");
        QCOMPARE(propertiesOf(selected, "n"), (Texts{"1", "20"}));
        QCOMPARE(propertiesOf(selected, "gone"), (Texts{"1", "(missing)"}));
        QVERIFY(must(workspace::describe(*bus, "q", {})).status.isDisabled);
    }
};

WEIR_REGISTER_TEST(ServiceBusTest)

} // namespace weir::testing

#include "service_bus_test.moc"
