#include "core/message/bodies/gzip.h"
#include "core/project/workspace/looking.h"
#include "core/support/threads/worker.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {

using deadletters::BodyChange;

class BulkEditTest : public QObject
{
    Q_OBJECT

    static Program::Ending ctl(const Desk &desk, const TestBus &bus, Texts arguments)
    {
        arguments.insert(arguments.end(), {"--bus", bus.endpoint().connectionString()});
        return desk.ctl(arguments);
    }

private slots:
    void aPatchLeavesEveryOtherByteAlone_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QByteArray>("patch");
        QTest::addColumn<QByteArray>("expected");
        const auto row = [](const char *name, const char *body, const char *patch,
                            const char *expected) {
            QTest::newRow(name) << QByteArray(body) << QByteArray(patch) << QByteArray(expected);
        };
        row("space and numbers", "{ \"n\": 1.10,\r\n \"c\" : \"UK\" , \"e\":1e400 }", "/c=\"GB\"",
            "{ \"n\": 1.10,\r\n \"c\" : \"GB\" , \"e\":1e400 }");
        row("a mark", "\xEF\xBB\xBF{\"a\":1}", "/a=2", "\xEF\xBB\xBF{\"a\":2}");
        row("an escaped name", "{\"M\\u00FCnchen\":null}", "/München=[1]",
            "{\"M\\u00FCnchen\":[1]}");
        row("an object", "{\"a\":{\"b\":[1,{}]} ,\"z\":\"}\"}", "/a=0", "{\"a\":0 ,\"z\":\"}\"}");
        row("the last array", "{\"a\":[ [1], 2 ]\n}", "/a=0", "{\"a\":0\n}");
        row("an item", "[{\"a\":1},{\"a\":1}]", "/1/a=true", "[{\"a\":1},{\"a\":true}]");
        row("equals signs", "{\"a=b\":1}", "/a=b=\"c=d\"", "{\"a=b\":\"c=d\"}");
        row("a name twice", "{\"a\":1,\"a\":2}", "/a=3", "{\"a\":1,\"a\":3}");
        row("nothing there", "{\"a\":1}", "/a/b=1", "The edit does not fit: the body has no /a/b.");
        row("a lone number", "7", "/a=1", "The edit does not fit: the body has no /a.");
        row("not JSON", "<a/>", "/a=1", "The edit does not fit: the body is not JSON.");
        row("bare text", "{}", "/c=GB",
            "The value for /c is not JSON. Text needs double quotes: \"GB\".");
    }

    void aPatchLeavesEveryOtherByteAlone()
    {
        QFETCH(QByteArray, body);
        QFETCH(QByteArray, patch);
        QFETCH(QByteArray, expected);
        std::string text = body.toStdString();
        const Result<> applied =
            BodyChange::parsePatch(patch.toStdString()).and_then([&](const BodyChange &change) {
                return change.applyTo(text);
            });
        QCOMPARE(applied ? text : applied.error().message, expected.toStdString());
    }

    void lettersThatAnEditDoesNotFitAreCountedAndStay()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q",
             withBodies({R"({"c":"UK","n":"old old"})", bodies::gzip(R"({"n":"old", "c":1})"),
                         R"({"n":"old"})", R"({"c":1,"n":"new"})"}));
        const Desk desk;
        const Program::Ending ending = ctl(desk, bus,
                                           {"dlq", "replay", "--patch", R"(/c="GB")", "--replace",
                                            "old", "-new", "q", "--yes", "--json"});
        WEIR_CONTAINS(ending.err, R"(c: "UK" → "GB", n: "old old" → "-new -new")");
        WEIR_CONTAINS(ending.err, "1 message: The edit does not fit: the body has no /c.");
        WEIR_CONTAINS(ending.err, "1 message: The edit does not fit: the body has no 'old'.");
        QCOMPARE(fmt::format("{} {} {}", ending.status, at(ending.json(), "done"),
                             at(ending.json(), "failed")),
                 "1 2 2");
        const std::vector<Message> copies = peekAll(*bus, "q");
        QCOMPARE(copies.at(0).body().bytes, R"({"c":"GB","n":"-new -new"})");
        QCOMPARE(must(bodies::gunzip(copies.at(1).body().bytes)), R"({"n":"-new", "c":"GB"})");
        QCOMPARE(countsOf(*bus, "q").deadLetters, 2);
        WEIR_CONTAINS(at(ctl(desk, bus, {"dlq", "history", "--json"}).json(), "edit"),
                      R"(/c = "GB", 'old' replaced by '-new')");
        WEIR_CONTAINS(
            ctl(desk, bus, {"dlq", "replay", "q", "--replace", "\"n\"", "n", "--dry-run"}).out,
            "would no longer be JSON");
        QCOMPARE(ctl(desk, bus, {"dlq", "replay", "q", "--replace", "", "x", "--yes"}).status, 2);
    }

    void anImportThatRepeatsIsNoticed()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", identified({"a", "b", "c"}));
        const Desk desk;
        const std::string file = desk.folder.path("letters.jsonl");
        ctl(desk, bus, {"dlq", "export", "q", file});
        ctl(desk, bus, {"dlq", "discard", "q", "--sequence", "2", "--yes"});
        const std::string first = ctl(desk, bus, {"dlq", "import", "q", file}).err;
        WEIR_CONTAINS(first, "The originals of 2 messages are still dead letters of q");
        QVERIFY(first.find("already imported") == std::string::npos);
        ctl(desk, bus, {"dlq", "discard", "q", "--yes"});
        const std::string second =
            ctl(desk, bus,
                {"dlq", "import", "q",
                 desk.folder.write("renamed.jsonl", desk.folder.read("letters.jsonl")),
                 "--dry-run"})
                .out;
        WEIR_CONTAINS(second, "Job 2 has already imported 3 of these");
        QVERIFY(second.find("originals") == std::string::npos);
    }

    void rulesAreAppliedWithoutMissingAMessage()
    {
        const TestBus bus("[topics.t.subscriptions.failed]\nfilter = \"Kind IS NULL\"");
        const std::string other = "t/Subscriptions/other";
        bury(*bus, "t/Subscriptions/failed", withBodies({"letter"}));
        must(must((*bus).catalog({}))
                 ->create({.kind = dialect::EntityKind::Subscription, .path = other}));
        const Desk desk;
        WEIR_CONTAINS(ctl(desk, bus, {"dlq", "replay", "t/Subscriptions/failed", "--yes"}).err,
                      "--apply-rules");
        Texts sent;
        {
            const Worker sender("sender", [&](const std::stop_token &stop) {
                const auto connection = bus.connect();
                const auto link = must(bus::Sender::open(*connection, "t"));
                while (!stop.stop_requested()) {
                    Message live =
                        Message::withBody(sent.emplace_back(std::to_string(sent.size())));
                    live.setProperty("Kind", Value::text("live"));
                    must(connection->await(link->send(live)));
                }
            });
            waitUntil([&] { return countsOf(*bus, other).active > 0; });
            QCOMPARE(ctl(desk, bus,
                         {"dlq", "replay", "t/Subscriptions/failed", "--yes", "--apply-rules"})
                         .status,
                     0);
        }
        QCOMPARE(bodiesOf(peekAll(*bus, other)), sent);
        QCOMPARE(bodiesOf(peekAll(*bus, "t/Subscriptions/failed")), Texts{"letter"});
        const std::vector<dialect::Rule> rules = must(workspace::describe(*bus, other, {})).rules;
        QCOMPARE(rules.size(), 1U);
        QCOMPARE(rules[0].name, "$Default");
        const json::Node change = ctl(desk, bus, {"dlq", "history", "1", "--json"}).json();
        QCOMPARE(at(change, "change"), "Change the rule $Default of " + other);
        WEIR_CONTAINS(json::compact(change), "(was 1=1)");
    }
};

WEIR_REGISTER_TEST(BulkEditTest)

} // namespace weir::testing

#include "bulk_edit_test.moc"
