#include "core/bus/catalog.h"
#include "core/bus/receiver.h"
#include "core/operations/keys/transfer.h"
#include "core/support/storage/backup.h"
#include "core/support/text.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/program.h"
#include "tests/support/promises.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

using deadletters::Action;
using State = metrics::StageStatus::State;

std::string dropping(const std::string &input = {}, const std::string &output = {})
{
    return fmt::format("[queues.in]\n{}\n[queues.out]\n{}\n[[dedupe]]\nname = 'stage'\nfrom = "
                       "'in'\nto = 'out'\nduplicates = 'drop'\n",
                       input, output);
}

std::string day(const TestBus &bus, const Messages &feed)
{
    send(*bus, "in", feed);
    return textOf(bus.runUntilIdle().total());
}

Messages feedOf(int keys, const std::string &content)
{
    Messages feed;
    for (const std::string &key : numbers(keys))
        feed.push_back(keyed(key, content));
    return feed;
}

keys::Transfer transferAt(const workspace::Workspace &workspace)
{
    return {{workspace, workspace.project().dedupeStages[0]}, [](auto) {}};
}

void carryKeys(const workspace::Workspace &from, const workspace::Workspace &to)
{
    const Scratch folder;
    must(transferAt(from).exportTo(folder.path("keys.jsonl")));
    must(transferAt(to).importFrom(folder.path("keys.jsonl"), keys::Transfer::Foreign::Refuse));
}

/// Two desks, an operator and a backend around one stage, all led by one seed.
class Estate
{
public:
    Estate(TestBus::Transactions transactions, int seed)
        : m_bus(dropping(), transactions),
          m_random(seed), m_desks{m_bus.workspace(), deskAt(m_other.path("data"), *m_bus)}
    {}

    /// Gives the first key whose content the backend lacks afterwards.
    std::string runFullFeed()
    {
        sendFeed();
        runUntilIdle(anyDesk());
        consume();
        for (const auto &[key, content] : m_source) {
            const auto isThatChange = [&, key = key, content = content](const Message &letter) {
                return propertyOf(letter, "PrimaryKey") == key && letter.body().bytes == content;
            };
            if (m_backend[key] != content
                && std::ranges::none_of(peekAll(*m_bus, "out/$DeadLetterQueue"), isThatChange))
                return fmt::format("key {} has '{}' instead of '{}', after {}", key, m_backend[key],
                                   content, joined(m_events, ", "));
        }
        m_events.emplace_back("a full feed");
        return {};
    }

    void letSomethingHappen()
    {
        const std::array<std::pair<const char *, void (Estate::*)()>, 8> events{
            {{"a failed feed", &Estate::failAFeed},
             {"a failed feed", &Estate::failAFeed},
             {"a crash", &Estate::crash},
             {"a backup", &Estate::backUp},
             {"a restore", &Estate::restore},
             {"a job", &Estate::runJob},
             {"a job", &Estate::runJob},
             {"an outage", &Estate::disableDestination}}};
        const auto &[name, event] = events.at(m_random.bounded(int(events.size())));
        m_events.emplace_back(name);
        (this->*event)();
    }

private:
    std::shared_ptr<const workspace::Workspace> anyDesk()
    {
        const int desk = m_random.bounded(4) == 0 ? 1 : 0;
        m_events.push_back(fmt::format("desk {}", desk));
        return m_desks.at(desk);
    }

    void sendFeed()
    {
        Messages feed;
        for (const std::string &key : numbers(4)) {
            if (m_source[key].empty() || m_random.bounded(2) == 0)
                m_source[key] = m_random.bounded(2) == 0 ? "A" : "B";
            feed.push_back(keyed(key, m_source[key]));
        }
        send(*m_bus, "in", feed);
    }

    void consume()
    {
        for (const Message &change :
             countsOf(*m_bus, "out").active > 0 ? takeAll(*m_bus, "out") : Messages())
            m_backend[propertyOf(change, "PrimaryKey")] = change.body().bytes;
    }

