#include "core/bus/receiver.h"
#include "core/support/storage/database.h"
#include "core/support/text.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/web_server.h"

#include <QFile>

namespace weir::testing {
namespace {

using namespace std::chrono_literals;
using handlers::Handled;
using handlers::HandlerContext;

Texts runOn(const TestBus &bus, const std::string &project)
{
    return {"run",      "--until-idle",
            "--data",   bus.folder().path("data"),
            "--config", bus.folder().write("weir.toml", project),
            "--bus",    bus.endpoint().connectionString()};
}

} // namespace

/// No cut, kill, sleep or outage skips a healthy message, or makes it a dead letter.
class HealthyMessagesTest : public QObject
{
    Q_OBJECT

private slots:
    void aKeyWaitsForWhatAnEarlierConnectionHeld_data()
    {
        QTest::addColumn<bool>("isKilled");
        QTest::addColumn<QString>("input");
        QTest::newRow("a cut") << false << "";
        QTest::newRow("a kill") << true << "";
        QTest::newRow("a cut, with partitions") << false << "partitioned = true";
    }

    void aKeyWaitsForWhatAnEarlierConnectionHeld()
    {
        QFETCH(bool, isKilled);
        QFETCH(QString, input);
        const std::string project = consumerProject("handler = 'forward'", input.toStdString());
        TestBus bus(project);
        const Messages sent = onKeys(3000, 3);
        send(*bus, "in", sent);
        FaultProxy proxy(bus.endpoint().port);
        if (isKilled) {
            const Program killed(runOn(bus, project));
            waitUntil([&] { return countsOf(*bus, "out").active > 100; });
        }
        const auto engine =
            must(engine::Engine::start(bus.workspaceVia(proxy.port()), {.detectsIdle = true}));
        if (!isKilled) {
            waitUntil([&] { return countsOf(*bus, "out").active > 100; });
            proxy.cut();
        }
        // Time for the newer ones to arrive, and to overtake if they could.
        passTime(2s, 250ms);
        QVERIFY(countsOf(*bus, "in").active > 0);
        bus.expireLocks();
        waitForIdle(*engine);
        QCOMPARE(findSkippedOrReordered(sent, bodiesOf(peekAll(*bus, "out"))), "");
        QCOMPARE(countsOf(*bus, "out").active, 3000);
    }

    void competingConsumersDoNotWaitForEachOther_data()
    {
        QTest::addColumn<int>("keys");
        QTest::newRow("one key") << 1;
        QTest::newRow("ten keys") << 10;
    }

    void competingConsumersDoNotWaitForEachOther()
    {
        QFETCH(int, keys);
        const TestBus bus(consumerProject("handler = 'forward'", ""));
        const Scratch other;
        const auto first = must(engine::Engine::start(bus.workspace(), {}));
        const auto second = must(engine::Engine::start(deskAt(other.path(), *bus), {}));
        waitUntil([&] {
            return statusOf(*first).state == metrics::StageStatus::State::Running
                   && statusOf(*second).state == metrics::StageStatus::State::Running;
        });
        send(*bus, "in", onKeys(1500, keys));
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        QCOMPARE(sorted(bodiesOf(peekAll(*bus, "out"))), sorted(numbers(1500)));
        QVERIFY(statusOf(*first).consumer->total.completed > 0);
        QVERIFY(statusOf(*second).consumer->total.completed > 0);
    }

    void aChangeIsNeverFollowedByWhatWasLockedBeforeIt_data()
    {
        QTest::addColumn<QString>("earlier");
        QTest::addColumn<QString>("later");
        QTest::addColumn<QString>("handled");
        QTest::newRow("a duplicate is stale") << "TRUE"
                                              << "FALSE"
                                              << "B";
        QTest::newRow("any other is waited for") << ""
                                                 << "FALSE"
                                                 << "A B";
        QTest::newRow("a duplicate makes no change stale") << "FALSE"
                                                           << "TRUE"
                                                           << "B A";
    }

    void aChangeIsNeverFollowedByWhatWasLockedBeforeIt()
    {
        QFETCH(QString, earlier);
        QFETCH(QString, later);
        QFETCH(QString, handled);
        TestBus bus(consumerProject("handler = 'forward'"));
        Messages sent{keyed("k", "A"), keyed("k", "B")};
        sent[0].setProperty("IsDuplicate", Value::text(earlier.toStdString()));
        sent[1].setProperty("IsDuplicate", Value::text(later.toStdString()));
        send(*bus, "in", sent);
        const auto connection = bus.connect();
        const auto holder = must(bus::Receiver::open(*connection, "in"));
        must(holder->fetchAtHand(1));
        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        waitUntil([&] { return statusOf(*engine).firstReceipt.has_value(); });
        waitUntil([&] { return earlier.isEmpty() || countsOf(*bus, "out").active == 1; });
        passTime(400ms, 200ms);
        must(holder->releaseAll());
        waitForIdle(*engine);
        QCOMPARE(joined(bodiesOf(peekAll(*bus, "out")), " "), handled.toStdString());
    }

