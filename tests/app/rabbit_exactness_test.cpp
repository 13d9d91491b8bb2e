#include "tests/support/promises.h"
#include "tests/support/rabbit_shop.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"

namespace weir::testing {

/// A client of AMQP 0-9-1 publishes, and judges what Weir passes on.
class RabbitExactnessTest : public QObject
{
    Q_OBJECT

    std::map<int, RabbitShop> m_rabbits;

    const RabbitShop &rabbit()
    {
        QFETCH_GLOBAL(int, version);
        return m_rabbits.try_emplace(version, version).first->second;
    }

    static Texts sending(const std::string &queue, const QString &kinds)
    {
        Texts command{"send", queue};
        for (const QString &kind : kinds.split(' '))
            command.push_back(kind.toStdString());
        return command;
    }

    /// What `arrivals` gives if each has come once, whole and in order.
    static Texts whole(const QString &kinds)
    {
        Texts all;
        for (const QString &kind : kinds.split(' '))
            all.push_back(fmt::format("{} {}", kind.toStdString(), all.size()));
        return all;
    }

    Texts arrivals(const std::string &queue)
    {
        Texts all;
        for (const json::Node &line : rabbit().shop({"compare", queue}))
            all.push_back(line.text);
        return all;
    }

    Texts listed(const std::string &queue)
    {
        const Program::Ending ending = rabbit().ctl({"dlq", "list", queue, "--json"});
        if (ending.status != 0)
            giveUp(ending.err);
        Texts bodies;
        for (const json::Node &letter : ending.jsonLines())
            bodies.push_back(at(letter, "body"));
        return bodies;
    }

    static void addKinds()
    {
        QTest::addColumn<QString>("kinds");
        QTest::newRow("nested") << "plain nested odd plain";
        QTest::newRow("decimal") << "plain plain decimal plain nested odd";
    }

    /// Over AMQP 1.0, with what AMQP 0-9-1 cannot carry.
    static Message nativeMessage(const std::string &body)
    {
        Message message = identified({body}).front();
        message.setField(Message::Field::Subject, Value::text("Greeting"));
        message.setProperty("guid", Value::fromEncoded('\x98' + std::string(16, 'a')));
        return message;
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<int>("version");
        QTest::newRow("4") << 4;
        QTest::newRow("3") << 3;
    }

    void initTestCase() { WEIR_NEEDS_RABBIT(); }
    void cleanupTestCase() { m_rabbits.clear(); }

    void aReplayARestoreAndAnImportKeepEveryHeader_data() { addKinds(); }

    void aReplayARestoreAndAnImportKeepEveryHeader()
    {
        QFETCH(QString, kinds);
        rabbit().deadLetter("orders", sending("orders", kinds));
        QCOMPARE(listed("orders"), whole(kinds));
        const Desk desk;
        const std::string file = desk.folder.path("letters.jsonl");
        for (Texts command :
             {Texts{"dlq", "export", "orders", file}, Texts{"dlq", "replay", "orders", "--yes"},
              Texts{"dlq", "restore", "1", "--yes"},
              Texts{"dlq", "import", "orders", file, "--yes"}}) {
            command.insert(command.end(), {"--bus", rabbit().urlWithApi()});
            const Program::Ending ending = desk.ctl(command);
            QVERIFY2(ending.status == 0, ending.err.c_str());
            QCOMPARE(arrivals("orders"), command[1] == "export" ? Texts() : whole(kinds));
        }
    }

    void nestedHeadersAndDecimalsAreShown()
    {
        rabbit().deadLetter("orders", sending("orders", "nested decimal"));
        const auto letters = rabbit().ctl({"dlq", "list", "orders", "--json"}).jsonLines();
        QCOMPARE(json::compact(letters.at(0)["properties"]["nested"]),
                 R"({"a":1,"b":{"c":[true,null]}})");
        QCOMPARE(at(letters.at(1), "properties/price"), "-1.5");
        QCOMPARE(rabbit().ctl({"search", "TWO", "--json"}).jsonLines().size(), 1U);
        QCOMPARE(arrivals("orders.dead"), whole("nested decimal"));
    }

    void stagesKeepEveryHeader_data() { addKinds(); }

    void stagesKeepEveryHeader()
    {
        QFETCH(QString, kinds);
        const RabbitBus bus(rabbit(),
                            stageProject()
                                + "\n[queues.end]\n[[consumer]]\nname = 'on'\n"
                                  "from = 'out'\nto = 'end'\nhandler = 'forward'\nconcurrency = 1");
        rabbit().shop(sending("in", kinds));
        const Program::Ending run = Program(bus.with({"run", "--until-idle", "--json"})).finish();
        QCOMPARE(run.status, 0);
        const bool hasBoth = rabbit().version() == 4;
        QCOMPARE(
            QString::fromStdString(run.err).count("stage: warning: in is read over AMQP 0-9-1"),
            hasBoth ? 1 : 0);
        QCOMPARE(run.json()["consumers"]["on"]["warnings"]["input"].text.starts_with("out is read"),
                 hasBoth);
        QCOMPARE(countsOf(*bus, "in").deadLetters + countsOf(*bus, "out").deadLetters, 0);
        QCOMPARE(arrivals("end"), whole(kinds));
    }

