#include "core/message/bodies/content.h"
#include "core/message/bodies/gzip.h"
#include "core/operations/deadletters/plan/copy.h"
#include "core/operations/deadletters/plan/supersession.h"
#include "core/project/workspace/routing.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

// What a replay sends, and to whom.
namespace weir::testing {
namespace {

using namespace deadletters;
using Field = Message::Field;

Request editing(const char *assignment)
{
    return {.edit = {.properties = {must(PropertyChange::parse(assignment))}}};
}

Texts activeIn(const TestBus &bus, const Texts &entities)
{
    Texts counts;
    for (const std::string &entity : entities)
        counts.push_back(std::to_string(countsOf(*bus, entity).active));
    return counts;
}

const Texts subscriptions{"t/Subscriptions/a", "t/Subscriptions/b", "t/Subscriptions/c"};

} // namespace

class ReplayTest : public QObject
{
    Q_OBJECT

private slots:
    void duplicateDetectionCannotSwallowAReplay()
    {
        const TestBus bus("[queues.q]\nduplicate_window_seconds = 600");
        bury(*bus, "q", identified({"m1"}));
        Workbench bench(*bus, "q");
        const Preview preview = bench.preview();
        Item item;
        QVERIFY(must(ItemList::Reader(preview.items).next(item)));
        const Message attempt = must(Copier(preview.request).copyOf(bench.letters().front(), item));
        QCOMPARE(bench.carryOut(preview).summary(), "1 done");

        const std::vector<Message> first = peekAll(*bus, "q");
        QCOMPARE(first.size(), 1U);
        QCOMPARE(idOf(first[0]), idOf(attempt));
        QVERIFY(idOf(first[0]) != "m1");
        QCOMPARE(propertyOf(first[0], "WeirOriginalId"), "m1");
        QCOMPARE(propertyOf(first[0], "WeirReplayCount"), "1");
        QVERIFY(!first[0].property("DeadLetterReason")
                && !first[0].property("DeadLetterErrorDescription"));

        rejectAll(*bus, "q");
        QCOMPARE(bench.run().summary(), "1 done");
        const Message second = peekAll(*bus, "q").at(0);
        QVERIFY(idOf(second) != idOf(first[0]));
        QCOMPARE(propertyOf(second, "WeirOriginalId"), "m1");
        QCOMPARE(propertyOf(second, "WeirPreviousId"), idOf(first[0]));
        QCOMPARE(propertyOf(second, "WeirReplayCount"), "2");
    }

    void anEditThatNobodyWouldReceiveIsBlocked()
    {
        const TestBus bus("[topics.t.subscriptions.eu]\nfilter = \"region = 'EU'\"");
        Message message = Message::withBody("x");
        message.setProperty("region", Value::text("EU"));
        bury(*bus, "t/Subscriptions/eu", {message});
        Workbench bench(*bus, "t/Subscriptions/eu");
        WEIR_CONTAINS(textOf(bench.preview(editing("region=US"))),
                      "Blocked: 1 message: Nobody would receive it");
        QCOMPARE(bench.run(editing("region=US")).summary(), "0 done, 1 failed");
        QCOMPARE(bench.letters().size(), 1U);
    }

    void onlyTheSubscriptionThatFailedGetsIt()
    {
        const TestBus bus(
            "[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\n[topics.t.subscriptions.c]");
        bury(*bus, subscriptions[1], withBodies({"x"}));
        Workbench bench(*bus, "T/subscriptions/B");
        WEIR_CONTAINS(textOf(bench.preview()), "Recipients: t/Subscriptions/b\n");
        QCOMPARE(bench.run().summary(), "1 done");
        QCOMPARE(activeIn(bus, subscriptions),
                 Texts({"1", "1", "1"})); // The others have only the original.
    }

    void extraRecipientsAreNamedAndNeedConsent()
    {
        const TestBus bus("[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\n"
                          "[topics.t.subscriptions.c]\nreplay_rule = false");
        bury(*bus, subscriptions[1], withBodies({"x"}));
        Workbench bench(*bus, subscriptions[1]);
        const std::string text = textOf(bench.preview());
        WEIR_CONTAINS(text, "Extra recipients: t/Subscriptions/c would");
        WEIR_CONTAINS(text, "t/Subscriptions/c, rule $Default: WeirReplayTo IS NULL OR");
        WEIR_CONTAINS(bench.run().problem, "not been accepted");
        QCOMPARE(bench.letters().size(), 1U);
        QCOMPARE(bench.run({.acceptsExtraRecipients = true}).summary(), "1 done");
        QCOMPARE(activeIn(bus, subscriptions), Texts({"1", "1", "2"}));
    }

    void aMarkerHidesNothingDownstream()
    {
        const TestBus bus(
            "[queues.q]\n[topics.up.subscriptions.s]\nforward_to = 't'\n"
            "[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\n[topics.t.subscriptions.c]");
        bury(*bus, "q", withBodies({"x"}));
        QCOMPARE(Workbench(*bus, "q").run({.to = "up/Subscriptions/s"}).summary(), "1 done");
        QCOMPARE(activeIn(bus, subscriptions), Texts({"1", "1", "1"}));
    }