    void failAFeed()
    {
        sendFeed();
        runUntilIdle(anyDesk());
        rejectAll(*m_bus, "out");
    }

    void crash()
    {
        sendFeed();
        FaultProxy proxy(m_bus.endpoint().port);
        const auto step = engine::Step(m_random.bounded(int(engine::Step::Confirmed) + 1));
        const auto strike = [&](engine::Step reached) -> Result<> {
            if (reached != step)
                return {};
            proxy.cut();
            return fail(ErrorKind::Storage, "crash");
        };
        const auto engine =
            must(engine::Engine::start(m_bus.workspaceVia(proxy.port()), {.observer = strike}));
        waitUntil([&] { return engine->finished(); });
        m_bus.restart(); // Frees the locks.
    }

    void backUp()
    {
        if (storage::backUp(m_desks[0]->dataFolder(), backupPath(m_backups + 1), {}))
            ++m_backups;
    }

    void restore()
    {
        if (m_backups > 0)
            must(storage::restore(backupPath(1 + m_random.bounded(m_backups)),
                                  m_desks[0]->dataFolder(), {}));
    }

    std::string backupPath(int number) const { return m_other.path(std::to_string(number)); }

    void runJob()
    {
        Workbench bench(*anyDesk(), "out");
        const int kind = m_random.bounded(4);
        const Workbench::Outcome outcome =
            bench.run({.action = kind < 2 ? Action::Replay : Action::Discard,
                       .includesSuperseded = kind == 1});
        if (kind == 3 && outcome.job.counts.done > 0) {
            sendFeed();
            runUntilIdle(anyDesk());
            bench.run({.action = Action::Restore, .restoredJob = outcome.job.id});
        }
        consume();
    }

    void disableDestination()
    {
        sendFeed();
        m_bus.setFaults({.disabled = {"out"}});
        const auto engine = must(engine::Engine::start(anyDesk(), {.detectsIdle = true}));
        waitUntil([&] { return engine->finished() || engine->isIdle(); });
        m_bus.setFaults({});
    }

    TestBus m_bus;
    Scratch m_other;
    QRandomGenerator m_random;
    std::array<std::shared_ptr<const workspace::Workspace>, 2> m_desks;
    std::map<std::string, std::string> m_source;
    std::map<std::string, std::string> m_backend;
    Texts m_events;
    int m_backups = 0;
};

} // namespace

/// What a stage believes of its backend, on Service Bus.
class BeliefTest : public QObject
{
    Q_OBJECT

private slots:
    void afterAnyFullFeedTheBackendIsRight_data()
    {
        QTest::addColumn<TestBus::Transactions>("transactions");
        QTest::addColumn<int>("seed");
        const int seed = qEnvironmentVariableIntValue("WEIR_SEED");
        QTest::addRow("with transactions, seed %d", seed) << TestBus::Transactions::Offered << seed;
        QTest::addRow("without, seed %d", seed + 1) << TestBus::Transactions::Refused << seed + 1;
    }

    void afterAnyFullFeedTheBackendIsRight()
    {
        QFETCH(TestBus::Transactions, transactions);
        QFETCH(int, seed);
        Estate estate(transactions, seed);
        for (int round = 0; round < 20; ++round) {
            QCOMPARE(estate.runFullFeed(), "");
            for (int events = 0; events <= round % 3; ++events)
                estate.letSomethingHappen();
        }
    }

    void killsInMidFeedResendNoDay_data()
    {
        QTest::addColumn<QString>("input");
        QTest::newRow("plain") << "";
        QTest::newRow("sessions") << "sessions = true";
        QTest::newRow("partitions") << "partitioned = true";
    }