    void aStageKeepsTheOrderWhileItsPrefetchChanges()
    {
        const RabbitBus bus(rabbit(), consumerProject("handler = 'forward'\nconcurrency = 1"));
        Messages sent = onKeys(4000, 1);
        for (Message &message : sent)
            message.setAnnotation("x-weir-protocol", Value::text("0-9-1"));
        const auto engine = must(engine::Engine::start(bus.workspace(), {.detectsIdle = true}));
        send(*bus, "in", sent);
        waitUntil([&] { return engine->snapshot().settled() == 4000; });
        const auto desk = bus.workspaceAt(rabbit().urlWithApi() + "&dialect=0-9-1");
        QCOMPARE(bodiesOf(takeAll(*desk, "out")), numbers(4000));
    }

    void aStagesDeadLetterKeepsItsHeadersAndItsReason()
    {
        const Script script(
            [](const Message &, auto &) { return handlers::permanentFailure("Broken", "Why."); });
        const RabbitBus bus(rabbit(), consumerProject());
        rabbit().shop(sending("in", "nested"));
        runUntilIdle(bus.workspace());
        const json::Node letter = rabbit().ctl({"dlq", "list", "in", "--json"}).json();
        QCOMPARE(at(letter, "reason") + at(letter, "description"), "BrokenWhy.");
        QCOMPARE(rabbit().ctl({"dlq", "replay", "in", "--yes"}).status, 0);
        QCOMPARE(arrivals("in"), whole("nested"));
    }

    void lettersOfBothProtocolsEachKeepTheirOwn_data()
    {
        QTest::addColumn<QString>("queue");
        QTest::newRow("classic") << "orders";
        QTest::newRow("quorum") << "free";
        QTest::newRow("quorum with a limit") << "limited";
    }

    void lettersOfBothProtocolsEachKeepTheirOwn()
    {
        QFETCH(QString, queue);
        const std::string name = queue.toStdString();
        if (rabbit().version() == 3) { // It has only the one.
            QVERIFY(
                !must(RabbitBus(rabbit(), "[queues.q]").workspace()->learnCapabilities({})).amqp10);
            return;
        }
        const Scratch folder;
        const auto desk =
            must(workspace::Workspace::open({folder.path("data"), {}, rabbit().urlWithApi()}));
        rabbit().deadLetter(name, sending(name, "nested"));
        send(*desk, name + ".dead", {nativeMessage("native")});
        rabbit().deadLetter(name, sending(name, "odd"));
        for (int look = 0; look < 8; ++look)
            QCOMPARE(listed(name).size(), 3U);
        QCOMPARE(at(rabbit()
                        .ctl({"dlq", "replay", name, "--contains", "native", "--yes", "--json"})
                        .json(),
                    "done"),
                 "1");
        const Message copy = takeAll(*desk, name).at(0);
        QCOMPARE(copy.field(Message::Field::Subject).toText(), "Greeting");
        QVERIFY(copy.property("guid")->kind() == Value::Kind::Uuid);
        QCOMPARE(at(rabbit().ctl({"dlq", "replay", name, "--yes", "--json"}).json(), "done"), "2");
        QCOMPARE(arrivals(name), (Texts{"nested 0", "odd 0"}));
    }

    void noNumberOfLooksDeletesALetterFromAQuorumQueue_data()
    {
        QTest::addColumn<QString>("queue");
        QTest::addColumn<int>("looksByOthers");
        QTest::addColumn<int>("looks");
        QTest::newRow("no limit") << "free" << 0 << 22;
        QTest::newRow("the usual limit") << "usual" << 0 << 22;
        QTest::newRow("a low one that others have used up") << "limited" << 5 << 6;
        QTest::newRow("a low one from a policy") << "overruled" << 0 << 6;
    }

    void noNumberOfLooksDeletesALetterFromAQuorumQueue()
    {
        QFETCH(QString, queue);
        QFETCH(int, looksByOthers);
        QFETCH(int, looks);
        const std::string name = queue.toStdString();
        const QString kinds = looksByOthers > 0 ? "decimal" : "plain nested odd";
        rabbit().deadLetter(name, sending(name, kinds));
        for (int look = 0; look < looksByOthers; ++look)
            rabbit().shop({"look", name + ".dead"});
        for (int look = 0; look < looks; ++look)
            QCOMPARE(listed(name), whole(kinds));
        QCOMPARE(rabbit().ctl({"dlq", "replay", name, "--yes"}).status, 0);
        QCOMPARE(arrivals(name), whole(kinds));
        QCOMPARE(rabbit().countOf(name, "dead_letters"), "0");
    }

