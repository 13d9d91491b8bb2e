#include "core/engine/team/channel.h"
#include "core/operations/deadletters/history/team_view.h"
#include "core/project/workspace/topology.h"
#include "core/support/threads/worker.h"
#include "tests/support/desk.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

/// Two desks on one bus, whose queue has three dead letters of two causes.
struct TwoShifts
{
    TestBus bus{"[queues.q]"};
    Desk early;
    Desk late;

    explicit TwoShifts(bool hasLogs = true)
    {
        bury(*bus, "q", identified({"private-a", "private-b"}), "Timeout", "No private answer.");
        bury(*bus, "q", identified({"private-c"}), "Invalid", "No private title.");
        if (hasLogs)
            must(workspace::createTeamLogs(*bus, must(workspace::planTopology(*bus, {})),
                                           [](const dialect::TeamLog &) {}, {}));
    }

    Program::Ending run(const Desk &desk, Texts arguments) const
    {
        arguments.insert(arguments.end(), {"--bus", bus.endpoint().connectionString()});
        return desk.ctl(arguments);
    }

    std::string wholeLog() const
    {
        team::Channel channel(*bus, {});
        std::string text;
        for (const team::Note &note : must(channel.read(dialect::historyLog)))
            text += json::compact(note.body);
        return text;
    }
};

} // namespace

class HandoverTest : public QObject
{
    Q_OBJECT

private slots:
    void eachDeskSeesTheOthersWorkOnceAndCannotActOnIt()
    {
        const TwoShifts two;
        const Program::Ending replay =
            two.run(two.early, {"dlq", "replay", "q", "--contains", "private-a", "--set",
                                "tag=private", "--yes", "--note", "Fix is out"});
        QCOMPARE(replay.status, 0);
        QVERIFY(replay.err.find("Warning") == std::string::npos);
        QCOMPARE(two.run(two.late, {"entity", "create", "b", "--note", "For parking"}).status, 0);

        for (int look = 0; look < 2; ++look) { // The second is from what the first has kept.
            const auto jobs = two.run(two.late, {"dlq", "history", "--json"}).jsonLines();
            QCOMPARE(jobs.size(), 2);
            QCOMPARE(
                Texts({at(jobs[0], "job"), at(jobs[0], "job_there"), at(jobs[0], "shared"),
                       at(jobs[0], "state"), at(jobs[0], "done"), at(jobs[0], "operator_note")}),
                Texts({"null", "1", "true", "finished", "1", "Fix is out"}));
            WEIR_CONTAINS(at(jobs[0], "where"), two.early.folder.path("data"));
            QCOMPARE(
                Texts({at(jobs[1], "job"), at(jobs[1], "shared"), at(jobs[1], "operator_note")}),
                Texts({"1", "false", "For parking"}));
        }
        WEIR_CONTAINS(two.run(two.early, {"dlq", "history", "--find", "parking"}).out,
                      two.late.folder.path("data") + " (its job 1)  Create b");
        QCOMPARE(two.run(two.late, {"dlq", "history", "--local", "--json"}).jsonLines().size(), 1);
        two.run(two.late, {"dlq", "history", "--export", two.late.folder.path("audit.jsonl")});
        QCOMPARE(std::ranges::count(two.late.folder.read("audit.jsonl"), '\n'), 1);
        WEIR_CONTAINS(two.run(two.late, {"dlq", "restore", "1", "--yes"}).err, "removed nothing");
        QVERIFY(two.wholeLog().find("private") == std::string::npos);
    }

    void aNoteOnACauseWarnsAtEveryDeskUntilItIsCleared()
    {
        const TwoShifts two;
        QCOMPARE(two.run(two.early, {"dlq", "note", "q", "--note", "Which?"}).status, 2);
        QCOMPARE(
            two.run(two.early, {"dlq", "note", "q", "--reason", "timeout", "--note", "Wait"}).err,
            "");
        WEIR_CONTAINS(two.run(two.late, {"dlq", "groups", "q"}).out, "Note: Wait (");
        QCOMPARE(at(two.run(two.late, {"dlq", "note", "q", "--json"}).json(), "note/text"), "Wait");
        WEIR_CONTAINS(two.run(two.late, {"dlq", "replay", "q", "--dry-run"}).out,
                      "! Noted cause: 2 messages with Timeout: Wait (");
        QVERIFY(two.run(two.late, {"dlq", "discard", "q", "--contains", "private-c", "--dry-run"})
                    .out.find("Wait")
                == std::string::npos);
        QVERIFY(two.wholeLog().find("private") == std::string::npos);

        QCOMPARE(two.run(two.late, {"dlq", "note", "q", "--clear"}).status, 0);
        QCOMPARE(two.run(two.early, {"dlq", "note", "q"}).out, "");
    }

