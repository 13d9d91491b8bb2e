#include "core/engine/dedupe/azure_table/table_state.h"
#include "tests/support/azurite.h"
#include "tests/support/testing.h"
#include "tests/support/verdicts.h"

#include <QRandomGenerator>

#include <map>

namespace weir::testing {

/// What a dedupe stage expects of any store.
class StateTest : public QObject
{
    Q_OBJECT

    using Options = dedupe::StateStore::Options;

    static bool isTable()
    {
        QFETCH_GLOBAL(bool, inTable);
        return inTable;
    }

    std::string path() const { return m_folder.path(m_stage + ".sqlite"); }
    tablestate::Location location() const { return {m_azurite->account(), "keys", "bus", m_stage}; }

    std::unique_ptr<dedupe::StateStore> open(const Options &options = {"bytes"}) const
    {
        return must(isTable() ? tablestate::openStore(location(), options)
                              : dedupe::StateStore::open(path(), options));
    }

    dedupe::KeyBrowser browser() const
    {
        return isTable() ? tablestate::openBrowser(location())
                         : must(dedupe::KeyBrowser::open(path()));
    }

    std::optional<dedupe::KeptContent> content() const
    {
        return must(browser().contentOf(*must(browser().find({"P", "k"}))));
    }

    std::optional<Azurite> m_azurite;
    Scratch m_folder;
    std::string m_stage;
    int m_stages = 0;

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("inTable");
        QTest::newRow("sqlite") << false;
        QTest::newRow("azure-table") << true;
    }

    void initTestCase() { m_azurite.emplace(); }
    void init() { m_stage = fmt::format("stage{}", ++m_stages); }
    void cleanupTestCase() { m_azurite.reset(); }

    void aStageThatNeverRanHasNoKeys()
    {
        QVERIFY(must(browser().processes()).empty());
        QVERIFY(!must(browser().find({"P", "k"})));
        QVERIFY(!must(browser().seedFor("bytes")));
        QCOMPARE(must(browser().forget("P", std::nullopt)), 0);
    }

    void contentIsComparedWithTheLastAlone()
    {
        QCOMPARE(judge(*open(), "A1 A2 B3 A4 A5"), "new duplicate changed changed duplicate");
        QCOMPARE(judge(*open(), "A6"), "duplicate");
    }

    void aCrashBeforeTheCommitForwardsAgain()
    {
        judge(*open(), "A1", Commit::Fails);
        QCOMPARE(judge(*open(), "A1 A2"), "changed duplicate");
    }

    void aChangeOfUnknownFateIsUndone()
    {
        judge(*open(), "A1");
        judge(*open(), "B2", Commit::Fails);
        QCOMPARE(judge(*open(), "A3"), "changed");
    }

    void anOlderMessageIsStaleEvenAfterADuplicateOrAFailure()
    {
        QCOMPARE(judge(*open(), "A1 A3"), "new duplicate");
        QCOMPARE(judge(*open(), "B2 C5", Commit::Fails), "stale changed");
        QCOMPARE(judge(*open(), "B4"), "stale");
        QCOMPARE(judge(*open(), "C5"), "changed"); // The stale batch confirmed nothing.
    }

    void keysAreCountedOnceWhereverTheyAre()
    {
        const auto store = open({.comparison = "bytes", .journalLimit = 3});
        QCOMPARE(judge(*store, "A1:x A2:y B3:x"), "new new changed");
        QCOMPARE(judge(*store, "B4:x C5:y A6:z", Commit::Fails), "duplicate changed new");
        QCOMPARE(judge(*store, "B7:x C8:y A1:z"), "duplicate changed stale");
        QCOMPARE(must(browser().processes()).at(0).keys, 3);
    }

