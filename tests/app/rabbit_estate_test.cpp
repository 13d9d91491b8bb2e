#include "core/project/workspace/error_queues.h"
#include "core/project/workspace/workspace.h"
#include "tests/support/rabbit_shop.h"

namespace weir::testing {

class RabbitEstateTest : public QObject
{
    Q_OBJECT

    std::optional<RabbitShop> m_rabbit;

private slots:
    void initTestCase()
    {
        WEIR_NEEDS_RABBIT();
        m_rabbit.emplace(4);
    }

    void cleanupTestCase() { m_rabbit.reset(); }

    void allQueuesAreListedWithTheirDeadLetters()
    {
        m_rabbit->deadLetter("bills", {"publish", "shop", "bill.due", "{}"});
        std::map<std::string, std::string> letters;
        waitUntil([&] {
            const json::Node status = m_rabbit->ctl({"status", "--json"}).json();
            for (const json::Node &entity : status["entities"].children)
                letters[entity["path"].text] = entity["dead_letters"].text;
            return letters["bills"] == "1";
        });
        QCOMPARE(letters.at("orders") + letters.at("audit") + letters.at("split"), "00null");
        QVERIFY(!letters.contains("orders.dead") && !letters.contains("bills.dead"));
        QVERIFY(letters.contains("undelivered") && letters.contains("jobs")
                && letters.contains("jobs.wait"));

        const json::Node bills = m_rabbit->ctl({"entity", "show", "bills", "--json"}).json();
        QCOMPARE(at(bills, "settings/policy"), "billing");
        QCOMPARE(at(bills, "settings/bindings"), "shop (bill.due)");
        QCOMPARE(at(bills, "settings/dead_letters_go_to"), "bills.dead");
        WEIR_CONTAINS(m_rabbit->ctl({"entity", "show", "bills"}).out, "Dead letters go to");
        QCOMPARE(at(m_rabbit->ctl({"dlq", "replay", "bills", "--yes", "--json"}).json(), "done"),
                 "1");
        QCOMPARE(m_rabbit->shop({"take", "bills"}).size(), 1);
    }

    void anErrorQueueIsFoundByItsHeadersWhereALookIsHarmless()
    {
        m_rabbit->shop({"declare", "failures", "{}"});
        m_rabbit->shop(
            {"declare", "replicated", R"({"x-queue-type": "quorum", "x-delivery-limit": -1})"});
        std::vector<dialect::EntityStatus> entities;
        for (const char *queue : {"failures", "replicated"}) {
            m_rabbit->shop(
                {"publish", "", queue, R"({"headers": {"rbs2-error-details": "boom"}})"});
            entities.push_back({{.path = queue}, {.active = 1}});
        }
        const Scratch folder;
        const auto desk =
            must(workspace::Workspace::open({folder.path("data"), {}, m_rabbit->urlWithApi()}));
        must(desk->learnCapabilities({}));
        workspace::ErrorQueues queues;
        queues.update(*desk, entities, workspace::ErrorQueues::Among::All, {});
        QVERIFY(queues.found() == (std::map<std::string, std::string>{{"failures", "Rebus"}}));
        const Program::Ending groups =
            m_rabbit->ctl({"dlq", "groups", "failures", "--collected", "--json"});
        QCOMPARE(at(groups.jsonLines().at(0), "first"), "null");
        for (const char *queue : {"failures", "replicated"})
            QCOMPARE(m_rabbit->shop({"take", queue}).size(), 1);
    }

    void withoutTheApiAnArgumentIsFollowedAndAPolicyIsUnknown()
    {
        m_rabbit->deadLetter("orders", {"publish", "", "orders", "{}"});
        const std::string url = m_rabbit->url();
        QCOMPARE(m_rabbit->countOf("orders", "dead_letters", url)
                     + m_rabbit->countOf("bills", "dead_letters", url),
                 "1null");
        WEIR_CONTAINS(m_rabbit->ctl({"dlq", "list", "bills"}, url).err, "cannot tell which queue");
        QCOMPARE(
            at(m_rabbit->ctl({"dlq", "replay", "orders", "--yes", "--json"}, url).json(), "done"),
            "1");
        QCOMPARE(m_rabbit->shop({"take", "orders"}).size(), 1);
    }

