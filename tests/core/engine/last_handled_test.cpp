#include "core/engine/consumer/last_handled.h"
#include "core/engine/dedupe/turn.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <SQLiteCpp/Database.h>

#include <random>

namespace weir::testing {
namespace {

using consumer::LastHandled;

std::optional<LastHandled::Mark> lastMark(LastHandled &store, LastHandled::Kind kind,
                                          const dedupe::Key &key, const LastHandled::Mark &own)
{
    return must(store.find(std::array{LastHandled::Entry{kind, &key, own}})).front();
}

} // namespace

class LastHandledTest : public QObject
{
    Q_OBJECT

private slots:
    void theLastMarkIsFoundWhereverItLies_data()
    {
        QTest::addColumn<bool>("isTurn");
        QTest::newRow("positions") << false;
        QTest::newRow("turns") << true;
    }

    void theLastMarkIsFoundWhereverItLies()
    {
        QFETCH(bool, isTurn);
        const auto kind = isTurn ? LastHandled::Kind::Turn : LastHandled::Kind::Position;
        const Scratch folder;
        const std::string path = folder.path("state.sqlite");
        constexpr std::size_t aboutThirtyMarks = 4500;
        auto store = must(LastHandled::open(path, aboutThirtyMarks));
        std::map<std::string, LastHandled::Mark> expected;
        std::mt19937 random(1);
        for (std::int64_t round = 1; round <= 150; ++round) {
            std::array<dedupe::Key, 5> keys;
            std::vector<LastHandled::Entry> entries;
            for (dedupe::Key &key : keys) {
                key = {"P", std::to_string(random() % 60)};
                expected[key.id] = {round << dedupe::Turn::countBits, std::ssize(entries) + 1};
                entries.push_back({kind, &key, expected[key.id]});
            }
            must(store->save(entries));
            QVERIFY(SQLite::Database(path).execAndGet("SELECT count(*) FROM log").getInt() <= 70);
            if (round % 37 == 0)
                store = must(LastHandled::open(path, aboutThirtyMarks));
            if (round % 53 == 0)
                must(store->prune(0));
            for (const auto &[id, mark] : expected)
                QVERIFY(lastMark(*store, kind, {"P", id}, {mark.first, 0}) == mark);
        }
        QVERIFY(!lastMark(*store, kind, {"Q", "1"}, {expected.at("1").first, 0}));
    }

    void pruningReachesWhatIsStillInTheLog()
    {
        constexpr auto kind = LastHandled::Kind::Position;
        const Scratch folder;
        const auto store = must(LastHandled::open(folder.path("state.sqlite")));
        const dedupe::Key old{"P", "old"};
        const dedupe::Key recent{"P", "recent"};
        must(store->save(
            std::vector<LastHandled::Entry>{{kind, &old, {10, 1}}, {kind, &recent, {20, 2}}}));
        must(store->prune(20));
        QVERIFY(!lastMark(*store, kind, old, {}));
        QVERIFY(lastMark(*store, kind, recent, {}) == LastHandled::Mark(20, 2));
    }

    void aFileOfVersionTwoOpensWhole()
    {
        const Scratch folder;
        const std::string path = folder.path("state.sqlite");
        SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
            .exec("PRAGMA application_id = 0x5765436f; PRAGMA user_version = 2;"
                  "CREATE TABLE positions (process TEXT NOT NULL, key TEXT NOT NULL,"
                  " enqueued INTEGER NOT NULL, sequence INTEGER NOT NULL,"
                  " PRIMARY KEY (process, key)) WITHOUT ROWID;"
                  "CREATE TABLE turns (process TEXT NOT NULL, key TEXT NOT NULL,"
                  " turn INTEGER NOT NULL, fingerprint INTEGER NOT NULL, handled INTEGER NOT NULL,"
                  " PRIMARY KEY (process, key)) WITHOUT ROWID;"
                  "INSERT INTO positions VALUES ('P', 'a', 10, 3);"
                  "INSERT INTO turns VALUES ('P', 'b', 65538, 7, 1)");
        const auto store = must(LastHandled::open(path));
        QVERIFY(lastMark(*store, LastHandled::Kind::Position, {"P", "a"}, {10, 2})
                == LastHandled::Mark(10, 3));
        const dedupe::Key key{"P", "b"};
        constexpr auto turn = LastHandled::Kind::Turn;
        QVERIFY(lastMark(*store, turn, key, {65536, 8}) == LastHandled::Mark(65538, 7));
        must(store->save(std::array{LastHandled::Entry{turn, &key, {65539, 8}}}));
        QVERIFY(lastMark(*store, turn, key, {65536, 9}) == LastHandled::Mark(65539, 8));
    }
};

WEIR_REGISTER_TEST(LastHandledTest)

} // namespace weir::testing

#include "last_handled_test.moc"
