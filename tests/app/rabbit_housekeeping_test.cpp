#include "core/bus/receiver.h"
#include "tests/support/rabbit_shop.h"

#include <QFile>

namespace weir::testing {

/// Housekeeping in queues that others built. A client of AMQP 0-9-1 judges.
class RabbitHousekeepingTest : public QObject
{
    Q_OBJECT

    std::map<int, RabbitShop> m_rabbits;
    std::optional<Desk> m_desk;

    const RabbitShop &rabbit()
    {
        QFETCH_GLOBAL(int, version);
        return m_rabbits.try_emplace(version, version).first->second;
    }

    Program::Ending ctl(Texts arguments, const std::string &url = {})
    {
        arguments.insert(arguments.end(), {"--bus", url.empty() ? rabbit().urlWithApi() : url});
        return m_desk->ctl(arguments);
    }

    Program::Ending succeed(const Texts &arguments, const std::string &url = {})
    {
        Program::Ending ending = ctl(arguments, url);
        if (ending.status != 0)
            giveUp(ending.err);
        return ending;
    }

    Texts arrivals(const std::string &queue)
    {
        Texts all;
        for (const json::Node &line : rabbit().shop({"compare", queue}))
            all.push_back(line.text);
        return all;
    }

    bool exists(const std::string &queue)
    {
        return rabbit().shop({"exists", queue}).at(0).text == "true";
    }

    /// Until the list of all queues, which lags, has them too.
    void fill(const std::string &queue, const Texts &kinds)
    {
        Texts command{"send", queue};
        command.insert(command.end(), kinds.begin(), kinds.end());
        rabbit().shop(command);
        awaitListed(queue, "active", kinds.size());
    }

    void awaitListed(const std::string &queue, const char *count, std::size_t number)
    {
        waitUntil([&] {
            const json::Node status = ctl({"status", "--json"}).json();
            return std::ranges::any_of(status["entities"].children, [&](const json::Node &each) {
                return each["path"].text == queue && each[count].text == std::to_string(number);
            });
        });
    }

    static std::string contentOf(const std::string &path)
    {
        QFile file(QString::fromStdString(path));
        return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : std::string();
    }

    static constexpr const char *limited = R"({"x-queue-type": "quorum", "x-delivery-limit": 6})";

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<int>("version");
        QTest::newRow("4") << 4;
        QTest::newRow("3") << 3;
    }

    void initTestCase() { WEIR_NEEDS_RABBIT(); }
    void init() { m_desk.emplace(); }
    void cleanupTestCase() { m_rabbits.clear(); }

    void aMoveAndAPurgeTakeOnlyTheirSelection_data()
    {
        QTest::addColumn<QString>("queue");
        QTest::addColumn<QString>("settings");
        QTest::newRow("classic") << "old"
                                 << "{}";
        QTest::newRow("the usual quorum queue") << "new"
                                                << R"({"x-queue-type": "quorum"})";
        QTest::newRow("a low limit") << "low" << limited;
    }

    void aMoveAndAPurgeTakeOnlyTheirSelection()
    {
        QFETCH(QString, queue);
        QFETCH(QString, settings);
        const std::string name = queue.toStdString();
        rabbit().shop({"declare", name, settings.toStdString()});
        rabbit().shop({"send", name, "plain", "nested", "odd"});
        for (int look = 0; look < 3; ++look) {
            const Program::Ending preview = succeed({"purge", name, "--dry-run"});
            QCOMPARE((preview.out + preview.err).find("has a delivery limit") != std::string::npos,
                     name == "low" || (name == "new" && rabbit().version() == 4));
        }
        succeed({"move", name, "parked", "--where", "PrimaryKey = 'nested 1'", "--yes"});
        QCOMPARE(arrivals("parked"), Texts{"nested 1"});
        succeed({"purge", name, "--where", "PrimaryKey = 'odd 2'", "--yes"});
        QCOMPARE(arrivals(name), Texts{"plain 0"});
        succeed({"dlq", "restore", "2", "--yes"});
        QCOMPARE(arrivals(name), Texts{"odd 2"});
    }

    void onlyWeirsOwnQuorumQueuesArePurgedWithoutTheApi()
    {
        const std::string url = fmt::format("amqp://guest:guest@127.0.0.1:{}", rabbit().port());
        rabbit().shop({"declare", "foreign", limited});
        WEIR_CONTAINS(ctl({"purge", "foreign", "--yes"}, url).err, "?management=");
        if (rabbit().version() == 3)
            return;
        const RabbitBus bus(rabbit(), "[queues.own]");
        rabbit().shop({"send", "own", "plain", "nested"});
        WEIR_CONTAINS(ctl({"peek", "own"}, url).err, "could delete its messages");
        succeed({"purge", "own", "--where", "PrimaryKey = 'plain 0'", "--yes"}, url);
        QCOMPARE(arrivals("own"), Texts{"nested 1"});
    }

