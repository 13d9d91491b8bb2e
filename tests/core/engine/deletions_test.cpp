#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/metrics/alerts.h"
#include "core/support/text.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

const std::string deletingFreely =
    stageProject("deletions = true\ndeletion_limit = 100\nduplicates = 'drop'");

/// "new a, deleted b"
std::string changesIn(const std::vector<Message> &outputs)
{
    Texts changes;
    for (const Message &output : outputs)
        changes.push_back(output.propertyText("WeirChange") + ' '
                          + output.propertyText("PrimaryKey"));
    return joined(changes, ", ");
}

std::vector<Message> outputsOf(const TestBus &bus, const std::vector<Message> &inputs)
{
    send(*bus, "in", inputs);
    bus.runUntilIdle();
    return takeAll(*bus, "out");
}

std::string changesOf(const TestBus &bus, const std::vector<Message> &inputs)
{
    return changesIn(outputsOf(bus, inputs));
}

Texts numberedRows(int first, int last)
{
    Texts rows;
    for (int key = first; key <= last; ++key)
        rows.push_back(fmt::format("{}=A", key));
    return rows;
}

Message decisionOn(const std::string &snapshot, bool approves)
{
    return dedupe::Decision{"P", snapshot, approves, "the test"}.toMessage();
}

} // namespace

class DeletionsTest : public QObject
{
    Q_OBJECT

private slots:
    void aKeyThatIsGoneIsDeletedOnceAndReturnsAsNew()
    {
        const TestBus bus(deletingFreely);
        QCOMPARE(changesOf(bus, snapshotOf("1", {"a=A", R"(b={"n":1})"})), "new a, new b");
        const std::vector<Message> outputs = outputsOf(bus, snapshotOf("2", {"a=B"}));
        QCOMPARE(changesIn(outputs), "changed a, deleted b");
        QCOMPARE(outputs[1].body().bytes, R"({"n":1})");
        QCOMPARE(propertiesOf(outputs, "IsDuplicate"), (Texts{"FALSE", "FALSE"}));
        QCOMPARE(changesOf(bus, snapshotOf("3", {"a=B"})), "");
        QCOMPARE(changesOf(bus, snapshotOf("4", {"a=B", R"(b={"n":1})"})), "new b");
    }

    void nothingIsDeleted_data()
    {
        QTest::addColumn<QString>("mishap");
        for (const char *mishap : {"cut short", "a row is lost", "a row has no key",
                                   "a repeat in a row's place", "overtaken", "replayed"})
            QTest::newRow(mishap) << mishap;
    }

    void nothingIsDeleted()
    {
        QFETCH(QString, mishap);
        const TestBus bus(deletingFreely);
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A", "c=A", "d=A"}));
        std::vector<Message> rows = snapshotOf("2", {"a=A", "b=A", "c=A"});
        if (mishap == "cut short")
            rows.pop_back();
        if (mishap == "a row is lost")
            rows.erase(rows.begin());
        if (mishap == "a row has no key")
            rows[1].removeProperties({"PrimaryKey"});
        if (mishap == "a repeat in a row's place")
            rows[1] = rows[0];
        if (mishap == "overtaken")
            rows.insert(rows.begin() + 1, snapshotOf("3", {"a=A", "d=A"}).front());
        for (Message &row : rows) {
            if (mishap == "replayed")
                row.setProperty("DeadLetterReason", Value::text("Sent again by another tool"));
        }
        QCOMPARE(changesOf(bus, rows), "");
        QCOMPARE(changesOf(bus, snapshotOf("4", {"a=A", "b=A", "c=A"})), "deleted d");
    }

    void aKeyWithAMessageSinceTheSnapshotBeganStays()
    {
        const TestBus bus(deletingFreely);
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A", "c=A", "d=A", "e=A"}));
        const std::vector<Message> rows = snapshotOf("2", {"a=A", "b=A"});
        QCOMPARE(
            changesOf(bus, {rows[0], keyed("a", "B"), keyed("c", "A"), rows[1], keyed("d", "B")}),
            "changed a, changed d, deleted e");
        // A late note that a key is absent is as old as its snapshot.
        QCOMPARE(changesOf(bus, {dedupe::Absence{{"P", "d"}, "2"}.toMessage(),
                                 dedupe::Absence{{"P", "b"}, "1"}.toMessage()}),
                 "");
    }

    void aTaggingStageSendsNoDeletionThatIsNone()
    {
        const TestBus bus(stageProject("deletions = true\ndeletion_limit = 100"));
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A"}));
        QCOMPARE(changesOf(bus, snapshotOf("2", {"a=A"})), " a, deleted b");
        QCOMPARE(changesOf(bus, {dedupe::Absence{{"P", "b"}, "2"}.toMessage()}), "");
    }