    void withoutTheLogsNotesStayAtTheirDesk()
    {
        const TwoShifts two(false);
        WEIR_CONTAINS(
            two.run(two.early, {"dlq", "note", "q", "--description", "title", "--note", "Wait"})
                .err,
            "at this desk alone");
        WEIR_CONTAINS(two.run(two.early, {"dlq", "groups", "q"}).out, "Note: Wait (");
        QCOMPARE(two.run(two.early, {"entity", "disable", "q", "--note", "Leak"}).err, "");
        WEIR_CONTAINS(two.run(two.early, {"dlq", "history", "1"}).out, "Note: Leak");
        QCOMPARE(two.run(two.late, {"dlq", "history", "--json"}).out, "");
    }

    void aLogThatTakesNothingFailsNoJobAndIsReported()
    {
        const TwoShifts two;
        two.bus.setFaults({.disabled = {dialect::historyLog.path}});
        for (const Texts &arguments :
             {Texts{"dlq", "discard", "q", "--yes"}, Texts{"entity", "create", "b"}}) {
            const Program::Ending ending = two.run(two.early, arguments);
            QCOMPARE(ending.status, 0);
            WEIR_CONTAINS(ending.err, "other desks may not see it");
        }
    }

    void anEntryIsBoundedAndASilentJobCountsAsInterrupted()
    {
        using namespace deadletters;
        JobRecord job{.id = 7, .who = "a\n" + std::string(9000, 'b'), .counts = {.selected = 5}};
        const JobRecord silent =
            must(jobInEntry(sharedEntryOf(job), now() - std::chrono::minutes(3)));
        QCOMPARE(nameOf(silent.state), "interrupted");
        QVERIFY(silent.id == 0 && !silent.canResume());
        QVERIFY(silent.who.starts_with("a b") && silent.who.size() < 500);
        job.state = JobRecord::State(9);
        QVERIFY(!jobInEntry(sharedEntryOf(job), now()));
        QVERIFY(!jobInEntry(json::Node::string("job"), now()));
    }

    // It skips time, which weirctl would not share, so it comes last.
    void aJobUnderWayShowsInAnotherDesksPreview()
    {
        using deadletters::TeamView;
        const TwoShifts two;
        const auto other = deskAt(two.late.folder.path("data"), *two.bus);
        const auto isHeardSince = [&other](Timestamp time) {
            const TeamView view = TeamView::read(*other, TeamView::Scope::WithJobs, {});
            return !view.jobs.empty() && view.jobs.front().elsewhere->heard >= time;
        };
        Workbench bench(*two.bus, "q");
        bench.control.isPaused.set(true);
        const Worker job("job", [&bench](const std::stop_token &stop) {
            bench.carryOut(bench.preview({.operatorNote = "Leave these to me"}), stop);
        });
        waitUntil([&] { return isHeardSince({}); });
        const std::string warned = two.run(two.late, {"dlq", "replay", "q", "--dry-run"}).out;
        WEIR_CONTAINS(warned, "has a job paused on this queue, at ");
        WEIR_CONTAINS(warned, "Replay from q: 0 done, 3 left");
        WEIR_CONTAINS(warned, "Its note: Leave these to me");
        WEIR_CONTAINS(
            problemOf(deadletters::preview(
                *other, {.source = {"q", dialect::SubQueue::DeadLetters}, .to = "nowhere"}, {},
                [](std::int64_t) {}, {})),
            "Leave these to me");

        const Timestamp due = now() + deadletters::jobProgressInterval;
        skipTime(deadletters::jobProgressInterval);
        waitUntil([&] { return isHeardSince(due); });

        bench.control.isPaused.set(false);
        waitUntil([&job] { return job.finished(); });
        QVERIFY(textOf(Workbench(*other, "q").preview()).find("Other desks") == std::string::npos);
    }
};

WEIR_REGISTER_TEST(HandoverTest)

} // namespace weir::testing

#include "handover_test.moc"