    void aLetterThatCannotBeRenewedEndsTheLooks()
    {
        if (rabbit().version() == 3)
            QSKIP("One version shows it.");
        rabbit().shop(
            {"declare", "full_error", R"({"x-queue-type":"quorum","x-delivery-limit":5})"});
        rabbit().shop({"overfill", "full_error"});
        for (int look = 0; look < 7; ++look)
            WEIR_CONTAINS(rabbit().ctl({"dlq", "list", "full_error", "--collected"}).err,
                          "weir.unrenewable");
        QCOMPARE(rabbit().shop({"take", "full_error"}).size(), 1U);

        const RabbitBus bus(rabbit(), "[queues.own]"); // Its URL names no management API.
        rabbit().shop({"overfill", "own"});
        for (int look = 0; look < 5; ++look)
            WEIR_CONTAINS(Program(bus.with({"purge", "own", "--dry-run"})).finish().err,
                          "weir.unrenewable");
        QCOMPARE(rabbit().shop({"take", "own"}).size(), 1U);
    }

    void aLetterAtTheProtocolsLimitsIsRenewedToo()
    {
        rabbit().deadLetter("limited", sending("limited", "plain deep large"));
        for (int look = 0; look < 4; ++look)
            QCOMPARE(listed("limited"), whole("plain deep large"));
        QCOMPARE(arrivals("limited.dead"), whole("plain deep large"));
    }

    // Each leaves a gap among the held letters, and so needs an acknowledgement of its own.
    void everyReplayedLetterLeavesAQuorumQueue()
    {
        rabbit().deadLetter("free",
                            sending("free", QString("plain nested ").repeated(300).trimmed()));
        QCOMPARE(rabbit().ctl({"dlq", "replay", "free", "--contains", "plain", "--yes"}).status, 0);
        QCOMPARE(arrivals("free").size() * 1000 + arrivals("free.dead").size(), 300'300U);
    }

    void aQuorumQueueThatCannotBeSparedIsLeftAlone()
    {
        rabbit().deadLetter("tight", sending("tight", "plain"));
        const std::string withoutApi =
            fmt::format("amqp://guest:guest@127.0.0.1:{}", rabbit().port());
        for (int look = 0; look < 3; ++look) {
            WEIR_CONTAINS(rabbit().ctl({"dlq", "list", "tight"}).err, "limit of at least 5");
            WEIR_CONTAINS(rabbit().ctl({"dlq", "list", "tight"}, withoutApi).err,
                          "Only RabbitMQ's management API");
        }
        QCOMPARE(arrivals("tight.dead"), whole("plain"));
    }

    void noLookDeletesAnAutoDeleteQueue()
    {
        rabbit().shop(sending("fleeting", "plain"));
        WEIR_CONTAINS(rabbit().ctl({"peek", "fleeting"}).err, "auto-delete");
        rabbit().ctl({"search", "plain"});
        WEIR_CONTAINS(rabbit().ctl({"doctor", "--entity", "fleeting"}).out, "Listen");
        QCOMPARE(arrivals("fleeting"), whole("plain"));
    }

    void theDoctorTakesNoMessage()
    {
        rabbit().shop(sending("tight.dead", "plain"));
        for (int visit = 0; visit < 4; ++visit)
            WEIR_CONTAINS(rabbit().ctl({"doctor", "--entity", "tight.dead"}).out,
                          "Listen, Send on tight.dead");
        const std::string limited =
            fmt::format("amqp://queues:guest@127.0.0.1:{}", rabbit().port());
        WEIR_CONTAINS(rabbit().ctl({"doctor", "--entity", "tight.dead"}, limited).out, "Listen.\n");
        QCOMPARE(arrivals("tight.dead"), whole("plain"));
    }

    void aWrongPasswordAndVirtualHostAreNamed()
    {
        const auto problemAt = [&](const char *login, const char *host) {
            return rabbit()
                .ctl({"status"}, fmt::format("amqp://{}@127.0.0.1:{}/{}?dialect=0-9-1", login,
                                             rabbit().port(), host))
                .err;
        };
        WEIR_CONTAINS(problemAt("guest:hush", ""), "the password is wrong");
        WEIR_CONTAINS(problemAt("guest:guest", "elsewhere"), "vhost elsewhere not found");
    }
};

WEIR_REGISTER_TEST(RabbitExactnessTest)

} // namespace weir::testing

#include "rabbit_exactness_test.moc"