    void aDeletionSavesEverythingFirst()
    {
        rabbit().shop({"declare", "gone.dlq", "{}"});
        rabbit().shop({"declare", "gone", limited, "shop", "gone.#"});
        rabbit().shop({"send", "gone", "nested"});
        rabbit().shop({"send", "gone.dlq", "odd"});
        const json::Node deleted =
            succeed({"entity", "delete", "gone", "--confirm", "gone", "--json"}).json();
        QVERIFY(!exists("gone") && !exists("gone.dlq"));
        for (const char *part :
             {"quorum queue", R"("x-delivery-limit":6)", "exchange shop with the key 'gone.#'"})
            WEIR_CONTAINS(contentOf(at(deleted, "definition")), part);
        succeed({"topology", "apply", "--config", at(deleted, "definition")});
        for (const char *job : {"1", "2"})
            succeed({"dlq", "restore", job, "--yes"});
        QCOMPARE(arrivals("gone"), (Texts{"nested 0", "odd 0"}));
    }

    void aDeletionLeavesWhatOthersUse()
    {
        WEIR_CONTAINS(ctl({"entity", "delete", "carbon.dead", "--confirm", "carbon.dead"}).err,
                      "dead letters of carbon");
        {
            const auto workspace = must(workspace::Workspace::open(
                {m_desk->folder.path("other"), {}, rabbit().urlWithApi()}));
            const auto connection = must(workspace->connect({}));
            const auto receiver =
                must(bus::Receiver::open(*connection, "carbon", bus::Receiver::Mode::Plain));
            must(receiver->fetchAtHand(1));
            WEIR_CONTAINS(ctl({"entity", "delete", "carbon", "--confirm", "carbon"}).err,
                          "attached");
        }
        succeed({"entity", "delete", "carbon", "--confirm", "carbon"});
        QVERIFY(!exists("carbon") && exists("carbon.dead"));
    }

    void aChangeKeepsWhatTheOldPolicySaid()
    {
        WEIR_CONTAINS(succeed({"entity", "set", "bills", "time_to_live_seconds=1", "--yes"}).err,
                      "Later changes of billing no longer reach");
        rabbit().shop({"publish", "shop", "bill.due", "{}"});
        waitUntil([&] { return rabbit().shop({"take", "bills.dead"}).size() == 1; });
    }

    void aDeliveryLimitCanBeLifted()
    {
        succeed({"entity", "set", "overruled.dead", "max_deliveries=unlimited", "--yes"});
        rabbit().shop({"send", "overruled.dead", "plain"});
        for (int look = 0; look < 7; ++look)
            rabbit().shop({"look", "overruled.dead"});
        QCOMPARE(arrivals("overruled.dead"), Texts{"plain 0"});
    }

    void aChangeThatCannotHoldIsRefused()
    {
        const auto problemWith = [&](const char *queue, const char *value,
                                     const std::string &url = {}) {
            return ctl({"entity", "set", queue, value, "--yes"}, url).err;
        };
        WEIR_CONTAINS(problemWith("audit", "lock_seconds=5"), "'lock_seconds' cannot be set");
        WEIR_CONTAINS(problemWith("audit", "max_deliveries=5"), "classic queue");
        WEIR_CONTAINS(problemWith("limited.dead", "max_deliveries=9"), "x-delivery-limit = 5");
        rabbit().shop({"watcher"});
        std::string url = rabbit().urlWithApi();
        url.replace(url.find("guest"), 5, "watcher");
        WEIR_CONTAINS(problemWith("audit", "time_to_live_seconds=60", url),
                      "the tag 'policymaker'");
    }

    void anExportIsAProject()
    {
        const std::string file = m_desk->folder.path("shop.toml");
        succeed({"topology", "export", file});
        for (const char *part : {R"(dead_letter_address = "orders.dead")",
                                 R"(forward_dead_letters_to = "undelivered")",
                                 "# It is bound to the topic exchange shop with the key 'order.*'"})
            WEIR_CONTAINS(contentOf(file), part);
        rabbit().deadLetter("orders", {"send", "orders", "nested"});
        succeed({"status", "--config", file});
        succeed({"dlq", "replay", "orders", "--yes", "--config", file});
        QCOMPARE(arrivals("orders"), Texts{"nested 0"});
    }

    void aSearchLooksWhereThatIsHarmless()
    {
        rabbit().shop({"declare", "error", limited});
        rabbit().shop({"declare", "busy", limited});
        rabbit().shop({"send", "mail", "plain"});
        rabbit().shop({"reject", "mail"});
        for (const char *queue : {"error", "busy", "audit"})
            fill(queue, {"plain"});
        awaitListed("undelivered", "active", 1);
        const Program::Ending found = succeed({"search", "plain 0", "--json"});
        Texts places;
        for (const json::Node &hit : found.jsonLines())
            places.push_back(at(hit, "entity"));
        QCOMPARE(places, (Texts{"audit", "error", "undelivered"}));
        WEIR_CONTAINS(found.err, "the messages in busy. It is a quorum queue");
        WEIR_CONTAINS(ctl({"peek", "busy"}).err, "could delete its messages");
        for (const char *queue : {"error", "busy", "audit", "undelivered"})
            QCOMPARE(arrivals(queue), Texts{"plain 0"});
    }
};

WEIR_REGISTER_TEST(RabbitHousekeepingTest)

} // namespace weir::testing

#include "rabbit_housekeeping_test.moc"