    void nothingIsHandledOnceItsLockIsLost()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh, and SIGSTOP.");
        const Scratch folder;
        const std::string log = folder.path("runs");
        const std::string project = consumerProject(
            fmt::format("handler = 'command'\ncommand = ['sh', '-c', 'cat >> {0}; echo >> {0}']",
                        log),
            "lock_seconds = 1\nmax_deliveries = 5");
        const TestBus bus(project);
        const Messages sent = onKeys(150, 1);
        send(*bus, "in", sent);
        Program engine(runOn(bus, project));
        constexpr int sleeps = 6;
        for (int sleep = 0; sleep < sleeps; ++sleep) {
            const std::int64_t before = countsOf(*bus, "in").active;
            waitUntil([&] { return before < 5 || countsOf(*bus, "in").active < before - 3; });
            suspend(engine.id());
            QTest::qWait(1500); // Another process's clock cannot be skipped.
            resume(engine.id());
        }
        QCOMPARE(engine.finish().status, 0);
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
        QFile file(QString::fromStdString(log));
        QVERIFY(file.open(QFile::ReadOnly));
        Texts runs;
        while (!file.atEnd())
            runs.push_back(file.readLine().trimmed().toStdString());
        QCOMPARE(findSkippedOrReordered(sent, runs), "");
        QVERIFY2(runs.size() <= 150 + sleeps, std::to_string(runs.size()).c_str());
    }

