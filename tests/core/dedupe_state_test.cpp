#include "core/base/text.h"
#include "core/dedupe/key_browser.h"
#include "core/dedupe/state_store.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>
#include <SQLiteCpp/Database.h>

namespace weir::testing {
namespace {

using dedupe::Case;
using dedupe::StateStore;

/// "A1" is the content A at position 1, for the key "k" unless one follows a colon.
std::vector<Case> batchOf(const QString &messages)
{
    std::vector<Case> batch;
    for (const QString &message : messages.split(' ')) {
        const std::string body = message.left(1).toStdString();
        const QString key = message.contains(':') ? message.section(':', 1) : "k";
        batch.push_back({{"P", key.toStdString()},
                         {message.section(':', 0, 0).mid(1).toInt(), 1},
                         Digest::of(body),
                         body});
    }
    return batch;
}

enum class Commit { Succeeds, Fails };

std::string judge(StateStore &store, const QString &messages, Commit commit = Commit::Succeeds)
{
    std::vector<Case> batch = batchOf(messages);
    must(store.judge(batch));
    if (commit == Commit::Succeeds)
        must(store.confirm(batch));
    std::vector<std::string> verdicts;
    verdicts.reserve(batch.size());
    for (const Case &judged : batch)
        verdicts.emplace_back(
            std::array{"new", "changed", "duplicate", "stale"}[std::size_t(judged.verdict)]);
    return joined(verdicts, " ");
}

struct StateFolder
{
    Scratch folder;
    std::string path = folder.path("state.sqlite");

    std::unique_ptr<StateStore> open(const StateStore::Options &options = {"bytes"}) const
    {
        return must(StateStore::open(path, options));
    }
    dedupe::KeyBrowser browser() const { return must(dedupe::KeyBrowser::open(path)); }
};

} // namespace

class DedupeStateTest : public QObject
{
    Q_OBJECT

private slots:
    void contentIsComparedWithTheLastAlone()
    {
        const StateFolder state;
        QCOMPARE(judge(*state.open(), "A1 A2 B3 A4 A5"), "new duplicate changed changed duplicate");
        QCOMPARE(judge(*state.open(), "A6"), "duplicate");
    }

    void aCrashBeforeTheCommitForwardsAgain()
    {
        const StateFolder state;
        judge(*state.open(), "A1", Commit::Fails);
        QCOMPARE(judge(*state.open(), "A1 A2"), "changed duplicate");
    }

    void aChangeOfUnknownFateIsUndone()
    {
        const StateFolder state;
        judge(*state.open(), "A1");
        judge(*state.open(), "B2", Commit::Fails);
        QCOMPARE(judge(*state.open(), "A3"), "changed");
    }

    void anOlderMessageIsStaleEvenAfterADuplicateOrAFailure()
    {
        const StateFolder state;
        QCOMPARE(judge(*state.open(), "A1 A3"), "new duplicate");
        QCOMPARE(judge(*state.open(), "B2 C5", Commit::Fails), "stale changed");
        QCOMPARE(judge(*state.open(), "B4"), "stale");
        QCOMPARE(judge(*state.open(), "C5"), "changed"); // The stale batch confirmed nothing.
    }

    void foldingAndReopeningNeverChangeAVerdict()
    {
        const StateFolder plain;
        const StateFolder folded;
        const auto reference = plain.open();
        const StateStore::Options often{.comparison = "bytes", .journalLimit = 20};
        auto store = folded.open(often);
        QRandomGenerator random(3);
        for (int position = 10; position < 1500; ++position) {
            const QString message = QString("%1%2:%3")
                                        .arg("AB"[random.bounded(2)])
                                        .arg(position - random.bounded(10))
                                        .arg(random.bounded(25));
            const Commit commit = random.bounded(4) == 0 ? Commit::Fails : Commit::Succeeds;
            QCOMPARE(judge(*store, message, commit), judge(*reference, message, commit));
            if (random.bounded(60) > 0)
                continue;
            QVERIFY(
                SQLite::Database(folded.path).execAndGet("SELECT count(*) FROM journal").getInt()
                < 60);
            store.reset();
            store = folded.open(often);
        }
    }

