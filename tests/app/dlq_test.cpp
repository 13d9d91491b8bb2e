#include "core/operations/deadletters/history/journal.h"
#include "core/project/workspace/workspace.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

/// Three dead letters in worker-queue, of two causes.
struct Night : Desk
{
    Night()
    {
        const auto workspace = must(workspace::Workspace::open({folder.path("data")}));
        bury(*workspace, "worker-queue", identified({"alpha", "beta"}), "Timeout", "After 30 s");
        bury(*workspace, "worker-queue", identified({"gamma"}), "Invalid", "=cmd");
    }

    std::string prune(const char *days) const
    {
        return json::compact(ctl({"dlq", "prune", "--older-than", days, "--yes", "--json"}).json());
    }
};

std::string countsIn(const Program::Ending &ending)
{
    const json::Node result = ending.json();
    return fmt::format("exit {}: {} {} {} {}", ending.status, at(result, "selected"),
                       at(result, "done"), at(result, "skipped"), at(result, "failed"));
}

} // namespace

class DlqTest : public QObject
{
    Q_OBJECT

private slots:
    void lettersAreListedAndGrouped()
    {
        const Night desk;
        const json::Node group =
            desk.ctl({"dlq", "groups", "worker-queue", "--json"}).jsonLines().at(0);
        QCOMPARE(at(group, "count") + at(group, "reason") + at(group, "description"),
                 "2TimeoutAfter # s");
        const auto found =
            desk.ctl({"dlq", "list", "worker-queue", "--json", "--contains", "BETA"}).jsonLines();
        QCOMPARE(found.size(), 1U);
        QCOMPARE(at(found[0], "sequence") + at(found[0], "reason"), "2Timeout");
        QCOMPARE(desk.ctl({"dlq", "list", "worker-queue", "--transfer", "--json"}).out, "");
    }

    void nothingMovesWithoutConsent()
    {
        const Night desk;
        for (const Texts &arguments :
             std::vector<Texts>{{"dlq", "replay", "worker-queue"},
                                {"dlq", "discard", "worker-queue"},
                                {"dlq", "discard", "worker-queue", "--yes", "--where", ""},
                                {"dlq", "replay", "worker-queue", "--yes", "--where", "a ="},
                                {"dlq", "replay", "worker-queue", "--yes", "--set", "n:int=x"},
                                {"dlq", "resume", "9"}})
            QCOMPARE(desk.ctl(arguments).status, 2);
        const Program::Ending dry =
            desk.ctl({"dlq", "replay", "worker-queue", "--dry-run", "--yes", "--json"});
        QCOMPARE(countsIn(dry), "exit 0: 3 0 0 0");
        QVERIFY(dry.err.find("Superseded") == std::string::npos); // They have no keys.
        QCOMPARE(desk.countIn("worker-queue", "dead_letters"), "3");
    }

    void aStoppedJobStillPrintsItsCounts()
    {
        const Night desk;
        QCOMPARE(countsIn(desk.ctl({"dlq", "replay", "worker-queue", "--yes", "--json", "--trial",
                                    "1", "--trial-wait", "0.1"})),
                 "exit 1: 3 1 0 0");
        QCOMPARE(countsIn(desk.ctl({"dlq", "replay", "nowhere", "--yes", "--json"})),
                 "exit 1: 0 0 0 0");
        QCOMPARE(countsIn(desk.ctl({"dlq", "resume", "1", "--trial", "0", "--json"})),
                 "exit 0: 3 3 0 0");
    }

    void aDiscardIsExportedRestoredAndRecorded()
    {
        const Night desk;
        const std::string file = desk.folder.path("letters.jsonl");
        QCOMPARE(
            desk.ctl({"dlq", "export", "worker-queue", file, "--sequence", "1", "--sequence", "3"})
                .status,
            0);
        const Program::Ending discard =
            desk.ctl({"dlq", "discard", "worker-queue", "--yes", "--json", "--where",
                      "DeadLetterReason = 'Timeout'"});
        QCOMPARE(countsIn(discard), "exit 0: 2 2 0 0");
        QCOMPARE(countsIn(desk.ctl({"dlq", "restore", at(discard.json(), "job"), "--json"})),
                 "exit 0: 2 2 0 0");
        QCOMPARE(countsIn(desk.ctl({"dlq", "import", "notifications", file, "--json"})),
                 "exit 0: 2 2 0 0");
        QCOMPARE(desk.countIn("worker-queue") + desk.countIn("notifications"), "22");

        WEIR_CONTAINS(desk.ctl({"dlq", "history"}).out, "Restore job 1 to worker-queue");
        WEIR_CONTAINS(desk.ctl({"dlq", "history", "1"}).out, "#2  beta  done");
        QCOMPARE(desk.ctl({"dlq", "history", "--export", desk.folder.path("audit.csv")}).status, 0);
        QCOMPARE(std::ranges::count(desk.folder.read("audit.csv"), '\n'), 7);
    }