    void locksThatTheBusAloneKnowsToBeLostAreNotWorkedOff()
    {
        std::optional<TestBus> holder;
        std::atomic<bool> hasStruck = false;
        const Script script([&](const Message &message, HandlerContext &context) {
            if (message.body().bytes == "50" && !hasStruck.exchange(true))
                holder->expireLocks();
            return echo(message, context);
        });
        const TestBus &bus = holder.emplace(consumerProject({}, ""));
        send(*bus, "in", onKeys(150, 1));
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), numbers(150));
        QCOMPARE(script.calls().size(), 151U);
    }

    void aQuietQueueOutlastsAnOutage_data()
    {
        QTest::addColumn<int>("keys");
        QTest::newRow("five keys") << 5;
        QTest::newRow("two keys") << 2;
        QTest::newRow("one key") << 1;
    }

    void aQuietQueueOutlastsAnOutage()
    {
        QFETCH(int, keys);
        std::atomic<bool> isUp = false;
        const Script script([&](const Message &message, HandlerContext &context) -> Handled {
            return isUp ? echo(message, context) : handlers::transientFailure("Down", {});
        });
        const TestBus bus(consumerProject({}, ""));
        const Messages sent = onKeys(5, keys);
        send(*bus, "in", sent);
        for (int run = 0; run < 3; ++run) {
            const auto engine = must(engine::Engine::start(bus.workspace(), {}));
            waitUntil([&] { return statusOf(*engine).hasPausedItself(); });
            engine->tune("c", [](engine::Tuning &tuning) { ++tuning.resumes; });
            const std::size_t before = script.calls().size();
            waitUntil([&] { return script.calls().size() > before + 1; });
            isUp = run == 2;
            waitUntil([&] { return !isUp || countsOf(*bus, "in").active == 0; });
        }
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
        QCOMPARE(findSkippedOrReordered(sent, bodiesOf(peekAll(*bus, "out"))), "");
    }

    void anAnswerJustBeforeAnOutageBlamesNoMessage_data()
    {
        QTest::addColumn<int>("count");
        QTest::addColumn<int>("concurrency");
        QTest::newRow("others were under way") << 4 << 4;
        QTest::newRow("others had failed once") << 6 << 1;
    }

    void anAnswerJustBeforeAnOutageBlamesNoMessage()
    {
        QFETCH(int, count);
        QFETCH(int, concurrency);
        std::atomic<bool> hasAnswered = concurrency == 1;
        const Script script([&](const Message &message, HandlerContext &context) -> Handled {
            if (message.body().bytes == "3") {
                hasAnswered = true;
                return echo(message, context);
            }
            while (!hasAnswered)
                sleepFor(1ms, {});
            sleepFor(10ms, {});
            return handlers::transientFailure("Down", {});
        });
        const TestBus bus(consumerProject(fmt::format("concurrency = {}", concurrency), ""));
        send(*bus, "in", onKeys(count, count));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] {
            return statusOf(*engine).hasPausedItself() || countsOf(*bus, "in").active == 0;
        });
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
    }

    void aLoneMessageOutlastsWhatIsPlainlyAnOutage_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<int>("deadLetters");
        QTest::newRow("401") << 401 << 0;
        QTest::newRow("503") << 503 << 0;
        QTest::newRow("500, which a message can cause") << 500 << 1;
    }

    void aLoneMessageOutlastsWhatIsPlainlyAnOutage()
    {
        QFETCH(int, status);
        QFETCH(int, deadLetters);
        const WebServer backend([status](const auto &) { return WebServer::Response{status}; });
        const TestBus bus(
            consumerProject(fmt::format("handler = 'http'\nurl = '{}'", backend.url())));
        send(*bus, "in", onKeys(1, 1));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] {
            return statusOf(*engine).hasPausedItself() || countsOf(*bus, "in").active == 0;
        });
        QCOMPARE(countsOf(*bus, "in").deadLetters, deadLetters);
    }

    void onePoisonMessageStillBecomesADeadLetter_data()
    {
        QTest::addColumn<int>("count");
        QTest::newRow("alone") << 1;
        QTest::newRow("ahead of others of its key") << 3;
    }

    void onePoisonMessageStillBecomesADeadLetter()
    {
        QFETCH(int, count);
        const Script script([](const Message &message, HandlerContext &context) -> Handled {
            return message.body().bytes == "0" ? handlers::transientFailure("Poison", {})
                                               : echo(message, context);
        });
        const TestBus bus(consumerProject({}, ""));
        send(*bus, "in", onKeys(count, 1));
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "in/$DeadLetterQueue")), Texts{"0"});
        QCOMPARE(countsOf(*bus, "out").active, count - 1);
        QCOMPARE(int(script.calls().size()), 10 + count - 1);
    }

    void positionsAreDroppedOnceNothingOlderCanCome()
    {
        const TestBus bus(consumerProject("handler = 'forward'"));
        Messages changes = onKeys(50, 50);
        for (Message &change : changes)
            change.setProperty("IsDuplicate", Value::text("FALSE"));
        send(*bus, "in", changes);
        const auto rows = [&] {
            return SQLite::Database(must((*bus).statePath("c@consumer")))
                .execAndGet("SELECT count(*) FROM positions")
                .getInt();
        };
        bus.runUntilIdle();
        bus.runUntilIdle();
        QCOMPARE(rows(), 0);
    }

    void creditForSmallMessagesIsNotFilledWithLargeOnes()
    {
        const TestBus bus("[queues.in]");
        send(*bus, "in", withBodies(numbers(200)));
        const auto connection = bus.connect();
        const auto receiver = must(bus::Receiver::open(*connection, "in"));
        must(connection->waitUntil([&] {
            receiver->prefetch(1700);
            return receiver->available() == 200;
        }));
        for (const bus::Received &small : receiver->take(200))
            must(connection->await(receiver->settle(small.lock, bus::settlement::complete())));
        receiver->prefetch(1700);
        send(*bus, "in", withBodies(Texts(400, std::string(250'000, 'x'))));
        must(connection->waitFor([] { return false; }, 500ms));
        QVERIFY2(receiver->available() < 100, std::to_string(receiver->available()).c_str());
        std::size_t received = 0;
        must(connection->waitUntil([&] {
            for (const bus::Received &large : receiver->take(SIZE_MAX)) {
                receiver->settle(large.lock, bus::settlement::complete());
                ++received;
            }
            receiver->prefetch(1700);
            connection->flush();
            return received == 400;
        }));
    }

    void aBusThatAnswersNoPeekIsSaidSoAndHoldsNothingUp()
    {
        const std::string project = consumerProject("handler = 'forward'");
        const TestBus bus(project);
        send(*bus, "in", onKeys(20, 2));
        bus.setFaults({.ignoresPeeks = true});
        const Program::Ending run = Program(runOn(bus, project)).finish();
        QCOMPARE(run.status, 0);
        WEIR_CONTAINS(run.err, "answers no peek");
        QCOMPARE(countsOf(*bus, "out").active, 20);
    }

    void aStateFileThatStaysLockedIsWaitedFor()
    {
        const TestBus bus(stageProject());
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        waitUntil([&] { return statusOf(*engine).state == metrics::StageStatus::State::Running; });
        SQLite::Database other(must((*bus).statePath("stage")), SQLite::OPEN_READWRITE, 5000);
        other.exec("BEGIN IMMEDIATE");
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] { return statusOf(*engine).problem.has_value(); });
        other.exec("COMMIT");
        waitUntil([&] { return countsOf(*bus, "out").active == 1 || engine->finished(); });
        QCOMPARE(countsOf(*bus, "out").active, 1);
    }
};

WEIR_REGISTER_TEST(HealthyMessagesTest)

} // namespace weir::testing

#include "healthy_messages_test.moc"
