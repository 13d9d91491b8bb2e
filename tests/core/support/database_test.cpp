#include "core/support/storage/database.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <future>
#include <latch>

namespace weir::testing {
namespace {

constexpr storage::Format visitorsFormat{"test store", 1, 1, "CREATE TABLE visits (n INTEGER)"};

Result<> addVisit(const std::string &path)
{
    WEIR_ASSIGN(const auto database, storage::Database::open(path, visitorsFormat));
    return database->write([&] { database->run("INSERT INTO visits VALUES (1)"); });
}

} // namespace

class DatabaseTest : public QObject
{
    Q_OBJECT

private slots:
    void twoThreadsCreateOneStoreAtOnce()
    {
        const Scratch folder;
        for (int round = 0; round < 20; ++round) {
            const std::string path = folder.path(std::to_string(round));
            std::latch start(2);
            const auto visit = [&] {
                start.arrive_and_wait();
                return addVisit(path);
            };
            std::future<Result<>> other = std::async(std::launch::async, visit);
            must(visit());
            must(other.get());
            QCOMPARE(SQLite::Database(path).execAndGet("SELECT count(*) FROM visits").getInt(), 2);
        }
    }

    void aNewFileThatIsBeingWrittenIsWaitedFor()
    {
        const Scratch folder;
        const std::string path = folder.path("store");
        SQLite::Database first(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        first.exec("BEGIN IMMEDIATE");
        std::future<Result<>> second = std::async(std::launch::async, addVisit, path);
        QVERIFY(second.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout);
        first.exec("ROLLBACK");
        must(second.get());
    }
};

WEIR_REGISTER_TEST(DatabaseTest)

} // namespace weir::testing

#include "database_test.moc"