    void aProjectMayNameTheDeadLetterQueue()
    {
        m_rabbit->deadLetter("bills", {"publish", "shop", "bill.due", "{}"});
        const Scratch folder;
        const std::string project =
            folder.write("p.toml", "[queues.bills]\ndead_letter_address = 'bills.dead'");
        QCOMPARE(at(m_rabbit
                        ->ctl({"dlq", "replay", "bills", "--yes", "--json", "--config", project},
                              m_rabbit->url())
                        .json(),
                    "done"),
                 "1");
        QCOMPARE(m_rabbit->shop({"take", "bills"}).size(), 1);
    }

    void aCopyReachesItsQueueAloneAndThePreviewSaysHowItDiffers()
    {
        const std::string id = "urn:uuid:1b4e28ba-2fa1-11d2-883f-0016d3cca427";
        m_rabbit->deadLetter(
            "orders",
            {"publish", "shop", "order.eu",
             "{\"message_id\":\"" + id + "\",\"user_id\":\"till\",\"headers\":{\"n\":7}}", "till"});
        QCOMPARE(m_rabbit->shop({"take", "audit"}).size(), 1);
        const Program::Ending preview = m_rabbit->ctl({"dlq", "replay", "orders", "--dry-run"});
        WEIR_CONTAINS(preview.out + preview.err, "keeps its routing key");
        WEIR_CONTAINS(preview.out + preview.err, "Only till may send");

        QCOMPARE(m_rabbit->ctl({"dlq", "replay", "orders", "--yes"}).status, 0);
        const json::Node copy = m_rabbit->shop({"take", "orders"}).at(0);
        QCOMPARE(at(copy, "headers/WeirOriginalId"), id);
        QCOMPARE(at(copy, "headers/x-weir-original-user-id") + at(copy, "user_id"), "tillnull");
        QCOMPARE(at(copy, "headers/x-weir-original-exchange") + at(copy, "key"), "shoporder.eu");
        QCOMPARE(at(copy, "headers/n"), "7");
        QCOMPARE(m_rabbit->shop({"take", "audit"}).size(), 0);
    }

    void aKeyThatNamesAnotherQueueIsNotKept()
    {
        m_rabbit->deadLetter("orders", {"publish", "shop", "order.old", "{}"});
        QCOMPARE(m_rabbit->shop({"take", "audit"}).size(), 1);
        for (const std::string &url : {m_rabbit->urlWithApi(), m_rabbit->url()}) {
            const Program::Ending preview =
                m_rabbit->ctl({"dlq", "replay", "orders", "--dry-run"}, url);
            WEIR_CONTAINS(preview.out + preview.err, "queue's name as routing key");
        }
        QCOMPARE(m_rabbit->ctl({"dlq", "replay", "orders", "--yes"}).status, 0);
        const json::Node copy = m_rabbit->shop({"take", "orders"}).at(0);
        QCOMPARE(at(copy, "key") + ' ' + at(copy, "headers/x-weir-original-routing-key"),
                 "orders order.old");
        QCOMPARE(m_rabbit->shop({"take", "order.old"}).size(), 0);
    }

    // Its dead-letter exchange goes by the key, and would drop one that had the queue's name.
    void aCopyThatFailsAgainIsADeadLetterAgain()
    {
        m_rabbit->deadLetter("bills", {"publish", "shop", "bill.due", "{}"});
        for (int round = 0; round < 2; ++round) {
            QCOMPARE(
                at(m_rabbit->ctl({"dlq", "replay", "bills", "--yes", "--json"}).json(), "done"),
                "1");
            m_rabbit->deadLetter("bills", {"look", "bills"});
        }
        QCOMPARE(
            at(m_rabbit->shop({"take", "bills.dead"}).at(0), "headers/x-weir-original-exchange"),
            "shop");
    }