    void killsInMidFeedResendNoDay()
    {
        QFETCH(QString, input);
        const std::string project = dropping(input.toStdString());
        TestBus bus(project);
        Messages feed = feedOf(12'000, "A");
        for (std::size_t i = 0; i < feed.size() && input.startsWith("sessions"); ++i)
            feed[i].setField(Message::Field::GroupId, Value::text(std::to_string(i % 16)));
        day(bus, feed);
        send(*bus, "in", feed);
        const Texts run = {"run",      "--until-idle",
                           "--data",   bus.folder().path("data"),
                           "--config", bus.folder().write("weir.toml", project),
                           "--bus",    bus.endpoint().connectionString()};
        for (int kill = 0; kill < 2; ++kill) {
            const std::int64_t before = countsOf(*bus, "in").active;
            const Program engine(run);
            waitUntil([&] { return before == 0 || countsOf(*bus, "in").active < before; });
        }
        bus.restart();
        QCOMPARE(bus.runUntilIdle().stages[0].whyResending, "");
        QCOMPARE(day(bus, feed), "duplicate 12000");
        QCOMPARE(countsOf(*bus, "out").active, 12'000);

        const Scratch other;
        feed.resize(3000);
        send(*bus, "in", feed);
        runUntilIdle(deskAt(other.path(), *bus));
        QCOMPARE(day(bus, feed), "changed 3000");
        QCOMPARE(day(bus, feed), "duplicate 3000");
    }

    void deadLettersAndScheduledMessagesOfTheInputAreNoGap()
    {
        const TestBus bus(dropping());
        day(bus, {keyed("k", "A"), Message::withBody("no key")});
        Workbench(*bus, "in").run({Action::Discard});
        bury(*bus, "in", {keyed("k", "B")});
        Message later = keyed("j", "A");
        later.setAnnotation(dialect::annotation::scheduledTime,
                            Value::time(now() + std::chrono::hours(1)));
        QCOMPARE(day(bus, {later, keyed("k", "A")}), "duplicate 1");
    }

    void anInputThatIsMadeAnewLeavesADoubt()
    {
        TestBus bus(dropping());
        day(bus, feedOf(3, "A"));
        must(must((*bus).catalog({}))->remove("in"));
        bus.restart();
        const Scratch other;
        send(*bus, "in", {keyed("0", "B")});
        runUntilIdle(deskAt(other.path(), *bus));
        QCOMPARE(day(bus, feedOf(3, "A")), "changed 3");
        QCOMPARE(day(bus, feedOf(3, "A")), "duplicate 3");
    }

    void ofTwoEnginesAtOnceOneStandsBy()
    {
        const TestBus bus(dropping());
        const Scratch other;
        const std::array engines{must(engine::Engine::start(bus.workspace(), {})),
                                 must(engine::Engine::start(deskAt(other.path(), *bus), {}))};
        const auto inState = [&](State state) {
            return std::ranges::count_if(
                engines, [&](const auto &engine) { return statusOf(*engine).state == state; });
        };
        waitUntil([&] { return inState(State::Running) == 2; });
        Messages sent;
        for (int round = 0; inState(State::Waiting) != 1 || inState(State::Running) != 1; ++round) {
            QVERIFY(round < 20);
            send(*bus, "in", feedOf(4000, round % 2 == 0 ? "A" : "B"));
            waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        }
        for (const auto &engine : engines) {
            if (const metrics::StageStatus status = statusOf(*engine);
                status.state == State::Waiting)
                WEIR_CONTAINS(status.problem->message, "Another engine");
        }
        send(*bus, "in", sent = feedOf(4000, "A"));
        waitUntil([&] { return countsOf(*bus, "in").active == 0; });
        QCOMPARE(findLostChange(sent, peekAll(*bus, "out")), "");
    }

    void newContentPassesWhileTheOperatorReadsThePreview()
    {
        const TestBus bus(dropping());
        day(bus, {keyed("k", "OLD")});
        rejectAll(*bus, "out");
        Workbench bench(*bus, "out");
        deadletters::Preview preview = bench.preview();
        QCOMPARE(preview.counts.remaining(), 1);
        day(bus, {keyed("k", "NEW")});
        QCOMPARE(bench.carryOut(std::move(preview)).summary(), "0 done, 1 skipped");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"NEW"});
    }

