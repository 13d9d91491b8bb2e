#include "tests/support/desk.h"
#include "tests/support/rabbit.h"
#include "tests/support/testing.h"

namespace weir::testing {

/// A RabbitMQ that others built, whose applications speak AMQP 0-9-1.
class RabbitEstateTest : public QObject
{
    Q_OBJECT

    std::optional<Rabbit> m_rabbit;

    std::vector<json::Node> shop(Texts arguments) const
    {
        arguments.insert(arguments.begin(),
                         {inSource("tests/interop/shop.py"), std::to_string(m_rabbit->port()),
                          std::to_string(m_rabbit->managementPort())});
        const Program::Ending ending = Program(arguments, {.name = "/usr/bin/python3"}).finish();
        if (ending.status != 0)
            giveUp(ending.err);
        return ending.jsonLines();
    }

    std::string apiUrl() const
    {
        return fmt::format("{}?management=http://127.0.0.1:{}/", m_rabbit->url(),
                           m_rabbit->managementPort());
    }

    Program::Ending ctl(Texts arguments, const std::string &url = {}) const
    {
        arguments.insert(arguments.end(), {"--bus", url.empty() ? apiUrl() : url});
        return Desk().ctl(arguments);
    }

    std::string countOf(const std::string &queue, const std::string &count,
                        const std::string &url = {}) const
    {
        return ctl({"status", queue, "--json"}, url).json()["entities"].children.at(0)[count].text;
    }

    void deadLetter(const std::string &queue, const Texts &publishing) const
    {
        const int before = std::stoi(countOf(queue, "dead_letters"));
        Texts arguments{"publish"};
        arguments.insert(arguments.end(), publishing.begin(), publishing.end());
        shop(arguments);
        shop({"reject", queue});
        waitUntil([&] { return std::stoi(countOf(queue, "dead_letters")) > before; });
    }

private slots:
    void initTestCase()
    {
        WEIR_NEEDS_RABBIT();
        m_rabbit.emplace(Rabbit::Plugins::Management);
        shop({"build"});
        waitUntil([&] {
            return at(ctl({"entity", "show", "overruled.dead", "--json"}).json(), "settings/policy")
                   == "careful";
        });
    }

    void cleanupTestCase() { m_rabbit.reset(); }

    void allQueuesAreListedWithTheirDeadLetters()
    {
        deadLetter("bills", {"shop", "bill.due", "{}"});
        std::map<std::string, std::string> letters;
        waitUntil([&] {
            const json::Node status = ctl({"status", "--json"}).json();
            for (const json::Node &entity : status["entities"].children)
                letters[entity["path"].text] = entity["dead_letters"].text;
            return letters["bills"] == "1";
        });
        QCOMPARE(letters.at("orders") + letters.at("audit") + letters.at("split"), "00null");
        QVERIFY(!letters.contains("orders.dead") && !letters.contains("bills.dead"));
        QVERIFY(letters.contains("undelivered") && letters.contains("jobs")
                && letters.contains("jobs.wait"));

        const json::Node bills = ctl({"entity", "show", "bills", "--json"}).json();
        QCOMPARE(at(bills, "settings/policy"), "billing");
        QCOMPARE(at(bills, "settings/bindings"), "shop (bill.due)");
        QCOMPARE(at(bills, "settings/dead_letters_go_to"), "bills.dead");
        QCOMPARE(at(ctl({"dlq", "replay", "bills", "--yes", "--json"}).json(), "done"), "1");
        QCOMPARE(shop({"take", "bills"}).size(), 1);
    }

    void withoutTheApiAnArgumentIsFollowedAndAPolicyIsUnknown()
    {
        deadLetter("orders", {"", "orders", "{}"});
        const std::string url = m_rabbit->url();
        QCOMPARE(countOf("orders", "dead_letters", url) + countOf("bills", "dead_letters", url),
                 "1null");
        WEIR_CONTAINS(ctl({"dlq", "list", "bills"}, url).err, "cannot tell which queue");
        QCOMPARE(at(ctl({"dlq", "replay", "orders", "--yes", "--json"}, url).json(), "done"), "1");
        QCOMPARE(shop({"take", "orders"}).size(), 1);
    }

    void aProjectMayNameTheDeadLetterQueue()
    {
        deadLetter("bills", {"shop", "bill.due", "{}"});
        const Scratch folder;
        const std::string project =
            folder.write("p.toml", "[queues.bills]\ndead_letter_address = 'bills.dead'");
        QCOMPARE(at(ctl({"dlq", "replay", "bills", "--yes", "--json", "--config", project},
                        m_rabbit->url())
                        .json(),
                    "done"),
                 "1");
        QCOMPARE(shop({"take", "bills"}).size(), 1);
    }

