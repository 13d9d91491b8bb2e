#include "core/operations/feeds/send.h"

#include "core/operations/feeds/key_change.h"
#include "tests/support/desk.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/support/testing.h"

namespace weir::testing {

/// A desk whose project has a stage from "in" to "out".
struct SendingDesk : Desk
{
    explicit SendingDesk(const std::string &project = stageProject())
    {
        folder.write("weir.toml", project);
    }

    Program::Ending run(Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--config", folder.path("weir.toml")});
        return ctl(arguments);
    }

    Program::Ending sendText(std::string_view text, Texts options) const
    {
        options.insert(options.begin(),
                       {"send", "in", folder.write("feed", text), "--process", "P"});
        return run(options);
    }

    std::vector<json::Node> waiting() const { return run({"peek", "in", "--json"}).jsonLines(); }
};

namespace {

feeds::CheckedFeed checkedSnapshot(const std::string &path, const char *key = "id")
{
    return must(feeds::check(
        {.paths = {path}, .process = "P", .records = {.keyFields = {key}}, .isSnapshot = true},
        [](std::int64_t, std::int64_t) {}, {}));
}

} // namespace

class SendTest : public QObject
{
    Q_OBJECT

private slots:
    void aSnapshotHasEachKeyOnceAndEndsWithItsSize()
    {
        const SendingDesk desk;
        const Texts snapshot{"--key", "id", "--snapshot", "--json"};
        std::string table = "id,v\n";
        for (int id = 0; id < 3000; ++id)
            table += fmt::format("{},a\n", id);
        const Program::Ending twice = desk.sendText(table + "1,b\n", snapshot);
        QCOMPARE(twice.status, 2);
        WEIR_CONTAINS(twice.err, "line 3002: the key '1' is also on line 3,");
        QCOMPARE(desk.sendText("id,v\n", snapshot).status, 2);
        WEIR_CONTAINS(desk.sendText("id,v\nBP,5\nTotal,9\n", snapshot).err, "too doubtful");

        const Program::Ending sent = desk.sendText("id,v\n1,a\n1,a\n2,b\n2,b\n", snapshot);
        WEIR_CONTAINS(sent.err, "does not have deletions = true");
        const std::vector<json::Node> rows = desk.waiting();
        QCOMPARE(rows.size(), 2U);
        for (const json::Node &row : rows)
            QCOMPARE(at(row, "properties/WeirSnapshot"), at(sent.json(), "feed"));
        QCOMPARE(at(rows[0], "properties/WeirFeedKey"), "id");
        QCOMPARE(at(rows[0], "properties/WeirFeedSize"), "(missing)");
        QCOMPARE(at(rows[1], "properties/WeirFeedSize"), "2");
    }

    void aFileThatChangesWhileItIsSentGetsNoSize()
    {
        const TestBus bus(stageProject());
        const feeds::CheckedFeed checked =
            checkedSnapshot(bus.folder().write("f.csv", "id\n1\n2\n"));
        const auto overwrite = [&bus](std::int64_t, std::int64_t) {
            bus.folder().write("f.csv", "id\n1\n2\n3\n");
        };
        const feeds::SendReport report = feeds::send(checked, *bus, "in", overwrite, {});
        WEIR_CONTAINS(problemOf(report.outcome), "changed");
        QCOMPARE(propertiesOf(peekAll(*bus, "in"), "PrimaryKey"), Texts{"1"});
    }

    void aResumedFeedRepeatsItsMessageIds()
    {
        const TestBus bus(stageProject());
        const feeds::CheckedFeed checked =
            checkedSnapshot(bus.folder().write("f.csv", "id\n1\n2\n3\n"));
        for (const std::int64_t accepted : {0, 2}) {
            std::int64_t heard = 0;
            const auto hear = [&heard](std::int64_t count) {
                heard = count;
                return Result<>();
            };
            must(feeds::send(checked, *bus, "in", [](std::int64_t, std::int64_t) {}, {},
                             {"monday", accepted, hear})
                     .outcome);
            QCOMPARE(heard, 3);
        }
        const std::vector<Message> rows = peekAll(*bus, "in");
        QCOMPARE(propertiesOf(rows, "PrimaryKey"), (Texts{"1", "2", "3", "3"}));
        QCOMPARE(idOf(rows[3]), idOf(rows[2]));
        QVERIFY(idOf(rows[1]) != idOf(rows[2]));
        QCOMPARE(propertyOf(rows[3], "WeirFeedSize"), "3");
    }

    void aPipeIsReadAndNamedInErrors()
    {
        const Desk desk;
        const auto pipe = [&desk](const std::string &text) {
            return Program({"--data", desk.folder.path("data"), "send", "worker-queue", "-",
                            "--json", "--process", "P", "--key", "order", "--key", "line"})
                .feed(text)
                .finish();
        };
        const Program::Ending sent = pipe("order,line\n7,1\n7,2\n");
        QCOMPARE(at(sent.json(), "sent") + sent.err, "2");
        WEIR_CONTAINS(pipe("order,line\n7,1\n7\n").err, "weirctl: standard input, line 3");
    }

    void aRecordMayBeAsLargeAsItsEntityAllows()
    {
        const SendingDesk desk("[queues.in]\nmax_message_kilobytes = 2048");
        const auto sendSome = [&desk](std::size_t bytes) {
            return desk.sendText("id,v\n1," + std::string(bytes, 'x'), {"--key", "id"});
        };
        QCOMPARE(sendSome(1'500'000).out, "Sent 1 message to in.\n");
        const Program::Ending refused = sendSome(2 << 20);
        QCOMPARE(refused.status, 2);
        WEIR_CONTAINS(refused.err, "2,09");
    }