    void aLetterLiesOneConsumerFurtherDown_data()
    {
        QTest::addColumn<QString>("consumer");
        QTest::newRow("index") << "handler = 'index'\nto = 'far'";
        QTest::newRow("a handler with its own body and destination") << "handler = 'script'";
    }

    void aLetterLiesOneConsumerFurtherDown()
    {
        QFETCH(QString, consumer);
        const Script script([](const Message &message, handlers::HandlerContext &context) {
            context.publish("far", handlers::followUp(message, '<' + message.body().bytes + '>'));
            return handlers::Handled();
        });
        const TestBus bus(dropping() + "[queues.far]\n[[consumer]]\nname = 'c'\nfrom = 'out'\n"
                          + consumer.toStdString());
        day(bus, {keyed("k", "OLD"), keyed("j", "SAME")});
        rejectAll(*bus, "far");
        const Messages feed{keyed("k", "NEW"), keyed("j", "SAME")};
        day(bus, feed);
        Workbench bench(*bus, "far");
        QCOMPARE(bench.run().summary(), "1 done, 1 skipped");
        QCOMPARE(bench.run({.includesSuperseded = true}).summary(), "1 done");
        QCOMPARE(day(bus, feed), "changed 2");
    }

    void aWithdrawalFindsItsWayIntoAnyInput_data()
    {
        QTest::addColumn<QString>("project");
        const QString fromSubscription =
            QString::fromStdString(dropping())
                .replace("[queues.in]", "[topics.in.subscriptions.other]\n"
                                        "[topics.in.subscriptions.s]\nfilter = \"Kind = 'x'\"")
                .replace("from = 'in'", "from = 'in/Subscriptions/s'");
        QTest::newRow("sessions") << QString::fromStdString(dropping("sessions = true"));
        QTest::newRow("partitions")
            << QString::fromStdString(dropping("partitioned = true", "partitioned = true"));
        QTest::newRow("a subscription with a filter") << fromSubscription;
    }

    void aWithdrawalFindsItsWayIntoAnyInput()
    {
        QFETCH(QString, project);
        const TestBus bus(project.toStdString());
        Messages feed = feedOf(150, "A");
        for (Message &message : feed) {
            message.setProperty("Kind", Value::text("x"));
            if (project.contains("sessions"))
                message.setField(Message::Field::GroupId, *message.property("PrimaryKey"));
        }
        day(bus, feed);
        rejectAll(*bus, "out");
        const Scratch other;
        const Workbench::Outcome outcome = Workbench(*deskAt(other.path(), *bus), "out").run();
        QCOMPARE(outcome.summary(), "150 done");
        QVERIFY2(outcome.job.usedTransactions, outcome.job.note.c_str());
        QCOMPARE(day(bus, feed), "changed 150");
        if (project.contains("subscriptions"))
            QCOMPARE(countsOf(*bus, "in/Subscriptions/other").active, 300);
    }

    void aFeedOrAMessageThatIsSentBehindTheStageIsWithdrawn()
    {
        const TestBus bus(dropping());
        day(bus, feedOf(3, "A"));
        const Scratch other;
        const Texts site{"--data",   other.path("data"),
                         "--config", other.write("weir.toml", dropping()),
                         "--bus",    bus.endpoint().connectionString()};
        for (Texts command :
             {Texts{"send", "out", other.write("a.csv", "id\n0\n"), "--process", "P", "--key",
                    "id"},
              Texts{"compose", "out", "B", "--set", "ProcessName=P", "--set", "PrimaryKey=1"}}) {
            command.insert(command.end(), site.begin(), site.end());
            QCOMPARE(Program(command).finish().status, 0);
        }
        QCOMPARE(day(bus, feedOf(3, "A")), "changed 2, duplicate 1");
    }