    void aKeyCanBeForgottenUnderARunningStage()
    {
        const auto store = open();
        judge(*store, "A2:x A2:y");
        QCOMPARE(must(browser().forget("P", "x")), 1);
        QVERIFY(!must(browser().find({"P", "x"})));
        QCOMPARE(judge(*store, "B1:x A3:x A3:y"), "stale new duplicate");

        std::vector<dedupe::Case> inFlight = batchOf("B4:x");
        must(store->judge(inFlight, nullptr));
        QCOMPARE(must(browser().forget("P", std::nullopt)), 2);
        must(store->confirm(inFlight));
        QCOMPARE(judge(*store, "B5:x A5:y"), "new new");
    }

    void keysAreFoundAsText()
    {
        judge(*open(), "A1:b% A1:a A1:B2");
        const auto store = open();
        judge(*store, "C2:a A2:c");
        const auto ids = [&](const dedupe::KeyQuery &query) {
            std::string text;
            for (const dedupe::KeyRecord &record : must(browser().search(query)))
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
        judge(*open(), "A1 B2", Commit::Fails);
        judge(*open(), "B2");
        QCOMPARE(content()->body + *content()->previous, "BA");
        judge(*open({.comparison = "bytes", .keepBodies = false}), "C3");
        QVERIFY(!content());
    }

    void theSeedChangesWithTheComparisonAndNeverComesBack()
    {
        const std::uint64_t first = open()->seed();
        QCOMPARE(open()->seed(), first);
        QCOMPARE(must(browser().seedFor("bytes")), first);
        const std::uint64_t second = open({"json"})->seed();
        QVERIFY(!must(browser().seedFor("bytes")));
        const std::uint64_t third = open()->seed();
        QVERIFY(second != first && third != first && third != second);
    }

    void onlyAStoreWithoutKeysTakesAnothersSeed()
    {
        QCOMPARE(open({.comparison = "bytes", .seedIfEmpty = 7})->seed(), 7);
        judge(*open(), "A1");
        QCOMPARE(open({.comparison = "bytes", .seedIfEmpty = 9})->seed(), 7);
    }

    void adoptedKeysReplaceOnlyOlderOnes()
    {
        const auto store = open();
        judge(*store, "A5:older A9:newer A9:forgotten");
        must(browser().forget("P", "forgotten"));
        std::vector<dedupe::StoredKey> offers;
        for (const char *id : {"older", "newer", "forgotten", "k"})
            offers.push_back({dedupe::KeyRecord::of({"P", id}, {{7, 1}, Digest::of("B"), true}),
                              dedupe::KeptContent{fromUnixMs(7), "B", ""}});
        QCOMPARE(must(store->adopt(offers)), 2);
        QCOMPARE(must(store->adopt(offers)), 0);
        QCOMPARE(content()->body + '|' + content()->previous.value_or("none"), "B|");
        QCOMPARE(judge(*store, "A6 B10 B10:older A10:newer B10:forgotten"),
                 "stale duplicate duplicate duplicate new");
    }

    void aSeedNeverHoldsBackWhatMayBeAChange()
    {
        const auto store = open();
        const auto seed = [&store](const char *content, const std::vector<std::string> &ids) {
            std::vector<dedupe::StoredKey> offers;
            offers.reserve(ids.size());
            for (const std::string &id : ids)
                offers.push_back(
                    {{.key = {"P", id}, .confirmed = true, .content = Digest::of(content)}});
            return must(store->adopt(offers));
        };
        QCOMPARE(seed("A", {"seeded", "forgotten"}), 2);
        must(browser().forget("P", "forgotten"));
        judge(*store, "A1:differs@one B1:agrees");
        QCOMPARE(seed("B", {"seeded", "forgotten", "differs", "agrees"}), 1);
        QCOMPARE(judge(*store, "B2:seeded B2:forgotten A2:differs@two B2:agrees"),
                 "duplicate new changed duplicate");
    }

    void anyBytesMakeAKey()
    {
        using namespace std::string_literals;
        const std::string longest(3000, '/');
        const std::vector<dedupe::Key> keys = {
            {"a/b\\c", "#1?"},     {"a.b", "c"},   {"a", "b.c"},         {"P", "it's 100%"},
            {"P", "tab\tnul\0."s}, {"P", "~2F"},   {"P", "/"},           {"P", "Zürich 水"},
            {"P", "\xFF\xFE"},     {"P", longest}, {"P", longest + "x"}, {longest, "1:2"},
            {"P", "' or 1 eq 1"},  {"P", "Case"},  {"P", "case"},        {"P", "--batch_weir"}};
        std::vector<dedupe::Case> batch;
        batch.reserve(keys.size());
        for (const dedupe::Key &key : keys)
            batch.push_back({key, {1, 1}, Digest::of("A"), "A"});
        QCOMPARE(QString::fromStdString(judge(*open(), batch)).count("new"), std::ssize(keys));
        QCOMPARE(QString::fromStdString(judge(*open(), batch)).count("dup"), std::ssize(keys));

        const std::vector<dedupe::KeyRecord> listed = must(browser().search({}));
        QCOMPARE(listed.size(), keys.size());
        for (const dedupe::KeyRecord &record : listed)
            QCOMPARE(std::ranges::count(keys, record.key), 1);
        QCOMPARE(must(browser().forget("a", std::nullopt)), 1);
        QCOMPARE(must(browser().forget(longest, std::nullopt)), 1);
    }

    void bodiesKeepTheirBytes()
    {
        const std::string first = randomBytes(200'000);
        judge(*open(), {{{"P", "k"}, {1, 1}, Digest::of(first), first}});
        std::vector<dedupe::Case> second = {{{"P", "k"}, {2, 1}, Digest::of(""), ""}};
        must(open()->judge(second, nullptr));
        QVERIFY(second[0].previousBody == first);
        judge(*open(), second);
        QVERIFY(content()->body.empty() && content()->previous == first);
    }

    void moreKeysThanOnePageAreAllVisited()
    {
        QStringList messages;
        for (int key = 0; key < 1100; ++key)
            messages << QString("A1:%1").arg(key);
        judge(*open(), messages.join(' '));
        std::map<std::string, std::string> bodies;
        must(browser().forEach("P", dedupe::Bodies::With, [&](const dedupe::StoredKey &key) {
            bodies[key.record.key.id] += key.content->body;
            return Result<>();
        }));
        QCOMPARE(bodies.size(), 1100);
        QCOMPARE(bodies["1099"], "A");
    }

    void verdictsFollowTheRulesThroughFailuresAndReopening()
    {
        std::map<std::string, dedupe::KeyState> model;
        auto store = open({.comparison = "bytes", .journalLimit = 20});
        QRandomGenerator random(5);
        for (int position = 10; position < 200; ++position) {
            std::vector<dedupe::Case> batch = batchOf(QString("%1%2:%3")
                                                          .arg("AB"[random.bounded(2)])
                                                          .arg(position - random.bounded(10))
                                                          .arg(random.bounded(6)));
            dedupe::KeyState &state = model[batch[0].key.id];
            must(store->judge(batch, nullptr));
            QCOMPARE(batch[0].verdict,
                     dedupe::judge(state, batch[0].position, batch[0].content, false));
            // A file is one desk's, so another could forward a stale message that stays in the
            // queue.
            const bool isSuspended = batch[0].verdict == dedupe::Verdict::Stale && !isTable()
                                     && std::exchange(state.confirmed, false);
            if (random.bounded(4) > 0) {
                must(store->confirm(batch));
                state.confirmed =
                    state.confirmed || isSuspended || goesOutAsChanged(batch[0].verdict);
            } else if (random.bounded(4) == 0) {
                store.reset();
                store = open({.comparison = "bytes", .journalLimit = 20});
            }
        }
    }
};

WEIR_REGISTER_TEST(StateTest)

} // namespace weir::testing

#include "state_test.moc"