    void aCcHeaderBringsNoFurtherRecipient()
    {
        m_rabbit->deadLetter("carbon",
                             {"publish", "", "carbon", "{\"headers\":{\"CC\":[\"onlooker\"]}}"});
        QCOMPARE(m_rabbit->shop({"take", "onlooker"}).size(), 1);
        const Program::Ending preview = m_rabbit->ctl({"dlq", "replay", "carbon", "--dry-run"});
        WEIR_CONTAINS(preview.out + preview.err, "The header CC is left out");
        QCOMPARE(m_rabbit->ctl({"dlq", "replay", "carbon", "--yes"}).status, 0);
        QCOMPARE(m_rabbit->shop({"take", "carbon"}).size(), 1);
        QCOMPARE(m_rabbit->shop({"take", "onlooker"}).size(), 0);
    }

    void aStagePassesAnotherUsersMessageToAnOldClient()
    {
        const RabbitBus bus(*m_rabbit,
                            "[queues.from]\n[queues.to]\n[[consumer]]\nname = 'pass'\nfrom = "
                            "'from'\nto = 'to'\nhandler = 'forward'");
        const std::string id = "urn:uuid:1b4e28ba-2fa1-11d2-883f-0016d3cca427";
        m_rabbit->shop({"publish", "", "from",
                        "{\"message_id\":\"" + id
                            + "\",\"user_id\":\"till\",\"headers\":{\"CC\":[\"onlooker\"]}}",
                        "till"});
        QCOMPARE(Program(bus.with({"run", "--until-idle"})).finish().status, 0);
        QCOMPARE(at(m_rabbit->shop({"take", "to"}).at(0), "headers/WeirInputId"), id);
        QCOMPARE(m_rabbit->shop({"take", "onlooker"}).size(), 1);
    }

    void sharedDeadLettersReturnEachToItsOwnQueue()
    {
        for (const char *queue : {"mail", "sms"}) {
            m_rabbit->shop({"publish", "", queue, "{}"});
            m_rabbit->shop({"reject", queue});
        }
        waitUntil([&] { return m_rabbit->countOf("undelivered", "active") == "2"; });
        WEIR_CONTAINS(m_rabbit->ctl({"dlq", "list", "mail"}).err,
                      "dlq list undelivered --collected");
        QCOMPARE(m_rabbit->ctl({"dlq", "replay", "undelivered", "--collected", "--yes"}).status, 0);
        QCOMPARE(m_rabbit->countOf("mail", "active") + m_rabbit->countOf("sms", "active"), "11");
    }

    void aParkedMessageReturnsToTheQueueThatFailed()
    {
        WEIR_CONTAINS(m_rabbit->ctl({"dlq", "list", "jobs.wait"}).err, "may be a live queue");
        m_rabbit->shop({"publish", "", "jobs", "{}"});
        m_rabbit->shop({"reject", "jobs"});
        waitUntil([&] { return m_rabbit->countOf("jobs", "active") == "1"; });
        m_rabbit->shop({"park", "jobs"});
        QCOMPARE(
            at(m_rabbit->ctl({"dlq", "list", "parked", "--collected", "--json"}).json(), "reason"),
            "rejected");
        const Program::Ending replay =
            m_rabbit->ctl({"dlq", "replay", "parked", "--collected", "--yes"});
        WEIR_CONTAINS(replay.out + replay.err, "Replay 1 message to jobs on");
        QCOMPARE(m_rabbit->shop({"take", "jobs"}).size(), 1);
    }

    void anApiThatIsNamedMustAnswer()
    {
        const std::string user = QString::fromStdString(m_rabbit->urlWithApi())
                                     .replace("guest:", "queues:")
                                     .toStdString();
        WEIR_CONTAINS(m_rabbit->ctl({"status"}, user).err, "the tag 'management'");
        const Program::Ending clear =
            m_rabbit->ctl({"status"}, QString::fromStdString(m_rabbit->urlWithApi())
                                          .replace("amqp:", "amqps:")
                                          .toStdString());
        QCOMPARE(clear.status, 2);
        WEIR_CONTAINS(clear.err, "https://HOST:15671");
    }
};

WEIR_REGISTER_TEST(RabbitEstateTest)

} // namespace weir::testing

#include "rabbit_estate_test.moc"