    void keysAreCountedOnceWhereverTheyAre()
    {
        const StateFolder state;
        const auto store = state.open({.comparison = "bytes", .journalLimit = 3});
        QCOMPARE(judge(*store, "A1:x A2:y B3:x"), "new new changed");
        QCOMPARE(judge(*store, "B4:x C5:y A6:z", Commit::Fails), "duplicate changed new");
        QCOMPARE(judge(*store, "B7:x C8:y A1:z"), "duplicate changed stale");
        QCOMPARE(must(state.browser().processes()).at(0).keys, 3);
    }

    void aKeyCanBeForgottenUnderARunningStage()
    {
        const StateFolder state;
        const auto store = state.open();
        judge(*store, "A2:x A2:y");
        QCOMPARE(must(state.browser().forget("P", "x")), 1);
        QVERIFY(!must(state.browser().find({"P", "x"})));
        QCOMPARE(judge(*store, "B1:x A3:x A3:y"), "stale new duplicate");

        std::vector<Case> inFlight = batchOf("B4:x");
        must(store->judge(inFlight));
        QCOMPARE(must(state.browser().forget("P", std::nullopt)), 2);
        must(store->confirm(inFlight));
        QCOMPARE(judge(*store, "B5:x A5:y"), "new new");
    }

    void keysAreFoundAsText()
    {
        const StateFolder state;
        judge(*state.open(), "A1:b% A1:a A1:B2");
        const auto store = state.open();
        judge(*store, "C2:a A2:c");
        const auto ids = [&](const dedupe::KeyQuery &query) {
            std::string text;
            for (const dedupe::KeyRecord &record : must(state.browser().search(query)))
                text += record.key.id + ' ';
            return text;
        };
        QCOMPARE(ids({}), "B2 a b% c ");
        QCOMPARE(ids({.containing = "b"}), "B2 b% ");
        QCOMPARE(ids({.containing = "%"}), "b% ");
        QCOMPARE(ids({.process = "P", .after = {"P", "B2"}, .limit = 2}), "a b% ");
        QCOMPARE(ids({.process = "O"}), "");
    }

    void bodiesAreKeptOnlyWhenAsked()
    {
        const StateFolder state;
        const auto content = [&] {
            return must(state.browser().contentOf(*must(state.browser().find({"P", "k"}))));
        };
        judge(*state.open(), "A1 B2", Commit::Fails);
        judge(*state.open(), "B2");
        QCOMPARE(content()->body + *content()->previous, "BA");
        judge(*state.open({.comparison = "bytes", .keepBodies = false}), "C3");
        QVERIFY(!content());
    }

    void oneStageHasOneEngine()
    {
        const StateFolder state;
        const auto first = state.open();
        WEIR_CONTAINS(problemOf(StateStore::open(state.path, {})), "Another engine");
    }

    void unusableFilesAreLeftUntouched_data()
    {
        QTest::addColumn<QString>("problem");
        QTest::newRow("newer") << "newer Weir";
        QTest::newRow("foreign") << "is not Weir's";
        QTest::newRow("garbage") << "damaged";
        QTest::newRow("cut short") << "damaged";
        QTest::newRow("overwritten inside") << "damaged";
    }

    void unusableFilesAreLeftUntouched()
    {
        QFETCH(QString, problem);
        const std::string_view damage = QTest::currentDataTag();
        const StateFolder state;
        judge(*state.open(), "A1");
        if (damage == "newer" || damage == "foreign")
            SQLite::Database(state.path, SQLite::OPEN_READWRITE)
                .exec(damage == "newer" ? "PRAGMA user_version = 99" : "PRAGMA application_id = 1");
        std::string bytes =
            damage == "garbage" ? std::string(9000, 'x') : state.folder.read("state.sqlite");
        if (damage == "cut short")
            bytes.resize(bytes.size() / 2);
        if (damage == "overwritten inside")
            bytes.replace(bytes.size() - 4096, 64, 64, '\xAA');
        state.folder.write("state.sqlite", bytes);

        WEIR_CONTAINS(problemOf(StateStore::open(state.path, {})), problem.toStdString());
        QVERIFY(state.folder.read("state.sqlite") == bytes);
    }
};

WEIR_REGISTER_TEST(DedupeStateTest)

} // namespace weir::testing

#include "dedupe_state_test.moc"