    void aCopyReachesItsQueueAloneAndThePreviewSaysHowItDiffers()
    {
        const std::string id = "urn:uuid:1b4e28ba-2fa1-11d2-883f-0016d3cca427";
        deadLetter("orders",
                   {"shop", "order.eu",
                    "{\"message_id\":\"" + id + "\",\"user_id\":\"till\",\"headers\":{\"n\":7}}",
                    "till"});
        QCOMPARE(shop({"take", "audit"}).size(), 1);
        const Program::Ending preview = ctl({"dlq", "replay", "orders", "--dry-run"});
        WEIR_CONTAINS(preview.out + preview.err, "queue's name as routing key");
        WEIR_CONTAINS(preview.out + preview.err, "Only till may send");

        QCOMPARE(ctl({"dlq", "replay", "orders", "--yes"}).status, 0);
        const json::Node copy = shop({"take", "orders"}).at(0);
        QCOMPARE(at(copy, "headers/WeirOriginalId"), id);
        QCOMPARE(at(copy, "headers/x-weir-original-user-id") + at(copy, "user_id"), "tillnull");
        QCOMPARE(at(copy, "headers/x-weir-original-exchange")
                     + at(copy, "headers/x-weir-original-routing-key"),
                 "shoporder.eu");
        QCOMPARE(at(copy, "headers/n"), "7");
        QCOMPARE(shop({"take", "audit"}).size(), 0);
    }

    void aCcHeaderBringsNoFurtherRecipient()
    {
        deadLetter("carbon", {"", "carbon", "{\"headers\":{\"CC\":[\"onlooker\"]}}"});
        QCOMPARE(shop({"take", "onlooker"}).size(), 1);
        const Program::Ending preview = ctl({"dlq", "replay", "carbon", "--dry-run"});
        WEIR_CONTAINS(preview.out + preview.err, "The header CC is left out");
        QCOMPARE(ctl({"dlq", "replay", "carbon", "--yes"}).status, 0);
        QCOMPARE(shop({"take", "carbon"}).size(), 1);
        QCOMPARE(shop({"take", "onlooker"}).size(), 0);
    }

    void aStagePassesAnotherUsersMessageToAnOldClient()
    {
        const RabbitBus bus(*m_rabbit,
                            "[queues.from]\n[queues.to]\n[[consumer]]\nname = 'pass'\nfrom = "
                            "'from'\nto = 'to'\nhandler = 'forward'");
        const std::string id = "urn:uuid:1b4e28ba-2fa1-11d2-883f-0016d3cca427";
        shop({"publish", "", "from",
              "{\"message_id\":\"" + id
                  + "\",\"user_id\":\"till\",\"headers\":{\"CC\":[\"onlooker\"]}}",
              "till"});
        QCOMPARE(Program(bus.with({"run", "--until-idle"})).finish().status, 0);
        QCOMPARE(at(shop({"take", "to"}).at(0), "headers/WeirInputId"), id);
        QCOMPARE(shop({"take", "onlooker"}).size(), 1);
    }

    void sharedDeadLettersReturnEachToItsOwnQueue()
    {
        for (const char *queue : {"mail", "sms"}) {
            shop({"publish", "", queue, "{}"});
            shop({"reject", queue});
        }
        waitUntil([&] { return countOf("undelivered", "active") == "2"; });
        WEIR_CONTAINS(ctl({"dlq", "list", "mail"}).err, "dlq list undelivered --collected");
        QCOMPARE(ctl({"dlq", "replay", "undelivered", "--collected", "--yes"}).status, 0);
        QCOMPARE(countOf("mail", "active") + countOf("sms", "active"), "11");
    }

    void aParkedMessageReturnsToTheQueueThatFailed()
    {
        WEIR_CONTAINS(ctl({"dlq", "list", "jobs.wait"}).err, "may be a live queue");
        shop({"publish", "", "jobs", "{}"});
        shop({"reject", "jobs"});
        waitUntil([&] { return countOf("jobs", "active") == "1"; });
        shop({"park", "jobs"});
        QCOMPARE(at(ctl({"dlq", "list", "parked", "--collected", "--json"}).json(), "reason"),
                 "rejected");
        const Program::Ending replay = ctl({"dlq", "replay", "parked", "--collected", "--yes"});
        WEIR_CONTAINS(replay.out + replay.err, "Replay 1 message to jobs on");
        QCOMPARE(shop({"take", "jobs"}).size(), 1);
    }

    void aQuorumQueueIsReadOnlyIfNoLookCanDeleteALetter()
    {
        for (const char *queue : {"free", "limited", "overruled"})
            deadLetter(queue, {"", queue, "{}"});
        for (int look = 0; look < 22; ++look) // Beyond the default limit.
            QCOMPARE(ctl({"dlq", "list", "free", "--json"}).jsonLines().size(), 1);
        QCOMPARE(at(ctl({"dlq", "replay", "free", "--yes", "--json"}).json(), "done"), "1");
        for (const char *queue : {"limited", "overruled"})
            WEIR_CONTAINS(ctl({"dlq", "list", queue}).err, "could delete its messages");
        WEIR_CONTAINS(ctl({"dlq", "list", "free"}, m_rabbit->url()).err,
                      "could delete its messages");
    }

    void anApiThatIsNamedMustAnswer()
    {
        const std::string user =
            QString::fromStdString(apiUrl()).replace("guest:", "queues:").toStdString();
        WEIR_CONTAINS(ctl({"status"}, user).err, "the tag 'management'");
        const Program::Ending clear = ctl(
            {"status"}, QString::fromStdString(apiUrl()).replace("amqp:", "amqps:").toStdString());
        QCOMPARE(clear.status, 2);
        WEIR_CONTAINS(clear.err, "https://HOST:15671");
    }
};

WEIR_REGISTER_TEST(RabbitEstateTest)

} // namespace weir::testing

#include "rabbit_estate_test.moc"