    void moreThanATenthWaitsForAPerson()
    {
        const TestBus bus(stageProject("deletions = true\nduplicates = 'drop'"));
        outputsOf(bus, snapshotOf("1", numberedRows(1, 20)));
        QCOMPARE(changesOf(bus, snapshotOf("2", numberedRows(3, 20))), "deleted 1, deleted 2");
        // The keys that it adds do not make its losses look smaller.
        QCOMPARE(outputsOf(bus, snapshotOf("3", numberedRows(5, 40))).size(), 20U);
        WEIR_CONTAINS(bus.runUntilIdle().stages[0].warnings.at("deletions P"),
                      "lacks 2 of 18 keys");
        QCOMPARE(changesOf(bus, {decisionOn("2", true)}), "");
        QCOMPARE(changesOf(bus, {keyed("4", "A"), decisionOn("3", true)}), "deleted 3");
        QVERIFY(bus.runUntilIdle().stages[0].warnings.empty());

        outputsOf(bus, snapshotOf("4", numberedRows(30, 40)));
        QCOMPARE(changesOf(bus, {decisionOn("4", false), decisionOn("4", true)}), "");
    }

    void aRefusedSnapshotIsHeldWhenItComesAgain()
    {
        const TestBus bus(stageProject("deletions = true\nduplicates = 'drop'"));
        outputsOf(bus, snapshotOf("1", numberedRows(1, 20)));
        outputsOf(bus, snapshotOf("2", numberedRows(4, 60)));
        outputsOf(bus, {decisionOn("2", false)});
        QCOMPARE(changesOf(bus, snapshotOf("3", numberedRows(4, 60))), "");
        WEIR_CONTAINS(bus.runUntilIdle().stages[0].warnings.at("deletions P"),
                      "lacks 3 of 20 keys");
    }

    void anApprovalIsOnlyForWhatWasShown()
    {
        const TestBus bus(stageProject("deletions = true\nduplicates = 'drop'"));
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A", "c=A"}));
        outputsOf(bus, snapshotOf("2", {"a=A", "b=A"}));
        const keys::StageState state{*bus, (*bus).project().dedupeStages[0]};
        const dedupe::StoredKey imported{{.key = {"P", "x"}, .content = Digest::of("A")}};
        must(must(state.openStore())->adopt({&imported, 1}));
        QCOMPARE(changesOf(bus, {decisionOn("2", true)}), "");
        WEIR_CONTAINS(bus.runUntilIdle().stages[0].warnings.at("deletions P"), "lacks 2 of");
        must(must(state.openBrowser()).forget("P", "a"));
        QCOMPARE(changesOf(bus, {decisionOn("2", true)}), "deleted c, deleted x");
    }

    void aSnapshotThatAJobSendsAgainDeletesNothing()
    {
        const TestBus bus(deletingFreely);
        bury(*bus, "in", snapshotOf("old", {"a=A"}));
        outputsOf(bus, snapshotOf("new", {"a=A", "b=A"}));
        QCOMPARE(Workbench(*bus, "in").run({.includesSuperseded = true}).summary(), "1 done");
        QCOMPARE(bus.runUntilIdle().deleted(), 0);
    }

    void aKeyFromBeforeDeletionsGetsWhatTheRowsHaveInCommon()
    {
        TestBus bus(stageProject());
        const auto fromEurope = [](std::vector<Message> rows) {
            for (Message &row : rows) {
                row.setProperty("Region", Value::text("EU"));
                row.setProperty("Own", *row.property("PrimaryKey"));
                row.setField(Message::Field::GroupId, Value::text("erp"));
            }
            return rows;
        };
        outputsOf(bus, fromEurope({keyed("a", "A"), keyed("b", "A"), keyed("c", "A")}));
        bus.restart(deletingFreely);
        const std::vector<Message> outputs =
            outputsOf(bus, fromEurope(snapshotOf("1", {"a=A", "b=A"})));
        QCOMPARE(changesIn(outputs), "deleted c");
        QCOMPARE(outputs[0].propertyText("Region") + outputs[0].propertyText("Own"), "EU");
        QCOMPARE(outputs[0].field(Message::Field::GroupId).toText(), "erp");
    }

    void deletionsThatANeighbourWouldGetRaiseAnAlert()
    {
        const TestBus bus("[queues.out]\n[topics.t.subscriptions.in]\n"
                          "[topics.t.subscriptions.audit]\nreplay_rule = false\n"
                          "[[dedupe]]\nname = 'stage'\nfrom = 't/Subscriptions/in'\nto = 'out'\n"
                          "deletions = true\ndeletion_limit = 100");
        send(*bus, "t", snapshotOf("1", {"a=A", "b=A"}));
        send(*bus, "t", snapshotOf("2", {"a=A"}));
        const auto alerts =
            metrics::Alerts((*bus).project()).observe(bus.runUntilIdle(), {}, now());
        QCOMPARE(alerts.at(0).kind, "deletions_stuck");
        WEIR_CONTAINS(alerts[0].text, "audit would get the message too");
        QCOMPARE(countsOf(*bus, "t/Subscriptions/audit").active, 3);
    }