    void anEditChangesOnlyWhatItNames()
    {
        const std::string bytes("\x08\x96\x01\x12\x03\xFF\x00\xC3", 8);
        const TestBus bus("[queues.q]");
        std::vector<Message> messages = withBodies({bytes, bodies::gzip("old")});
        messages[0].setProperty("n", Value::int32(1));
        bury(*bus, "q", messages);
        Workbench bench(*bus, "q");
        WEIR_CONTAINS(textOf(bench.preview(editing("n=seven"))),
                      "Blocked: 1 message: n: 'seven' is not of the type int");
        bench.run(editing("n=7"), {.sequences = {1}});
        bench.run({.edit = {"new"}});

        const std::vector<Message> copies = peekAll(*bus, "q");
        QCOMPARE(copies.at(0).body().bytes, bytes);
        const TypedText edited = TypedText::of(*copies[0].property("n"));
        QCOMPARE(edited.type + ' ' + edited.text, "int 7");
        QCOMPARE(must(bodies::gunzip(copies.at(1).body().bytes)), "new");
    }

    void aMessageWithoutASessionIdIsRefusedBeforeItLeaves()
    {
        const TestBus bus("[queues.q]\n[queues.sessions]\nsessions = true");
        std::vector<Message> messages = withBodies({"none", "all"});
        const std::array fields{Field::GroupId, Field::CorrelationId, Field::To, Field::ReplyTo};
        for (const Field field : fields)
            messages[1].setField(field, Value::text("kept"));
        bury(*bus, "q", messages);
        Workbench bench(*bus, "q");
        const Workbench::Outcome outcome = bench.run({.to = "sessions"});
        QCOMPARE(outcome.summary(), "1 done, 1 failed");
        WEIR_CONTAINS(outcome.problem, "needs a session id");
        QCOMPARE(bodiesOf(bench.letters()), Texts{"none"});
        for (const Field field : fields)
            QCOMPARE(peekAll(*bus, "sessions").at(0).field(field).toText(), "kept");

        Request withSession = editing("sys.SessionId=s");
        withSession.to = "sessions";
        QCOMPARE(bench.run(withSession).summary(), "1 done");
    }