    void anIgnoredPointerThatMatchesNothingIsReported()
    {
        const SendingDesk desk(
            stageProject("compare = 'json'\nignore = ['/exportedAt', '/lines/*/at']"));
        const Program::Ending sent = desk.sendText(
            R"({"id":1,"ExportedAt":1} {"id":2,"lines":[{},{"at":1}]})", {"--key", "id"});
        QCOMPARE(sent.err, "Warning: The stage stage ignores /exportedAt, which no record of "
                           "this feed has. Did you mean /ExportedAt?\n");
    }

    void anotherKeyNeedsConsent()
    {
        const SendingDesk desk;
        const char *table = "id,name\n1,Bolt\n";
        QCOMPARE(desk.sendText(table, {"--key", "id"}).status, 0);
        QCOMPARE(desk.sendText(table, {"--key", "/ID"}).status, 0);
        const Program::Ending refused = desk.sendText(table, {"--key", "name"});
        QCOMPARE(refused.status, 2);
        WEIR_CONTAINS(refused.err, "this feed has 'name'");
        WEIR_CONTAINS(refused.err, "--yes");
        QCOMPARE(desk.sendText(table, {"--key", "name", "--yes"}).status, 0);
        QCOMPARE(desk.sendText(table, {"--key", "name"}).status, 0);
        QCOMPARE(desk.waiting().size(), 4U);
    }

    void aDryRunSaysWhatWouldChange()
    {
        const SendingDesk desk(stageProject("compare = 'json'\ndeletions = true"));
        desk.sendText("id,price\n1,5\n2,5\n3,5\n", {"--key", "id", "--snapshot"});
        desk.run({"run", "--until-idle"});
        const Program::Ending preview =
            desk.sendText("id,price\n1,5\n2,6\n4,5\n", {"--key", "id", "--snapshot", "--dry-run"});
        WEIR_CONTAINS(preview.out, "1 new, 1 changed, 1 unchanged, 1 gone.");
        WEIR_CONTAINS(preview.out, "would wait for a person");
        WEIR_CONTAINS(preview.out, R"(price: "5" → "6")");
        QCOMPARE(desk.waiting().size(), 0U);
        const Program::Ending lost =
            desk.run({"send", "nosuch", desk.folder.path("feed"), "--dry-run"});
        QVERIFY(lost.status != 0);
        WEIR_CONTAINS(lost.err, "nosuch");
    }

    void anUnrecordedKeyIsToldFromNewKeys()
    {
        for (const bool bodiesTell : {true, false}) {
            const TestBus bus(stageProject());
            std::vector<Message> old;
            for (const char *id : {"1", "2", "3", "4", "5"})
                old.push_back(
                    keyed(id, bodiesTell ? fmt::format(R"({{"id":{},"v":"x"}})", id) : "{}"));
            send(*bus, "in", old);
            bus.runUntilIdle();
            const auto question = [&bus](const char *key, const char *table) {
                return feeds::keyChangeOf(checkedSnapshot(bus.folder().write("f.csv", table), key),
                                          *bus, "in", {})
                    .value_or("");
            };
            const char *whole = "id,v\n1,1\n2,b\n3,c\n4,d\n5,e\n";
            WEIR_CONTAINS(question("v", whole), "has the key 'id'");
            QCOMPARE(question("id", whole), "");
            QCOMPARE(question("id", "id,v\n9,2\n"), "");
        }
    }

    void aKeyChangedAtAnotherDeskIsNoticed()
    {
        TestBus bus(stageProject());
        const Scratch elsewhere;
        const std::string file = bus.folder().write("f.csv", "id,v\n1,a\n");
        const auto sendFrom = [&file](const workspace::Workspace &desk, const char *key) {
            must(feeds::send(checkedSnapshot(file, key), desk, "in",
                             [](std::int64_t, std::int64_t) {}, {})
                     .outcome);
        };
        sendFrom(*bus, "id");
        bus.advanceClock(std::chrono::seconds(5));
        sendFrom(*deskAt(elsewhere.path("data"), *bus), "v");
        bus.runUntilIdle();
        WEIR_CONTAINS(feeds::keyChangeOf(checkedSnapshot(file), *bus, "in", {}).value_or(""),
                      "the key 'v' in its last feed");
        QVERIFY(!feeds::keyChangeOf(checkedSnapshot(file, "v"), *bus, "in", {}));
    }

    void anotherDeskGoesByTheEnginesKeysAndLedger()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        const EngineElsewhere server(bus);
        Message marked = keyed("1", "{}");
        marked.setProperty("ProcessName", Value::text("Marked"));
        marked.setProperty("WeirFeed", Value::text("monday"));
        marked.setProperty("WeirFeedKey", Value::text("id"));
        server.feed({keyed("1", R"({"id":"1","name":"Nut"})"), marked});
        const Desk desk;
        const auto sendAs = [&](const char *process, Texts options) {
            options.insert(options.begin(),
                           {"send", "in", desk.folder.write("f.csv", "id,name\n1,Bolt\n"), "--json",
                            "--process", process, "--bus", bus.endpoint().connectionString()});
            return desk.ctl(options);
        };
        const json::Node preview = sendAs("P", {"--key", "id", "--dry-run"}).json();
        QCOMPARE(at(preview, "changed"), "1");
        QCOMPARE(json::compact(preview["fields"]), R"([{"field":"/name","records":1}])");
        WEIR_CONTAINS(sendAs("P", {"--key", "name"}).err, "the key 'id' in its stored records");
        WEIR_CONTAINS(sendAs("Marked", {"--key", "name"}).err, "the key 'id' in its last feed");
    }
};

WEIR_REGISTER_TEST(SendTest)

} // namespace weir::testing

#include "send_test.moc"