    void pruningTakesOnlyOldFinishedJobs()
    {
        const Night desk;
        QCOMPARE(desk.ctl({"dlq", "discard", "worker-queue", "--yes", "--sequence", "3"}).status,
                 0);
        QCOMPARE(countsIn(desk.ctl({"dlq", "replay", "worker-queue", "--yes", "--json", "--trial",
                                    "1", "--trial-wait", "0.1"})),
                 "exit 1: 2 1 0 0");
        for (const Texts &arguments :
             std::vector<Texts>{{"dlq", "prune", "--yes"},
                                {"dlq", "prune", "--older-than", "0"},
                                {"dlq", "prune", "--yes", "--older-than", ""},
                                {"dlq", "prune", "--yes", "--older-than", "-1"}})
            QCOMPARE(desk.ctl(arguments).status, 2);
        QCOMPARE(desk.prune("1"), R"({"jobs":[],"copies":0,"pruned":0})");
        WEIR_CONTAINS(desk.ctl({"dlq", "prune", "--older-than", "0", "--dry-run", "--yes"}).out,
                      "can no longer be restored");

        QCOMPARE(desk.prune("0"), R"({"jobs":["1"],"copies":1,"pruned":1})");
        WEIR_CONTAINS(desk.ctl({"dlq", "restore", "1"}).err, "There is no job 1");
        QCOMPARE(countsIn(desk.ctl({"dlq", "resume", "2", "--trial", "0", "--json"})),
                 "exit 0: 2 2 0 0");
        QCOMPARE(desk.prune("0"), R"({"jobs":["2"],"copies":2,"pruned":1})");
        QCOMPARE(desk.ctl({"dlq", "history", "--json"}).out, "");
    }

    void pruningSparesTheCopiesOfAnUnfinishedRestore()
    {
        const Night desk;
        QCOMPARE(desk.ctl({"dlq", "discard", "worker-queue", "--yes"}).status, 0);
        QCOMPARE(countsIn(desk.ctl(
                     {"dlq", "restore", "1", "--json", "--trial", "1", "--trial-wait", "0.1"})),
                 "exit 1: 3 1 0 0");
        QCOMPARE(desk.prune("0"), R"({"jobs":[],"copies":0,"pruned":0})");
        QCOMPARE(countsIn(desk.ctl({"dlq", "resume", "2", "--trial", "0", "--json"})),
                 "exit 0: 3 3 0 0");
        QCOMPARE(desk.prune("0"), R"({"jobs":["1","2"],"copies":3,"pruned":2})");
    }

    void aJobPrunedAfterThePreviewIsNotRestored()
    {
        using namespace deadletters;
        const Night desk;
        const auto workspace = must(workspace::Workspace::open({desk.folder.path("data")}));
        Workbench bench(*workspace, "worker-queue");
        const std::int64_t id = bench.run({.action = Action::Discard}).job.id;
        const Preview restore = bench.preview({.action = Action::Restore, .restoredJob = id});
        QVERIFY(must(must(Journal::open(*workspace)).prune(id)));
        WEIR_CONTAINS(bench.carryOut(restore).problem, "has been pruned");
    }

    void aMistakenTimeSelectsNothing()
    {
        const Night desk;
        Message dated = Message::withBody("dated");
        dated.setProperty("due", Value::time(now()));
        bury(*must(workspace::Workspace::open({desk.folder.path("data")})), "worker-queue",
             {dated});
        for (const char *filter : {"sys.EnqueuedTimeUtc < '31.01.2020'", "due < '31.01.2020'"}) {
            for (const Program::Ending &ending :
                 {desk.ctl({"dlq", "discard", "worker-queue", "--yes", "--where", filter}),
                  desk.ctl({"dlq", "list", "worker-queue", "--where", filter})}) {
                QCOMPARE(ending.status, 2);
                WEIR_CONTAINS(ending.err, "'2026-01-31 14:30'");
            }
        }
        QCOMPARE(desk.countIn("worker-queue", "dead_letters"), "4");
    }