    void aCopyGetsAFreshLifetime()
    {
        const auto copyOf = [](std::uint32_t lifetime) {
            Message letter = Message::withBody("x");
            letter.setHeader(Message::HeaderField::TimeToLive, Value::uint32(lifetime));
            letter.setField(Field::AbsoluteExpiryTime, Value::time(fromUnixMs(1000)));
            const Request request;
            return must(Copier(request).copyOf(letter, {}, fromUnixMs(50'000)));
        };
        const Message endless = copyOf(4'294'967'295);
        QVERIFY(endless.header(Message::HeaderField::TimeToLive).isNull());
        QVERIFY(endless.field(Field::AbsoluteExpiryTime).isNull());
        QCOMPARE(copyOf(700).field(Field::AbsoluteExpiryTime).asTime(), fromUnixMs(50'700));
    }

    void collectedLettersReturnToTheirOwnSources()
    {
        const TestBus bus("[queues.errors]\n[queues.a]\nforward_dead_letters_to = 'errors'\n"
                          "[topics.t.subscriptions.b]\nforward_dead_letters_to = 'errors'");
        bury(*bus, "a", withBodies({"1"}));
        bury(*bus, subscriptions[1], withBodies({"2"}));
        bury(*bus, "a", withBodies({"3"}));
        Workbench bench(*bus, "errors", dialect::SubQueue::Main);
        QCOMPARE(bench.scan().groups.at(0).cause.reason, "Failed");
        QCOMPARE(bench.run().summary(), "3 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "a")), Texts({"1", "3"}));
        QCOMPARE(bodiesOf(peekAll(*bus, subscriptions[1])), Texts{"2"});
    }

    void aSupersededLetterIsSkippedUnlessIncluded()
    {
        const TestBus bus(stageProject("compare = 'json'"));
        send(*bus, "in", {keyed("42", R"({"v":1})"), keyed("43", "{}")});
        bus.runUntilIdle();
        rejectAll(*bus, "out");
        send(*bus, "in", {keyed("42", R"({"v":2})")});
        bus.runUntilIdle();

        Workbench bench(*bus, "out");
        const auto newer = must(Supersession(*bus, {"out"}).newerThan(bench.letters().front()));
        QCOMPARE(json::summary(newer.value().differences.value()), "v: 1 → 2");
        const Workbench::Outcome outcome = bench.run();
        QCOMPARE(outcome.summary(), "1 done, 1 skipped");
        QCOMPARE(outcome.problem, "");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts({R"({"v":2})", "{}"}));
        QCOMPARE(bench.run({.includesSuperseded = true}).summary(), "1 done");
    }

    void anEditedKeyIsCheckedToo()
    {
        const TestBus bus(stageProject());
        send(*bus, "in", {keyed("", "old"), keyed("42", "new")});
        bus.runUntilIdle();
        QCOMPARE(Workbench(*bus, "in").run(editing("PrimaryKey=42")).summary(),
                 "0 done, 1 skipped");
    }

    void aReplayThroughItsOwnStageIsNoDuplicate()
    {
        const TestBus bus(stageProject("duplicates = 'drop'"));
        send(*bus, "in", {keyed("42", "a")});
        bus.runUntilIdle();
        rejectAll(*bus, "out");
        Workbench bench(*bus, "out");
        WEIR_CONTAINS(textOf(bench.preview({.to = "in"})), "is told of 1 message");
        bench.run({.to = "in"});
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"a"});
    }

    void rulesThatChangedSinceThePreviewSwallowNothing()
    {
        TestBus bus("[topics.t.subscriptions.a]");
        bury(*bus, subscriptions[0], withBodies(numbers(6)));
        const std::int64_t job = Workbench(*bus, subscriptions[0]).run({.pace = {0, 1, {}}}).job.id;
        bus.restart("[topics.t.subscriptions.a]\nfilter = 'n = 1'");
        Workbench bench(*bus, subscriptions[0]);
        WEIR_CONTAINS(bench.resume(job).problem, "Nobody would receive it");
        QCOMPARE(bench.letters().size(), 5U);
    }

    void rulesThatCannotBeReadJustNowAreNoVerdict()
    {
        const TestBus bus(
            "[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\nfilter = 'n = 1'");
        workspace::Routing routing(*bus, {});
        bus.setFaults({.managementIsDown = true});
        QVERIFY(failsWith(routing.follow(subscriptions[0], {}), ErrorKind::Transient));
        bus.setFaults({});
        QCOMPARE(must(routing.follow(subscriptions[0], {})).recipients, Texts{subscriptions[0]});
    }

    void aRefusedSenderAttachEndsOnlyTheTransactions()
    {
        const TestBus bus("[queues.q]\n[queues.other]");
        bury(*bus, "q", withBodies(numbers(5)));
        bus.setFaults({.deadLetterTransactions = sandbox::Faults::Refusal::OnSenderAttach});
        Workbench bench(*bus, "q");
        WEIR_CONTAINS(textOf(bench.preview({.to = "other"})), "No transactions");
        QCOMPARE(bench.run({.to = "other"}).summary(), "5 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "other")), numbers(5));
    }

    void aSubscriptionThatForwardsToNobodyIsBlocked()
    {
        const TestBus bus("[queues.q]\n[topics.end.subscriptions.s]\nfilter = 'n = 1'\n"
                          "[topics.t.subscriptions.a]\nforward_to = "
                          "'end'\n[topics.t.subscriptions.b]\nreplay_rule = false");
        bury(*bus, "q", withBodies({"x"}));
        WEIR_CONTAINS(textOf(Workbench(*bus, "q").preview({.to = subscriptions[0]})),
                      "only others would receive it");
    }

    void thePreviewWarnsOfCopiesThatWouldExpire()
    {
        const TestBus bus("[queues.brief]\n[queues.late]");
        Message brief = Message::withBody("x");
        brief.setHeader(Message::HeaderField::TimeToLive, Value::uint32(50'000));
        bury(*bus, "brief", {brief});
        bury(*bus, "late", withBodies({"x"}), "TTLExpiredException");
        WEIR_CONTAINS(textOf(Workbench(*bus, "brief").preview()), "expire within a minute");
        WEIR_CONTAINS(textOf(Workbench(*bus, "late").preview()), "expired before");
    }

    void withoutStateThePreviewSaysSo()
    {
        const TestBus bus(stageProject());
        bury(*bus, "out", {keyed("42", "x")});
        const Workbench bench(*bus, "out");
        WEIR_CONTAINS(textOf(bench.preview()), "Superseded: not checked");
        WEIR_CONTAINS(textOf(bench.preview({Action::Discard})),
                      "The stage that reads in is told of 1 message");
    }

    void aDiscardWithdrawsItsKeysAndNoOthers()
    {
        const TestBus bus(stageProject());
        const std::vector<Message> snapshot{keyed("1", "a"), keyed("2", "b")};
        send(*bus, "in", snapshot);
        bus.runUntilIdle();
        rejectAll(*bus, "out");
        Workbench bench(*bus, "out");
        WEIR_CONTAINS(textOf(bench.preview({Action::Discard})), "is told of 2 messages");
        bench.run({Action::Discard}, {.sequences = {1}});
        send(*bus, "in", snapshot);
        QCOMPARE(textOf(bus.runUntilIdle().total()), "changed 1, duplicate 1");
    }
};

WEIR_REGISTER_TEST(ReplayTest)

} // namespace weir::testing

#include "replay_test.moc"
