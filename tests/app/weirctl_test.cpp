#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <QFileInfo>

namespace weir::testing {
namespace {

struct FeedDesk : Desk
{
    Program::Ending sendTable(std::string_view table) const
    {
        return ctl({"--json", "send", "dedupe-queue", folder.write("feed.csv", table), "--process",
                    "Shares", "--key", "symbol"});
    }

    std::string day(std::string_view table) const
    {
        sendTable(table);
        return json::compact(
            *ctl({"run", "--until-idle", "--only", "dedupe", "--json"}).json().find("dedupe"));
    }
};

constexpr const char *firstDay = "Symbol,Price\nA,1\nB,2\nC,3\n";

} // namespace

class WeirctlTest : public QObject
{
    Q_OBJECT

private slots:
    void onlyChangesReachTheWorkers()
    {
        const FeedDesk desk;
        QCOMPARE(desk.day(firstDay),
                 R"({"received":3,"new":3,"changed":0,"duplicate":0,"stale":0,"dead_lettered":0})");
        QCOMPARE(desk.day("Price;Symbol\r\n1;A\r\n9;B\r\n3;C\r\n4;D\r\n"),
                 R"({"received":4,"new":1,"changed":1,"duplicate":2,"stale":0,"dead_lettered":0})");
        QCOMPARE(desk.day(firstDay),
                 R"({"received":3,"new":0,"changed":1,"duplicate":2,"stale":0,"dead_lettered":0})");

        std::string keys;
        for (const json::Node &line : desk.ctl({"peek", "worker-queue", "--json"}).jsonLines())
            keys += at(line, "sequence") + at(line, "properties/PrimaryKey");
        QCOMPARE(keys, "1A2B3C4B5D6B");
        QCOMPARE(at(desk.ctl({"peek", "worker-queue", "--json", "--limit", "1"}).json(), "body"),
                 R"({"Symbol":"A","Price":"1"})");
        QCOMPARE(desk.countIn("dedupe-queue"), "0");
        QCOMPARE(desk.countIn("approved-updates/Subscriptions/changed"), "0");
        QCOMPARE(desk.countIn("approved-updates"), "(not listed)");
    }

    void keysAreShownAndForgotten()
    {
        const FeedDesk desk;
        desk.day(firstDay);
        desk.day("Symbol,Price\nB,9\n");
        QCOMPARE(at(desk.ctl({"keys", "show", "--json"}).json(), "keys"), "3");
        QCOMPARE(desk.ctl({"keys", "show", "Shares", "--json"}).jsonLines().size(), 3U);
        WEIR_CONTAINS(desk.ctl({"keys", "show", "Shares", "B"}).out, R"(Price: "2" → "9")");
        QCOMPARE(at(desk.ctl({"keys", "forget", "Shares", "A", "--json"}).json(), "forgotten"),
                 "1");
        QCOMPARE(desk.ctl({"keys", "show", "Shares", "A"}).status, 1);
        WEIR_CONTAINS(desk.day(firstDay), R"("new":1,"changed":1,"duplicate":1)");
    }

