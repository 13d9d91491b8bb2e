#include "core/bus/receiver.h"
#include "core/project/retry_policy.h"
#include "core/support/threads/future.h"
#include "core/support/threads/worker.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QThread>

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using namespace handlers;

constexpr const char *deadLetters = "in/$DeadLetterQueue";

std::unique_ptr<engine::Engine> start(const TestBus &bus)
{
    return must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
}

} // namespace

class ConsumerTest : public QObject
{
    Q_OBJECT

private slots:
    void eachOutcomeHasItsSettlement()
    {
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            const std::string body = message.body().bytes;
            context.publish(message); // Only a success lets it out.
            if (body == "bad")
                return permanentFailure("Unwanted", "It says bad.");
            if (body == "throws")
                throw std::runtime_error("out of luck");
            if (body == "down" || (body == "flaky" && context.attempt() < 3))
                return transientFailure("Down", "No answer.");
            return {};
        });
        const TestBus bus(consumerProject());
        send(*bus, "in", withBodies({"good", "bad", "flaky", "down", "throws"}));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 2, retried 6, dead 3");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"good", "flaky"}));

        const std::vector<Message> dead = peekAll(*bus, deadLetters);
        QCOMPARE(propertiesOf(dead, "DeadLetterReason"),
                 (Texts{"Unwanted", "MaxDeliveryCountExceeded", "MaxDeliveryCountExceeded"}));
        QCOMPARE(propertyOf(dead[0], "DeadLetterErrorDescription"), "It says bad.");
        QCOMPARE(propertyOf(dead[1], "WeirLastError"), "Down: No answer.");
        QCOMPARE(propertyOf(dead[2], "WeirLastError"), "HandlerThrew: out of luck");
        QVERIFY(!peekAll(*bus, "out")[1].property("WeirLastError"));
        QCOMPARE(script.calls().size(), 11U);
    }

    void backoffDoublesUpToAMinute()
    {
        const auto after = [](int attempt, Milliseconds asked = {}) {
            return backoffAfter(attempt, asked, {}).count();
        };
        QCOMPARE(after(1), 1000);
        QCOMPARE(after(4), 8000);
        QCOMPARE(after(2000), 60'000);
        QCOMPARE(after(1, 90s), 90'000);
    }

    void backingOffBlocksOnlyItsOwnKey()
    {
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            if (message.body().bytes == "a1")
                return transientFailure("Down", {});
            return echo(message, context);
        });
        const TestBus bus(consumerProject("backoff_seconds = 60"));
        send(*bus, "in", {keyed("a", "a1"), keyed("a", "a2"), keyed("b", "b1"), keyed("b", "b2")});
        const auto engine = start(bus);
        waitUntil([&] { return countsOf(*bus, "out").active == 2; });
        QCOMPARE(script.calls(), (Texts{"a1", "b1", "b2"}));
    }

    void aKeysMessagesGoInOrderAndOneAtATime()
    {
        std::array<std::atomic<int>, 5> inside{};
        std::atomic<bool> overlapped = false;
        const Script script([&](const Message &message, HandlerContext &context) -> Handled {
            const int number = std::stoi(message.body().bytes);
            if (++inside.at(number % 5) > 1)
                overlapped = true;
            QThread::usleep(number * 37 % 500);
            --inside.at(number % 5);
            if (number % 7 == 0 && context.attempt() == 1)
                return transientFailure("Flaky", {});
            return echo(message, context);
        });
        const TestBus bus(consumerProject("concurrency = 16"));
        std::vector<Message> messages;
        for (const std::string &number : numbers(300))
            messages.push_back(keyed(std::to_string(std::stoi(number) % 5), number));
        send(*bus, "in", messages);
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 300, retried 43");
        QVERIFY(!overlapped);
        std::array<int, 5> expected = {0, 1, 2, 3, 4};
        for (const std::string &body : bodiesOf(peekAll(*bus, "out")))
            QCOMPARE(std::stoi(body),
                     std::exchange(expected.at(std::stoi(body) % 5), std::stoi(body) + 5));
    }

    void aRetryIsNotOvertakenWhileTheHandlersAreBusy()
    {
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            const std::string body = message.body().bytes;
            if (body == "a1" && context.attempt() == 1)
                return transientFailure("Flaky", {});
            if (body == "slow")
                passTime(8s, 1s); // Longer than a key's first wait.
            return {};
        });
        const TestBus bus(consumerProject("backoff_seconds = 0.3"));
        send(*bus, "in",
             {keyed("a", "a1"), keyed("a", "a2"), keyed("b", "slow"), keyed("c", "c"),
              keyed("d", "d"), keyed("e", "e")});
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 6, retried 1");
        Texts calls = script.calls();
        std::erase_if(calls, [](const std::string &body) { return body[0] != 'a'; });
        QCOMPARE(calls, (Texts{"a1", "a1", "a2"}));
    }

    void uploadsOfOneDocumentKeepTheirOrder()
    {
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            return message.body().bytes == "0" && context.attempt() == 1
                       ? transientFailure("Flaky", {})
                       : echo(message, context);
        });
        const TestBus bus(consumerProject("concurrency = 8"));
        std::vector<Message> uploads = withBodies(numbers(8));
        for (Message &upload : uploads)
            upload.setProperty("Document", Value::text("a.json"));
        send(*bus, "in", uploads);
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), numbers(8));
    }

    void anOlderRedeliveryOfFullStateIsStaleEvenAfterARestart()
    {
        const auto change = [](const char *body) {
            Message message = keyed("k", body);
            message.setProperty("IsDuplicate", Value::text("FALSE"));
            return message;
        };
        const Script script(echo);
        TestBus bus(consumerProject());
        send(*bus, "in", {change("old")});
        const auto holder = bus.connect();
        const auto receiver = must(bus::Receiver::open(*holder, "in"));
        receiver->prefetch(1);
        must(holder->waitFor([&] { return receiver->available() > 0; }, 30s));
        send(*bus, "in", {change("new")});
        {
            const auto first = start(bus);
            waitUntil([&] { return countsOf(*bus, "out").active == 1; });
        }
        bus.restart(); // Frees the lock.
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "stale 1");
        QCOMPARE(script.calls(), Texts{"new"});
    }

    void concurrencyChangesWhileRunning()
    {
        Gate gate;
        const TestBus bus(consumerProject("concurrency = 2"));
        send(*bus, "in", withBodies(numbers(40)));
        const auto engine = start(bus);
        waitUntil([&] { return statusOf(*engine).consumer->busy == 2; });
        QCOMPARE(gate.script.calls().size(), 2U);
        engine->tune("c", [](engine::Tuning &tuning) { tuning.concurrency = 9; });
        waitUntil([&] { return statusOf(*engine).consumer->busy == 9; });
        gate.isOpen = true;
        waitForIdle(*engine);
        QCOMPARE(sorted(gate.script.calls()), sorted(numbers(40)));
    }

    void aStuckSubscriptionHoldsUpNoOther()
    {
        Gate gate;
        const TestBus bus("[queues.out]\n[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\n"
                          "[[consumer]]\nname='a'\nfrom='t/Subscriptions/a'\nhandler='script'\n"
                          "[[consumer]]\nname='b'\nfrom='t/Subscriptions/b'\nhandler='forward'\n"
                          "to='out'");
        send(*bus, "t", withBodies(numbers(500)));
        const auto engine = start(bus);
        waitUntil([&] { return countsOf(*bus, "out").active == 500; });
        QCOMPARE(countsOf(*bus, "t/Subscriptions/a").active, 500);
        gate.isOpen = true;
    }

    void aHandlerMayRunLongerThanItsLock()
    {
        Gate gate;
        const TestBus bus(consumerProject({}, ""));
        send(*bus, "in", withBodies({"slow"}));
        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        waitUntil([&] { return !gate.script.calls().empty(); });
        passTime(80s, 10s);
        gate.isOpen = true;
        waitForIdle(*engine);
        QCOMPARE(textOf(statusOf(*engine)), "completed 1");
        QCOMPARE(gate.script.calls().size(), 1U);
    }

    void aHandlerThatHangsIsLeftBehind()
    {
        const Future<> release;
        const Script script([release](const Message &message, HandlerContext &context) {
            if (message.body().bytes == "hangs")
                release.result();
            return echo(message, context);
        });
        const TestBus bus(consumerProject("timeout_seconds = 0.1", "max_deliveries = 1"));
        send(*bus, "in", withBodies({"hangs", "next"}));
        const auto engine = start(bus);
        waitForIdle(*engine);
        release.resolve({});
        QCOMPARE(textOf(statusOf(*engine)), "completed 1, dead 1");
        WEIR_CONTAINS(propertyOf(peekAll(*bus, deadLetters).at(0), "WeirLastError"),
                      "HandlerTimedOut: The handler took longer than 0.1 s");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"next"});
    }

    void aBackendThatIsDownPausesTheConsumerUntilItIsBack()
    {
        std::atomic<bool> isUp = false;
        const Script script([&](const Message &message, HandlerContext &context) -> Handled {
            return isUp ? echo(message, context) : transientFailure("Down", "No answer.");
        });
        const TestBus bus(consumerProject("pause_after = 5\nbackoff_seconds = 1"));
        send(*bus, "in", withBodies(numbers(200)));
        const auto engine = start(bus);
        waitUntil([&] { return statusOf(*engine).hasPausedItself(); });
        QCOMPARE(statusOf(*engine).consumer->whyPaused(),
                 "5 messages in a row failed, the last with Down: No answer.");
        const std::size_t before = script.calls().size();
        waitUntil([&] { return script.calls().size() > before; }); // A probe.
        QVERIFY(script.calls().size() < 20);

        isUp = true;
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        QCOMPARE(sorted(bodiesOf(peekAll(*bus, "out"))), sorted(numbers(200)));
        QVERIFY(!statusOf(*engine).hasPausedItself());
    }

    void aRunOfBadMessagesDoesNotPauseItForEver()
    {
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            return message.body().bytes == "ok" ? echo(message, context)
                                                : transientFailure("Poison", {});
        });
        const TestBus bus(consumerProject("pause_after = 2"));
        send(*bus, "in", withBodies({"x", "y", "ok"}));
        const auto engine = start(bus);
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        QCOMPARE(countsOf(*bus, "in").deadLetters, 2);
    }

    void pausingFinishesWhatRunsAndUsesUpNoDelivery()
    {
        Gate gate;
        const TestBus bus(consumerProject({}, "max_deliveries = 1"));
        send(*bus, "in", withBodies(numbers(10)));
        const auto engine = start(bus);
        waitUntil([&] { return statusOf(*engine).consumer->busy == 1; });
        engine->tune("c", [](engine::Tuning &tuning) { tuning.paused = true; });
        gate.isOpen = true;
        waitUntil([&] { return statusOf(*engine).state == metrics::StageStatus::State::Paused; });
        QVERIFY(countsOf(*bus, "in").active > 0);
        engine->tune("c", [](engine::Tuning &tuning) { tuning.paused = false; });
        waitForIdle(*engine);
        QCOMPARE(gate.script.calls(), numbers(10));
    }

    void anOutputThatCannotBeSentHoldsNoOtherBack()
    {
        const Script script([](const Message &message, HandlerContext &context) {
            if (message.body().bytes == "7")
                context.publish(Message::withBody(std::string(300'000, 'x')));
            if (message.body().bytes == "8")
                context.publish("nowhere", message);
            return echo(message, context);
        });
        const TestBus bus(consumerProject("concurrency = 8"));
        send(*bus, "in", withBodies(numbers(50)));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 48, retried 2, dead 2");
        QCOMPARE(countsOf(*bus, "out").active, 48);
        QCOMPARE(script.calls().size(), 52U);
        const std::vector<Message> dead = peekAll(*bus, deadLetters);
        QCOMPARE(propertyOf(dead.at(0), "DeadLetterReason"), "OutputTooLarge");
        WEIR_CONTAINS(propertyOf(dead.at(1), "WeirLastError"), "nowhere");
    }
};

WEIR_REGISTER_TEST(ConsumerTest)

} // namespace weir::testing

#include "consumer_test.moc"
