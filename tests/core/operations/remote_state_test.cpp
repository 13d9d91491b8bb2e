#include "core/engine/consumer/readmodel/model_access.h"
#include "core/engine/dedupe/keys/key_wire.h"
#include "core/engine/state_answers.h"
#include "core/operations/deadletters/plan/supersession.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

// A desk's use of the state that an engine has in another data folder.
namespace weir::testing {

class RemoteStateTest : public QObject
{
    Q_OBJECT

private slots:
    void keysAreReadAndForgottenAtTheEngine()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        const EngineElsewhere server(bus);
        const std::string large(150'000, '\xff'); // It takes two notes.
        server.feed({keyed("a%\"é", "before"), keyed("b", "1"), keyed("c", "2")});
        server.feed({keyed("a%\"é", large)});

        const auto desk = bareDeskAt(bus.folder().path("bare"), bus);
        const team::Crew crew = must(team::lookAtCrew(*desk, {}));
        const std::vector<project::DedupeSettings> stages = keys::stagesInSight(*desk, crew);
        QCOMPARE(stages.size(), 1U);
        const dedupe::KeyBrowser browser =
            must(keys::reachKeys(*desk, crew, stages[0], {})).browser;
        QCOMPARE(must(browser.processes()).at(0).keys, 3);
        const dedupe::KeyRecord first = must(browser.search({.limit = 1})).at(0);
        QCOMPARE(first.key.id, "a%\"é");
        const dedupe::KeptContent content = must(browser.contentOf(first)).value();
        QVERIFY(content.body == large);
        QCOMPARE(content.previous.value(), "before");

        std::vector<dedupe::Key> many(5000); // They take two questions.
        std::ranges::generate(many, [n = 0]() mutable { return dedupe::Key{"P", grouped(n++)}; });
        many.back().id = "c";
        QCOMPARE(must(browser.findAll(many)).size(), 1U);
        QCOMPARE(must(browser.forget("", {})), 0);
        QCOMPARE(must(browser.forget("P", "b")), 1);
        QCOMPARE(must(browser.forget("P", {})), 2);

        bus::Endpoint endpoint = bus.endpoint();
        endpoint.isReadOnly = true;
        const workspace::Workspace watcher(desk->dataFolder(), desk->project(), endpoint);
        WEIR_CONTAINS(
            problemOf(must(keys::reachKeys(watcher, crew, stages[0], {})).browser.processes()),
            "A read-only profile sends nothing");
    }

    void aQuestionIsUntrusted()
    {
        const TestBus bus(stageProject());
        const auto ask = [&bus](const char *verb, const keys::wire::Question &question) {
            return problemOf(engine::answerAboutState(*bus, verb, json::encode(question), {}));
        };
        WEIR_CONTAINS(ask("keys.search", {"../other"}), "no dedupe stage");
        WEIR_CONTAINS(ask("keys.export", {"stage"}), "does not know");
        WEIR_CONTAINS(ask("documents.list", {"stage"}), "is missing");
        WEIR_CONTAINS(ask("keys.find", {"stage", std::vector<keys::wire::Key>(4001)}), "up to");
        QCOMPARE(ask("keys.search", {.stage = "stage", .number = INT64_MIN}), "(no error)");
    }

    void aSuccessorCannotVouchForLettersFromBeforeItsTime()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        send(*bus, "in", {keyed("42", "old")});
        bus.runUntilIdle();
        rejectAll(*bus, "out");
        const EngineElsewhere successor(bus);
        successor.feed({keyed("another", "key")});
        QVERIFY(Workbench(*bus, "out").preview().needsConsentToUnchecked());
    }

    void aRefusedSignInIsNotTakenForABusWithoutLogs()
    {
        const TestBus bus(stageProject());
        bus::Endpoint endpoint = bus.endpoint();
        endpoint.key = "wrong";
        const workspace::Workspace desk(bus.folder().path("other"), (*bus).project(), endpoint);
        QVERIFY(!must(team::lookAtCrew(desk, {})).denial.empty());
    }

    void lettersAreCheckedAtTheEngineOrNeedConsent()
    {
        using deadletters::Standing;
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        send(*bus, "in", {keyed("42", "old"), keyed("43", "only")});
        bus.runUntilIdle(); // By this desk's own state, both stay current.
        rejectAll(*bus, "out");
        EngineElsewhere server(bus);
        server.feed({keyed("42", "new"), keyed("43", "only")});

        const auto desk = bareDeskAt(bus.folder().path("bare"), bus);
        QCOMPARE(Workbench(*desk, "out").preview().superseded, 1);
        Workbench bench(*bus, "out");
        const deadletters::Preview checked = bench.preview();
        QCOMPARE(checked.superseded, 1);
        WEIR_CONTAINS(textOf(checked), "Checked by");
        const std::vector<Message> letters = bench.letters();
        deadletters::Supersession underWay(*bus, {"out"});
        QCOMPARE(must(underWay.newerThan(letters.front())).value().body.value(), "new");

        server.stop();
        const Workbench::Outcome stopped = bench.carryOut(checked);
        WEIR_CONTAINS(stopped.problem, "No engine answers");
        QVERIFY(stopped.job.canResume());
        const deadletters::Preview unchecked = bench.preview();
        WEIR_CONTAINS(textOf(unchecked), "Not checked: 2 messages");
        WEIR_CONTAINS(bench.carryOut(unchecked).problem, "has not been accepted");
        QCOMPARE(bench.letters().size(), 2U);
        must(deadletters::resumeJob(*bus, stopped.job.id, {}, bench.control, {}, {}, true));
        QCOMPARE(bodiesOf(bench.letters()), Texts{"old"});

        const Worker clock("clock", [](const std::stop_token &stop) {
            while (!stop.stop_requested())
                passTime(std::chrono::seconds(2), std::chrono::seconds(2));
        });
        QVERIFY(must(underWay.checkAll(letters)) == std::vector(2, Standing::Unchecked));
        WEIR_CONTAINS(underWay.whyUnchecked(), "did not answer");
    }

    void thePartsOfTheReadModelAreMerged()
    {
        const TestBus bus("[topics.t.subscriptions.a]\n[topics.t.subscriptions.b]\n"
                          "[[consumer]]\nname = 'check'\nfrom = 't/Subscriptions/a'\n"
                          "handler = 'validate'\nlevels = [{ name = 'format', check = 'json' }]\n"
                          "[[consumer]]\nname = 'index'\nfrom = 't/Subscriptions/b'\n"
                          "handler = 'index'\n");
        giveTeamLogs(*bus);
        const EngineElsewhere checker(bus, {"check"});
        const EngineElsewhere indexer(bus, {"index"});
        send(*bus, "t", {keyed("1", R"({"text":"water"})"), keyed("2", "flood")});
        waitUntil([&bus] {
            return countsOf(*bus, "t/Subscriptions/a").active
                       + countsOf(*bus, "t/Subscriptions/b").active
                   == 0;
        });

        readmodel::JointReader reader(
            *bus, must(readmodel::Holders::among(must(team::lookAtCrew(*bus, {})), *bus)), {});
        const readmodel::Gathering all = must(reader.list(readmodel::Kind::Record));
        QCOMPARE(all.entries.size(), 2U);
        QCOMPARE(all.entries[0].steps.size(), 2U);
        const readmodel::Entry hit = must(reader.search({"flood"})).entries.at(0);
        QVERIFY(!hit.isValid());
        QCOMPARE(must(reader.bodyOf(hit.place)).value().bytes, "flood");
    }
};

WEIR_REGISTER_TEST(RemoteStateTest)

} // namespace weir::testing

#include "remote_state_test.moc"