    void stateThatMayBeOutOfDateDeletesNothing()
    {
        const TestBus bus(stageProject("deletions = true\nduplicates = 'drop'"));
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A"}));
        QCOMPARE(changesOf(bus, snapshotOf("2", {"a=A"})), "");
        send(*bus, "in", {keyed("b", "B")});
        runUntilIdle(deskAt(bus.folder().path("other"), *bus));
        QCOMPARE(changesOf(bus, {decisionOn("2", true)}), "new b");
    }

    void aDiscardedDeletionComesAgainAndAnOutdatedOneIsNotReplayed()
    {
        const TestBus bus(deletingFreely);
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A"}));
        const auto failDeletion = [&](const std::string &id) {
            send(*bus, "in", snapshotOf(id, {"a=A"}));
            QCOMPARE(bus.runUntilIdle().deleted(), 1);
            rejectAll(*bus, "out");
        };
        failDeletion("2");
        Workbench bench(*bus, "out");
        QCOMPARE(bench.run({.action = deadletters::Action::Discard}).summary(), "1 done");
        failDeletion("3");
        QCOMPARE(changesOf(bus, snapshotOf("4", {"a=A", "b=A"})), "new b");
        bench.run();
        QCOMPARE(changesIn(peekAll(*bus, "out")), "");
        QCOMPARE(bench.letters().size(), 1U);
    }

    void aDeletionTakesTheWayOfItsKeysChanges()
    {
        const TestBus bus(R"(
            [topics.feeds.subscriptions.europe]
            filter = "Region = 'EU'"
            sessions = true
            [topics.changes.subscriptions.europe]
            filter = "Region = 'EU' AND WeirChange = 'deleted'"
            sessions = true
            [[dedupe]]
            name = "stage"
            from = "feeds/Subscriptions/europe"
            to = "changes"
            deletions = true
            deletion_limit = 100)");
        for (std::vector<Message> rows :
             {snapshotOf("1", {"a=A", "b=A"}), snapshotOf("2", {"a=A"})}) {
            for (Message &row : rows) {
                row.setProperty("Region", Value::text("EU"));
                row.setField(Message::Field::GroupId,
                             Value::text("of " + row.propertyText("PrimaryKey")));
            }
            send(*bus, "feeds", rows);
            bus.runUntilIdle();
        }
        const std::vector<Message> outputs = peekAll(*bus, "changes/Subscriptions/europe");
        QCOMPARE(changesIn(outputs), "deleted b");
        QCOMPARE(outputs[0].field(Message::Field::GroupId).toText(), "of b");
    }

    void aSecondStagePassesADeletionOn()
    {
        const TestBus bus(
            deletingFreely
            + "\n[queues.end]\n[[dedupe]]\nname = 'second'\nfrom = 'out'\nto = 'end'");
        outputsOf(bus, snapshotOf("1", {"a=A", "b=A"}));
        outputsOf(bus, snapshotOf("2", {"a=A"}));
        QCOMPARE(changesIn(takeAll(*bus, "end")), "new a, new b, deleted b");
    }

    void aChangeNamesItsFields()
    {
        const TestBus bus(stageProject("compare = 'json'\nignore = ['/lines/*/at', '/Stamp']"));
        const auto fieldsAfter = [&](const std::vector<Message> &inputs) {
            return outputsOf(bus, inputs).at(0).propertyText("WeirFields");
        };
        QCOMPARE(fieldsAfter({keyed("k", R"({"stamp":0,"p":1,"lines":[{"at":1,"n":1}]})")}), "");
        QCOMPARE(fieldsAfter(
                     {keyed("k", R"({"stamp":0,"p":2,"lines":[{"at":2,"n":2}],"to":{"zip":1}})")}),
                 ",lines,lines/*,lines/*/n,p,to,to/zip,");
        // It is not known what the backend has.
        QCOMPARE(
            fieldsAfter({dedupe::withdrawalOf("P", {"k"}), keyed("k", R"({"p":2})")}).substr(0, 3),
            ",*,");

        send(*bus, "in", {keyed("k", R"({"stamp":0,"lines":[{"at":1}]})")});
        const auto warnings = bus.runUntilIdle().stages[0].warnings;
        QCOMPARE(warnings.size(), 1U);
        WEIR_CONTAINS(warnings.at("ignore /Stamp"), "Did you mean '/stamp'?");
    }

    void aStageTakesTheKeyFromTheBody()
    {
        const TestBus bus(stageProject("process = 'Orders'\nkey = ['/customer/id', 'line']"));
        const Message order = Message::withBody(R"({"customer":{"id":7},"line":"2"})");
        const std::vector<Message> outputs =
            outputsOf(bus, {order, order, Message::withBody("{}")});
        QCOMPARE(propertiesOf(outputs, "IsDuplicate"), (Texts{"FALSE", "TRUE"}));
        QCOMPARE(outputs[0].propertyText("ProcessName") + ' '
                     + outputs[0].propertyText("PrimaryKey"),
                 "Orders 7|2");
        QCOMPARE(propertiesOf(peekAll(*bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"MissingPrimaryKey"});
    }
};

WEIR_REGISTER_TEST(DeletionsTest)

} // namespace weir::testing

#include "deletions_test.moc"