    void anExportIsTrustedOnlyIfNothingWasJudgedSince_data()
    {
        QTest::addColumn<bool>("isOutdated");
        QTest::newRow("up to date") << false;
        QTest::newRow("outdated") << true;
    }

    void anExportIsTrustedOnlyIfNothingWasJudgedSince()
    {
        QFETCH(bool, isOutdated);
        const TestBus bus(dropping());
        const Scratch other;
        const auto desk = deskAt(other.path("data"), *bus);
        day(bus, {keyed("k", "A")});
        must(transferAt(*bus).exportTo(other.path("keys.jsonl")));
        if (isOutdated)
            day(bus, {keyed("k", "B")});
        must(transferAt(*desk).importFrom(other.path("keys.jsonl"),
                                          keys::Transfer::Foreign::Refuse));
        send(*bus, "in", {keyed("k", "A")});
        QCOMPARE(textOf(runUntilIdle(desk).total()), isOutdated ? "changed 1" : "duplicate 1");
    }

    void anImportBringsWhatWasWithdrawnElsewhere()
    {
        const TestBus bus(dropping());
        const Scratch other;
        const auto desk = deskAt(other.path("data"), *bus);
        day(bus, {keyed("k", "B")});
        rejectAll(*bus, "out");
        day(bus, {keyed("j", "A")});
        carryKeys(*bus, *desk);
        QCOMPARE(Workbench(*bus, "out").run({Action::Discard}).summary(), "1 done");
        runUntilIdle(desk);
        carryKeys(*desk, *bus);
        QCOMPARE(day(bus, {keyed("k", "B"), keyed("j", "A")}), "changed 1, duplicate 1");
    }

    void anImportVouchesForNoKeyThatItLacks()
    {
        const TestBus bus(dropping());
        const Scratch other;
        const auto desk = deskAt(other.path("data"), *bus);
        day(bus, feedOf(2, "A"));
        send(*bus, "in", feedOf(2, "B"));
        runUntilIdle(desk);
        must(must(transferAt(*desk).state.openBrowser()).forget("P", "0"));
        carryKeys(*desk, *bus);
        QCOMPARE(day(bus, {keyed("0", "A"), keyed("1", "B")}), "changed 1, duplicate 1");
    }

    void anOldExportConfirmsNothingInNewerState()
    {
        const TestBus bus(dropping());
        const Scratch other;
        const Scratch third;
        const auto desk = deskAt(other.path("data"), *bus);
        send(*bus, "in", {keyed("k", "A")});
        runUntilIdle(desk);
        send(*bus, "in", {keyed("k", "B")});
        runUntilIdle(deskAt(third.path("data"), *bus));
        day(bus, {keyed("j", "A")});
        carryKeys(*desk, *bus);
        QCOMPARE(day(bus, {keyed("k", "A"), keyed("j", "A")}), "changed 1, duplicate 1");
    }

    void aWithdrawalThatExpiresIsNotTakenForApplied()
    {
        TestBus bus(dropping("time_to_live_seconds = 50\ndead_letter_expired = true"));
        day(bus, {keyed("k", "B")});
        rejectAll(*bus, "out");
        QCOMPARE(Workbench(*bus, "out").run({Action::Discard}).summary(), "1 done");
        bus.advanceClock(std::chrono::seconds(51));
        waitUntil([&] { return countsOf(*bus, "in").deadLetters == 1; });
        QCOMPARE(day(bus, {keyed("k", "B")}), "changed 1");
    }