    void aNameThatNoLetterHasGetsAHint()
    {
        const Night desk;
        for (const char *command : {"list", "groups"}) {
            const auto remarks = [&](const char *filter) {
                return desk.ctl({"dlq", command, "worker-queue", "--where", filter}).err;
            };
            WEIR_CONTAINS(remarks("DeadLetterReason = \"Timeout\""), "single quotes: 'Timeout'");
            WEIR_CONTAINS(remarks("MT-Reason = 'x'"), "write [MT-Reason]");
            WEIR_CONTAINS(remarks("MessageId = 'beta'"), "sys.MessageId");
            QCOMPARE(remarks("\"deadletterreason\" = 'Timeout'"), "");
        }
    }

    void textIsShownReadablyAndNeverSteersTheTerminal()
    {
        const Desk desk;
        Message message = identified({"id\u202E"}).front();
        message.setBody(R"({"city":"M\u00FCnchen"})");
        bury(*must(workspace::Workspace::open({desk.folder.path("data")})), "worker-queue",
             {message}, "Why\u202E", "So\u202E");
        WEIR_CONTAINS(desk.ctl({"dlq", "list", "worker-queue", "--contains", "München"}).out,
                      R"({"city":"München"})");
        QCOMPARE(at(desk.ctl({"dlq", "list", "worker-queue", "--json"}).json(), "message_id"),
                 "id\u202E");
        for (const Texts &arguments :
             std::vector<Texts>{{"dlq", "list", "worker-queue"},
                                {"dlq", "list", "worker-queue", "--json"},
                                {"dlq", "groups", "worker-queue"},
                                {"dlq", "replay", "worker-queue", "--yes", "--set", "a=\u202E"},
                                {"dlq", "history", "1"},
                                {"dlq", "history", "--json"},
                                {"peek", "worker-queue"},
                                {"peek", "no\u202E"}}) {
            const Program::Ending ending = desk.ctl(arguments);
            WEIR_CONTAINS(ending.out + ending.err, R"(\u202E)");
            QVERIFY((ending.out + ending.err).find("\u202E") == std::string::npos);
        }
    }

    void anExportReplacesAFileOnlyByForce()
    {
        const Night desk;
        desk.ctl(
            {"compose", "dedupe-queue", "x", "--set", "ProcessName=P", "--set", "PrimaryKey=k"});
        desk.ctl({"run", "--until-idle"});
        for (Texts arguments : std::vector<Texts>{{"dlq", "export", "worker-queue"},
                                                  {"dlq", "history", "--export"},
                                                  {"keys", "export"}}) {
            arguments.push_back(desk.folder.write("precious", "mine"));
            QCOMPARE(desk.ctl(arguments).status, 2);
            QCOMPARE(desk.folder.read("precious"), "mine");
            arguments.emplace_back("--force");
            QCOMPARE(desk.ctl(arguments).status, 0);
            QVERIFY(desk.folder.read("precious") != "mine");
        }
    }

    void anImportReadsNoMoreOfALineThanCouldBeSent()
    {
        const Desk desk;
        const auto importing = [&desk](const std::string &body) {
            return desk.ctl(
                {"dlq", "import", "big",
                 desk.folder.write("in.jsonl", fmt::format(R"({{"body":"{}"}})", body)), "--config",
                 desk.folder.write("weir.toml", "[queues.big]\nmax_message_kilobytes = 2048")});
        };
        // Reading on to the null would end in another error.
        const Program::Ending ending = importing(std::string(12 << 20, 'x') + '\0');
        QCOMPARE(ending.status, 2);
        WEIR_CONTAINS(ending.err, "line 1: this record is not closed within 10 MiB");
        QCOMPARE(importing(QByteArray(R"(\u0001)").repeated(2'000'000).toStdString()).status, 0);
    }

    void aBadLineImportsNothing()
    {
        const Desk desk;
        const Program::Ending ending =
            desk.ctl({"dlq", "import", "notifications",
                      desk.folder.write("in.jsonl", "{\"body\":\"a\"}\n{\"x\":1}\n")});
        QCOMPARE(ending.status, 2);
        WEIR_CONTAINS(ending.err, "line 2");
        QCOMPARE(desk.countIn("notifications"), "0");
    }
};

WEIR_REGISTER_TEST(DlqTest)

} // namespace weir::testing

#include "dlq_test.moc"
