#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/sqlite/state_file.h"
#include "core/engine/dedupe/state_store.h"
#include "core/support/text.h"
#include "tests/support/desk.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "tests/support/verdicts.h"

#include <QRandomGenerator>
#include <SQLiteCpp/Database.h>

#include <QFile>

#include <filesystem>

namespace weir::testing {
namespace {

using dedupe::StateStore;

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
    void aSequenceSetIsASetOfNumbers()
    {
        QRandomGenerator random(7);
        dedupe::SequenceSet set;
        std::set<std::int64_t> model;
        for (int step = 0; step < 2000; ++step) {
            const std::int64_t first = random.bounded(100);
            const std::int64_t last = first + random.bounded(4);
            if (random.bounded(4) == 0) {
                set.add({first, last});
                for (std::int64_t number = first; number <= last; ++number)
                    model.insert(number);
            } else {
                QCOMPARE(set.remove(first), model.erase(first) == 1);
            }
            set = dedupe::SequenceSet::decode(set.encode());
            const dedupe::SequenceSet missing = set.missingFrom({first, first + 20});
            std::optional<std::int64_t> gap;
            for (std::int64_t number = 0; number < 125; ++number) {
                const bool isIn = model.contains(number);
                QCOMPARE(set.contains(number), isIn);
                QCOMPARE(missing.contains(number),
                         !isIn && number >= first && number <= first + 20);
                if (!gap && !isIn && !model.empty() && number > *model.begin()
                    && number < *model.rbegin())
                    gap = number;
            }
            QCOMPARE(set.firstGap(), gap);
        }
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

    void aBrowserSeesTheSameBeforeAndAfterTheWholeJournalIsFolded()
    {
        const StateFolder state;
        judge(*state.open(), "A1:x B2:x A3:y", Commit::Fails);
        for (const bool isFolded : {false, true}) {
            const auto database =
                must(dedupe::openStateFile(state.path, storage::Database::Check::WholeFile));
            QCOMPARE(database->integer("SELECT count(*) FROM journal"), isFolded ? 0 : 1);
            QVERIFY(must(state.browser().find({"P", "x"}))->content == Digest::of("B"));
            must(database->write([&] { dedupe::foldJournal(*database); }));
        }
    }

    void version1KeepsItsJournalAndItsForgottenKeys()
    {
        const StateFolder state;
        QVERIFY(QFile::copy(
            QString::fromStdString(
                inSource("tests/data/stored-1/data/state/weir-sandbox-46ee813851c3/dedupe.sqlite")),
            QString::fromStdString(state.path)));
        const auto hexOf = [](const char *body) { return toHex(Digest::of(body).view()); };
        SQLite::Database(state.path, SQLite::OPEN_READWRITE)
            .exec(fmt::format(R"(
            INSERT INTO keys VALUES ('P', 'folded', 5, 1, x'{0}', 1, 0),
                ('P', 'overridden', 5, 1, x'{0}', 1, 0), ('P', 'gone', 5, 1, zeroblob(16), 0, 0);
            INSERT INTO journal VALUES (NULL, 'P', 'overridden', 6, 1, x'{0}', 1, 0),
                (NULL, 'P', 'overridden', 7, 1, x'{1}', 0, 0))",
                              hexOf("A"), hexOf("B")));
        QCOMPARE(must(state.browser().search({.process = "P"})).size(), 2);
        QVERIFY(std::filesystem::exists(state.path + ".v1.backup"));
        QCOMPARE(judge(*state.open(), "A8:folded A6:overridden B8:overridden A4:gone A8:gone"),
                 "duplicate stale changed stale new");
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