    void aBadFileSendsNothing()
    {
        const FeedDesk desk;
        for (const std::string &last : Texts{"D\n", ",4\n", "D," + std::string(300'000, 'x')}) {
            const Program::Ending ending = desk.sendTable(firstDay + last);
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, "feed.csv, line 5: ");
        }
        QCOMPARE(desk.countIn("dedupe-queue"), "0");
    }

    void aDoubtfulFeedIsSentWithAWarning()
    {
        const FeedDesk desk;
        QCOMPARE(desk.sendTable(firstDay).err, "");
        const Program::Ending ending = desk.sendTable("Shares\nSymbol,Price\nA,1\nA,2\n");
        QCOMPARE(at(ending.json(), "sent"), "2");
        WEIR_CONTAINS(ending.err, "line 2 was taken as the header");
        WEIR_CONTAINS(ending.err, "line 4: the key 'A' comes again");
        WEIR_CONTAINS(desk.ctl({"send", "dedupe-queue", desk.folder.path("feed.csv")}).err,
                      "without a process and a key");
    }

    void aHostWithAnotherProjectIsPointedOut()
    {
        const FeedDesk desk;
        Program host({"sandbox", "--data", desk.folder.path("data")});
        host.readLine();
        const auto sendWith = [&](const char *project) {
            return desk
                .ctl({"send", "worker-queue", desk.folder.write("file", ""), "--config",
                      desk.folder.write("p.toml", project)})
                .err;
        };
        QCOMPARE(sendWith("[queues.dedupe-queue]"), "");
        WEIR_CONTAINS(sendWith("[queues.dedupe-queue]\nlock_seconds = 5"),
                      "'dedupe-queue' is not as this project declares it");
    }

    void withoutAKeyEachFileIsAMessage()
    {
        const FeedDesk desk;
        desk.folder.write("files/b/binary.bin", "\xFF\x01");
        desk.folder.write("files/a.json", "{}");
        desk.folder.write("files/.hidden", "");
        QCOMPARE(at(desk.ctl({"send", "worker-queue", desk.folder.path("files"), "--json"}).json(),
                    "sent"),
                 "2");
        const std::vector<json::Node> lines =
            desk.ctl({"peek", "worker-queue", "--json"}).jsonLines();
        QCOMPARE(at(lines.at(0), "body"), "{}");
        QCOMPARE(at(lines.at(1), "body_base64") + at(lines[1], "body"), "/wE=(missing)");
        QCOMPARE(at(lines[1], "properties/FilePath"), "b/binary.bin");
        QVERIFY(at(lines[0], "message_id") != at(lines[1], "message_id"));
    }

    void aBodyMayComeFromAPipeUpToALimit()
    {
        const Desk desk;
        const auto compose = [&desk](const std::string &body) {
            return Program({"--data", desk.folder.path("data"), "compose", "worker-queue"})
                .feed(body)
                .finish();
        };
        const std::string untranslated = "a\r\nb\n\x1A é";
        QCOMPARE(compose(untranslated).status, 0);
        QCOMPARE(at(desk.ctl({"peek", "worker-queue", "--json"}).json(), "body"), untranslated);
        WEIR_CONTAINS(compose(std::string(102 << 20, 'y')).err, "over 100 MiB");
    }

    void aFileOrPipeWithoutEndIsNoBody()
    {
        WEIR_NOT_ON_WINDOWS("Windows has no file without an end.");
        const Scratch data;
        WEIR_CONTAINS(Program({"-c", R"(yes | "$0" --data "$1" compose worker-queue)",
                               Program::pathOf("weirctl"), data.path()},
                              {"/bin/sh"})
                          .finish()
                          .err,
                      "over 100 MiB");
        WEIR_CONTAINS(
            Desk().ctl({"dlq", "replay", "worker-queue", "--yes", "--body", "/dev/zero"}).err,
            "over 100 MiB");
    }

    void exitStatusSaysWhatWentWrong()
    {
        const FeedDesk desk;
        QCOMPARE(desk.ctl({"--help"}).status, 0);
        WEIR_CONTAINS(desk.ctl({"--version"}).out, "weirctl ");
        for (const Texts &usage : std::vector<Texts>{
                 {},
                 {"sned"},
                 {"peek"},
                 {"peek", "q", "--limit", "-1"},
                 {"run", "--only", "nobody"},
                 {"send", "q", "missing.csv"},
                 {"send", "q", "f", "--key", "id"},
                 {"status", "--bus", ""},
                 {"status", "--config", desk.folder.write("bad.toml", "[queus.q]")}}) {
            const Program::Ending ending = desk.ctl(usage);
            QVERIFY2(ending.status == 2 && ending.out.empty() && !ending.err.empty(),
                     ending.err.c_str());
        }
        const Program::Ending missing = desk.ctl({"peek", "nowhere"});
        QCOMPARE(missing.status, 1);
        WEIR_CONTAINS(missing.err, "'nowhere'");
    }

    void secretsStayOutOfErrorsAndOthersSight()
    {
        const FeedDesk desk;
        Program sandbox({"sandbox", "--port", "0", "--data", desk.folder.path("data")});
        const std::string wrong = QString::fromStdString(sandbox.readLine())
                                      .replace("SharedAccessKey=", "SharedAccessKey=hush")
                                      .toStdString();
        for (const Texts &arguments : std::vector<Texts>{{"status", "--bus", wrong},
                                                         {"run", "--bus", wrong},
                                                         {"status", wrong},
                                                         {"peek", wrong}}) {
            const Program::Ending ending = desk.ctl(arguments);
            QVERIFY2(ending.status > 0
                         && (ending.out + ending.err).find("hush") == std::string::npos,
                     ending.err.c_str());
        }
        QVERIFY(isPrivate(desk.folder.path("data/sandbox")));
        QCOMPARE(sandbox.terminate().status, 0);
    }

    void theWindowTakesItsOwnPicture()
    {
        const Scratch folder;
        const Program::Ending ending = Program({"--demo", "--page", "keys", "--screenshot",
                                                folder.path("a.png"), "--after", "0.5"},
                                               {"weir"})
                                           .finish();
        QCOMPARE(ending.status, 0);
        QVERIFY(folder.read("a.png").starts_with("\x89PNG"));
        QCOMPARE(Program({"--demo", "--page", "nowhere"}, {"weir"}).finish().status, 2);
    }
};

WEIR_REGISTER_TEST(WeirctlTest)

} // namespace weir::testing

#include "weirctl_test.moc"