    void aChangeFromAnEarlierReleaseNeedsItsProject()
    {
        const TestBus bus(dropping());
        day(bus, {keyed("k", "B")});
        takeAll(*bus, "out");
        Message change = keyed("k", "B");
        change.setProperty("IsDuplicate", Value::text("FALSE"));
        change.setProperty("WeirInputId", Value::text("1"));
        bury(*bus, "out", {change});
        const Scratch other;
        const auto stranger = must(workspace::Workspace::open(
            {.dataFolder = other.path(), .bus = bus.endpoint().connectionString()}));
        WEIR_CONTAINS(textOf(Workbench(*stranger, "out").preview({Action::Discard})),
                      "Blocked: 1 message: It has passed a dedupe stage");
        QCOMPARE(Workbench(*deskAt(other.path(), *bus), "out").run({Action::Discard}).summary(),
                 "1 done");
        QCOMPARE(day(bus, {keyed("k", "B")}), "changed 1");
    }

    void nothingIsJudgedPastWhatARivalHolds()
    {
        const TestBus bus(dropping());
        const auto connection = bus.connect();
        const auto rival = must(bus::Receiver::open(*connection, "in"));
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] { return engine->snapshot().total().received() == 1; });
        rival->prefetch(1);
        connection->flush();
        for (std::int64_t sent = 1; rival->available() == 0; ++sent) {
            send(*bus, "in", {keyed("k", "A")});
            must(connection->waitUntil([&] {
                return rival->available() > 0 || engine->snapshot().total().received() > sent;
            }));
        }
        const std::int64_t judged = engine->snapshot().total().received();
        send(*bus, "in", {keyed("k", "A")});
        waitUntil([&] {
            return statusOf(*engine).problem || engine->snapshot().total().received() > judged;
        });
        QCOMPARE(engine->snapshot().total().received(), judged);
        must(connection->await(rival->settle(rival->take(1)[0].lock, bus::settlement::complete())));
        waitUntil([&] { return engine->snapshot().total().received() > judged; });
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"A", "A"}));
    }

    void aDisabledEntityBehindTheDestinationIsWaitedFor_data()
    {
        QTest::addColumn<QString>("entity");
        QTest::addColumn<bool>("isRunning");
        QTest::newRow("a subscription") << "t/Subscriptions/s" << false;
        QTest::newRow("where it forwards to") << "out" << false;
        QTest::newRow("a subscription, while the stage runs") << "t/Subscriptions/s" << true;
    }

    void aDisabledEntityBehindTheDestinationIsWaitedFor()
    {
        QFETCH(QString, entity);
        QFETCH(bool, isRunning);
        const TestBus bus("[queues.in]\n[queues.out]\n[topics.t.subscriptions.s]\nforward_to = "
                          "'out'\n[[dedupe]]\nname = 'stage'\nfrom = 'in'\nto = 't'\n"
                          "duplicates = 'drop'\n");
        day(bus, {keyed("k", "A"), keyed("j", "A")});
        std::unique_ptr<engine::Engine> engine;
        if (isRunning) {
            engine = must(engine::Engine::start(bus.workspace(), {}));
            waitUntil([&] { return statusOf(*engine).state == State::Running; });
        }
        const auto catalog = must((*bus).catalog({}));
        must(catalog->setAvailability(entity.toStdString(), dialect::Availability::Disabled));
        if (!isRunning)
            engine = must(engine::Engine::start(bus.workspace(), {}));
        send(*bus, "in", {keyed("k", "B")});
        waitUntil([&] { return statusOf(*engine).state == State::Waiting; });
        WEIR_CONTAINS(statusOf(*engine).problem->message, entity.toStdString() + "' is disabled");
        engine.reset();
        must(catalog->setAvailability(entity.toStdString(), dialect::Availability::Active));
        day(bus, {keyed("k", "B"), keyed("j", "A")});
        QCOMPARE(joined(bodiesOf(peekAll(*bus, "out")), ""), isRunning ? "AABA" : "AAB");
    }

    void aConsumersDivertedOutputUndoesNoLaterChange_data()
    {
        QTest::addColumn<bool>("hasTheState");
        QTest::newRow("beside the stage") << true;
        QTest::newRow("at another desk") << false;
    }

    void aConsumersDivertedOutputUndoesNoLaterChange()
    {
        QFETCH(bool, hasTheState);
        const TestBus bus(dropping()
                          + "[queues.end]\n[[consumer]]\nname = 'c'\nfrom = 'out'\nto = 'end'\n"
                            "handler = 'forward'\n");
        const Scratch other;
        const auto desk = hasTheState ? bus.workspace() : deskAt(other.path(), *bus);
        const auto start = [](const auto &workspace, const char *stage) {
            return must(engine::Engine::start(workspace, {.only = {stage}, .detectsIdle = true}));
        };
        const auto judge = [&](const char *content) {
            send(*bus, "in", {keyed("k", content)});
            waitForIdle(*start(bus.workspace(), "stage"));
        };
        judge("OLD");
        bus.setFaults({.disabled = {"end"}});
        const auto stopped = start(desk, "c");
        waitUntil([&] { return stopped->finished(); });
        bus.setFaults({});
        judge("NEW");
        send(*bus, "end", takeAll(*bus, "out")); // As if the consumer had not looked yet.
        waitForIdle(*start(desk, "c"));
        judge("NEW");
        waitForIdle(*start(desk, "c"));
        QCOMPARE(joined(bodiesOf(peekAll(*bus, "end")), " "), hasTheState ? "NEW" : "NEW OLD NEW");
    }

    void aStageThatCannotBeToldBlocksTheLetter()
    {
        const TestBus bus("[queues.out]\n[topics.in.subscriptions.s]\n"
                          "[topics.in.subscriptions.other]\nreplay_rule = false\n[[dedupe]]\n"
                          "name = 'stage'\nfrom = 'in/Subscriptions/s'\nto = 'out'\n");
        day(bus, {keyed("k", "B")});
        rejectAll(*bus, "out");
        const Scratch other;
        WEIR_CONTAINS(
            textOf(Workbench(*deskAt(other.path(), *bus), "out").preview({Action::Discard})),
            "Blocked: 1 message: The dedupe stage that reads in/Subscriptions/s cannot");
        QCOMPARE(Workbench(*bus, "out").run({Action::Discard}).summary(), "1 done");
        QCOMPARE(day(bus, {keyed("k", "B")}), "new 1");
    }

    void aDestinationThatTakesNothingIsWaitedFor_data()
    {
        QTest::addColumn<QString>("project");
        QTest::addColumn<QString>("trouble");
        QTest::addColumn<TestBus::Transactions>("transactions");
        for (const char *trouble : {"disabled", "full", "missing"}) {
            for (const auto &[name, project] :
                 {std::pair("dedupe", dropping()),
                  std::pair("consumer", consumerProject("handler = 'forward'", ""))}) {
                QTest::addRow("%s, %s", name, trouble)
                    << QString::fromStdString(project) << trouble << TestBus::Transactions::Offered;
                if (trouble == std::string("full"))
                    QTest::addRow("%s, full, without transactions", name)
                        << QString::fromStdString(project) << trouble
                        << TestBus::Transactions::Refused;
            }
        }
    }

    void aDestinationThatTakesNothingIsWaitedFor()
    {
        QFETCH(QString, project);
        QFETCH(QString, trouble);
        QFETCH(TestBus::Transactions, transactions);
        TestBus bus(project.toStdString(), transactions);
        const auto workspace = bus.workspace();
        Messages sent;
        for (const std::string &number : numbers(700))
            sent.push_back(keyed(std::to_string(std::stoi(number) % 200), number));
        send(*bus, "in", sent);
        if (trouble == "missing")
            must(must((*bus).catalog({}))->remove("out"));
        else
            bus.setFaults(trouble == "full" ? sandbox::Faults{.full = {"out"}}
                                            : sandbox::Faults{.disabled = {"out"}});
        const auto engine = must(engine::Engine::start(workspace, {.firstConnectTimeout = {}}));
        waitUntil([&] {
            const metrics::StageStatus status = statusOf(*engine);
            return status.state == State::Waiting || status.hasPausedItself();
        });
        if (trouble == "missing")
            must(must((*bus).catalog({}))->create({.path = "out"}));
        bus.setFaults({});
        waitUntil([&] {
            const dialect::EntityCounts left = countsOf(*bus, "in");
            return left.active + left.transferDeadLetters == 0;
        });
        std::map<std::string, std::vector<int>> arrived;
        for (const Message &output : peekAll(*bus, "out"))
            arrived[propertyOf(output, "PrimaryKey")].push_back(std::stoi(output.body().bytes));
        QCOMPARE(arrived.size(), 200U);
        for (const auto &[key, bodies] : arrived) {
            QVERIFY(std::ranges::is_sorted(bodies));
            QCOMPARE(bodies.back(), std::stoi(key) + (std::stoi(key) < 100 ? 600 : 400));
        }
        if (transactions == TestBus::Transactions::Offered)
            QCOMPARE(countsOf(*bus, "out").active, 700);
        QCOMPARE(countsOf(*bus, "in").deadLetters, 0);
    }

    void aRunThatIsToEndSaysWhereItsOutputsAre()
    {
        const TestBus bus(dropping());
        bus.setFaults({.full = {"out"}});
        send(*bus, "in", {keyed("k", "B")});
        const Texts options = {"--data",   bus.folder().path("data"),
                               "--config", bus.folder().write("weir.toml", dropping()),
                               "--bus",    bus.endpoint().connectionString()};
        const auto ctl = [&options](Texts arguments) {
            arguments.insert(arguments.end(), options.begin(), options.end());
            return Program(arguments).finish();
        };
        const Program::Ending run = ctl({"run", "--until-idle"});
        QCOMPARE(run.status, 1);
        WEIR_CONTAINS(run.err, "'out' did not take its messages, so they wait in in/$Transfer");
        WEIR_CONTAINS(ctl({"dlq", "list", "in"}).err, "1 transfer dead letter");
        bus.setFaults({});
        QCOMPARE(ctl({"run", "--until-idle"}).status, 0);
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"B"});
    }

    void aRefusedOutputHoldsUpNoOther_data()
    {
        QTest::addColumn<bool>("isConsumer");
        QTest::addColumn<TestBus::Transactions>("transactions");
        QTest::newRow("dedupe") << false << TestBus::Transactions::Offered;
        QTest::newRow("dedupe without transactions") << false << TestBus::Transactions::Refused;
        QTest::newRow("consumer") << true << TestBus::Transactions::Offered;
    }

    void aRefusedOutputHoldsUpNoOther()
    {
        QFETCH(bool, isConsumer);
        QFETCH(TestBus::Transactions, transactions);
        const TestBus bus(isConsumer ? "[queues.in]\n[queues.out]\nsessions = true\n[[consumer]]\n"
                                       "name = 'c'\nfrom = 'in'\nto = 'out'\nhandler = 'forward'"
                                     : dropping({}, "sessions = true"),
                          transactions);
        Messages feed = feedOf(21, "A");
        for (Message &message : feed)
            message.setField(Message::Field::GroupId, Value::text("s"));
        Messages sent = feed;
        sent[7] = keyed("7", "A");
        send(*bus, "in", sent);
        const metrics::StageStatus run = bus.runUntilIdle().stages[0];
        QCOMPARE(isConsumer ? textOf(run) : textOf(run.dedupe.total),
                 isConsumer ? "completed 20, dead 1" : "new 20, dead 1");
        QCOMPARE(countsOf(*bus, "out").active, 20);
        QCOMPARE(propertiesOf(peekAll(*bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"OutputRefused"});
        if (!isConsumer)
            QCOMPARE(day(bus, feed), "new 1, duplicate 20");
    }
};

WEIR_REGISTER_TEST(BeliefTest)

} // namespace weir::testing

#include "belief_test.moc"
