#include "core/engine/dedupe/feed_mark.h"
#include "core/engine/folder_context.h"
#include "core/operations/feeds/feed_folder.h"
#include "core/operations/feeds/watcher.h"
#include "core/support/threads/worker.h"
#include "tests/support/desk.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QDir>

namespace weir::testing {
namespace {

std::string feedTable(const std::string &folder, const std::string &rest = "key = 'id'")
{
    return fmt::format("[[feed]]\nprocess = 'P'\nfolder = '{}'\nsettle_seconds = 0\n{}\n", folder,
                       rest);
}

Texts namesInFolder(const std::string &folder)
{
    Texts names;
    for (const QString &name : QDir(QString::fromStdString(folder)).entryList(QDir::Files))
        names.push_back(name.toStdString());
    return names;
}

void dropFile(const Scratch &scratch, const std::string &name, std::string_view bytes,
              int hoursOld = 0)
{
    const std::string path = scratch.write("inbox/.arriving", bytes);
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path)
                                               - std::chrono::hours(hoursOld));
    std::filesystem::rename(path, scratch.path("inbox/" + name));
}

/// An engine in this process, with a bus and a watched folder.
struct WatchingEngine
{
    metrics::FolderStatus status() const { return engine->snapshot().folders.at(0); }
    void start()
    {
        engine = must(engine::Engine::start(
            bus.workspace(), {.detectsIdle = true, .watchFolder = feeds::watchFolder}));
    }

    Scratch scratch;
    TestBus bus{stageProject(feedTable(scratch.path("inbox")))};
    std::unique_ptr<engine::Engine> engine;
};

/// A watcher without an engine. It calls `meddle` each time that it looks up from sending a file.
struct LoneWatcher
{
    LoneWatcher(const workspace::Workspace &workspace, const std::function<void(int)> &meddle)
        : context{workspace, workspace.project().feeds.at(0),
                  [this, meddle] {
                      if (!feeds::FeedFolder(context.settings.folder).bookmark().feedId.empty())
                          meddle(++looks);
                      return true;
                  },
                  [] { return false; }, [] {}}
    {}

    int looks = 0;
    engine::FolderContext context;
    Worker worker{"folder",
                  [this](const std::stop_token &stop) { feeds::watchFolder(context, stop); }};
};

} // namespace

class FoldersTest : public QObject
{
    Q_OBJECT

private slots:
    void aFeedIsReadFromTheProject()
    {
        const auto parse = [](const std::string &feeds) {
            return project::Project::parse(stageProject(feeds), "/site/weir.toml");
        };
        const project::FeedSettings feed =
            must(parse(feedTable("./a/", "key = ['x', 'y']\nevery_hours = 1.5"))).feeds.at(0);
        QCOMPARE(feed.folder, isWindows() ? "Z:/site/a" : "/site/a");
        QCOMPARE(feed.to, "in");
        QCOMPARE(feed.records.keyFields, (Texts{"x", "y"}));
        QVERIFY(feed.every == std::chrono::minutes(90));

        WEIR_CONTAINS(problemOf(parse(feedTable("a", ""))), "'key'");
        WEIR_CONTAINS(problemOf(parse(feedTable("."))), "holds the project file");
        WEIR_CONTAINS(problemOf(parse(feedTable("a") + feedTable("a/sent"))),
                      "this folder already");
        WEIR_CONTAINS(problemOf(parse(feedTable("a", "key = 'id'\nto = 'b'"))), "not declared");
        WEIR_CONTAINS(problemOf(parse(feedTable("a", "key = 'id'\npattern = 'a/b'"))), "wildcards");
    }

    void filesAreSentOldestFirstOrSetAside()
    {
        const Desk desk;
        const auto run = [&desk](const std::string &key) {
            return desk.ctl(
                {"run", "--until-idle", "--json", "--config",
                 desk.folder.write("weir.toml", stageProject(feedTable("inbox", key)))});
        };
        dropFile(desk.folder, "z.csv", "id,v\n1,a\n2,b\n", 3);
        dropFile(desk.folder, "twice.csv", "id,v\n3,a\n3,b\n", 2);
        dropFile(desk.folder, "a.csv", "id,v\n1,a\n2,c\n", 1);
        dropFile(desk.folder, "later.csv.part", "id,v\n9,a\n");
        const Program::Ending first = run("key = 'id'");
        QCOMPARE(first.status, 1);
        QCOMPARE(at(first.json(), "dedupe/received"), "4");
        QCOMPARE(at(first.json(), "dedupe/changed"), "1");
        const json::Node report = first.json();
        Texts places;
        for (const json::Node &file : report["feeds"].children.at(0)["files"].children)
            places.push_back(at(file, "moved_to"));
        QCOMPARE(places, (Texts{"sent/z.csv", "rejected/twice.csv", "sent/a.csv"}));
        WEIR_CONTAINS(first.err, "P: sent z.csv, 2 rows.");
        WEIR_CONTAINS(first.err, "Alert: A file of P was not sent");
        WEIR_CONTAINS(desk.folder.read("inbox/rejected/twice.csv.reason.txt"), "twice.csv");
        QCOMPARE(namesInFolder(desk.folder.path("inbox")), Texts{"later.csv.part"});

        dropFile(desk.folder, "a.csv", "id,v\n1,a\n2,c\n");
        const Program::Ending again = run("key = 'id'");
        QCOMPARE(again.status, 0);
        QCOMPARE(at(again.json(), "dedupe/duplicate"), "2");
        QVERIFY(namesInFolder(desk.folder.path("inbox/sent")).size() == 3);

        dropFile(desk.folder, "b.csv", "id,v\n1,a\n2,c\n");
        QCOMPARE(at(run("key = 'v'").json(), "dedupe/received"), "0");
        WEIR_CONTAINS(desk.folder.read("inbox/rejected/b.csv.reason.txt"), "new key");
    }

    void olderSnapshotsAndOtherFilesAreNotSent()
    {
        const Desk desk;
        const std::string project = desk.folder.write(
            "weir.toml",
            stageProject(feedTable("inbox", "key = 'id'\nsnapshot = true\npattern = 'p-*'")));
        const auto run = [&] {
            return desk.ctl({"run", "--until-idle", "--config", project}).status;
        };
        const Texts others{"notes.csv", "p-tue.csv.sha256", "p-tue.done"};
        for (const std::string &name : others)
            dropFile(desk.folder, name, "");
        dropFile(desk.folder, "P-tue.csv", "id\n1\n2\n", 1);
        QCOMPARE(run(), 0);
        QCOMPARE(namesInFolder(desk.folder.path("inbox")), others);

        dropFile(desk.folder, "p-mon.csv", "id\n1\n", 25);
        QCOMPARE(run(), 1);
        WEIR_CONTAINS(desk.folder.read("inbox/rejected/p-mon.csv.reason.txt"),
                      "older than the snapshot P-tue.csv");
        dropFile(desk.folder, "p-mon.csv", "id\n1\n");
        QCOMPARE(run(), 0);
        QCOMPARE(namesInFolder(desk.folder.path("inbox/sent")).size(), 2U);
    }

    void anOutageRejectsNothingAndKeepsTheOrder()
    {
        const Scratch scratch;
        const TestBus bus(stageProject(feedTable(scratch.path("inbox"))));
        FaultProxy proxy(bus.endpoint().port);
        dropFile(scratch, "z.csv", "id\n1\n", 2);
        dropFile(scratch, "a.csv", "id\n2\n", 1);
        const auto workspace = bus.workspaceVia(proxy.port());
        LoneWatcher watcher(*workspace, [&proxy](int look) {
            if (look == 1)
                proxy.dropRequests();
        });
        waitUntil([&] { return proxy.droppedBytes() > 0; });
        QCOMPARE(namesInFolder(scratch.path("inbox/sending")), Texts{"z.csv"});
        QCOMPARE(namesInFolder(scratch.path("inbox")), Texts{"a.csv"});

        proxy.cut();
        waitUntil([&] { return namesInFolder(scratch.path("inbox/sent")).size() == 2; });
        QCOMPARE(namesInFolder(scratch.path("inbox/rejected")), Texts());
        QCOMPARE(propertiesOf(peekAll(*bus, "in"), "PrimaryKey"), (Texts{"1", "2"}));
    }

    void aFileThatChangesInMidSendStartsAgain()
    {
        const Scratch scratch;
        const TestBus bus(
            stageProject(feedTable(scratch.path("inbox"), "key = 'id'\nsnapshot = true")));
        dropFile(scratch, "a.csv", "id\n1\n2\n3\n4\n5\n");
        std::string firstId;
        {
            LoneWatcher watcher(*bus, [&](int look) {
                skipTime(Milliseconds(50)); // So that it looks up at each row.
                if (look != 4)
                    return;
                firstId = feeds::FeedFolder(scratch.path("inbox")).bookmark().feedId;
                scratch.write("inbox/sending/a.csv", "id\n1\n2\n3\n4\n5\n6\n");
            });
            waitUntil([&] { return namesInFolder(scratch.path("inbox/sent")).size() == 1; });
        }
        QVERIFY(!firstId.empty());
        std::vector<Message> rows = peekAll(*bus, "in");
        std::erase_if(rows, [&](const Message &row) {
            return propertyOf(row, "WeirSnapshot") == firstId
                   && propertyOf(row, "WeirFeedSize") != "5";
        });
        QCOMPARE(propertiesOf(rows, "PrimaryKey"), (Texts{"1", "2", "3", "4", "5", "6"}));
        QCOMPARE(propertyOf(rows.back(), "WeirFeedSize"), "6");
    }

    void aKilledEngineGoesOnWithTheSameFeed()
    {
        constexpr int rows = 30'000;
        const Desk desk;
        // No stage reads it, so each row stays to be counted.
        const std::string project = desk.folder.write(
            "weir.toml",
            stageProject(feedTable("inbox", "key = 'id'\nto = 'kept'\n[queues.kept]")));
        std::string table = "id\n";
        for (int id = 0; id < rows; ++id)
            table += std::to_string(id) + '\n';
        dropFile(desk.folder, "big.csv", table);

        const feeds::FeedFolder folder(desk.folder.path("inbox"));
        Program first({"run", "--data", desk.folder.path("data"), "--config", project});
        waitUntil([&] { return folder.bookmark().accepted > 0; });
        first.kill();
        const feeds::Bookmark bookmark = folder.bookmark();
        QVERIFY(bookmark.accepted > 0);
        QCOMPARE(namesInFolder(desk.folder.path("inbox/sending")), Texts{"big.csv"});

        QCOMPARE(desk.ctl({"run", "--until-idle", "--config", project}).status, 0);
        QCOMPARE(namesInFolder(desk.folder.path("inbox/sent")), Texts{"big.csv"});
        const auto workspace =
            must(workspace::Workspace::open({desk.folder.path("data"), project}));
        const std::vector<Message> messages = peekAll(*workspace, "kept");
        std::set<std::string> ids;
        std::set<std::string> keys;
        for (const Message &message : messages) {
            ids.insert(idOf(message));
            keys.insert(propertyOf(message, "PrimaryKey"));
            QCOMPARE(propertyOf(message, dedupe::feedProperty), bookmark.feedId);
        }
        QCOMPARE(int(ids.size()), rows);
        QCOMPARE(int(keys.size()), rows);
        QVERIFY(std::ssize(messages) <= rows + 2000);
    }

    void aFileWaitsForItsWriterAndKeepsItsTurn()
    {
        WatchingEngine watching;
        dropFile(watching.scratch, "slow.csv", "id\n1\n", 2);
        dropFile(watching.scratch, "quick.csv", "id\n3\n", 1);
        QFile writer(QString::fromStdString(watching.scratch.path("inbox/slow.csv")));
        QVERIFY(writer.open(QFile::Append));
        watching.start();
        waitUntil(
            [&] { return !watching.status().waitsFor.empty() || watching.status().sent > 0; });
        QCOMPARE(watching.status().waitsFor, "slow.csv is still open for writing");

        writer.write("2\n");
        writer.close();
        waitForIdle(*watching.engine);
        QCOMPARE(propertiesOf(peekAll(*watching.bus, "out"), "PrimaryKey"), (Texts{"1", "2", "3"}));
    }

    void aFileThatGrowsLateIsSentAgain()
    {
        WatchingEngine watching;
        dropFile(watching.scratch, "a.csv", "id\n1\n");
        watching.start();
        waitUntil([&] { return watching.status().sent == 1; });
        QFile writer(QString::fromStdString(watching.scratch.path("inbox/sent/a.csv")));
        QVERIFY(writer.open(QFile::Append));
        writer.write("2\n");
        writer.close();
        waitUntil([&] { return watching.status().sent == 2; });
        waitForIdle(*watching.engine);
        QCOMPARE(textOf(watching.engine->snapshot().total()), "new 2, duplicate 1");
    }

    void nothingIsSentBesideAnotherEngineOrInAPause()
    {
        WatchingEngine watching;
        dropFile(watching.scratch, "a.csv", "id\n1\n");
        auto lock = must(feeds::FeedFolder(watching.scratch.path("inbox")).tryLock());
        watching.start();
        waitUntil([&] { return watching.status().waitsFor.starts_with("another engine"); });

        watching.engine->setPaused(true);
        waitUntil([&] { return watching.status().waitsFor.empty(); });
        lock.reset();
        // The second of these shows that a whole turn has passed.
        for (const std::size_t count : {1U, 2U}) {
            watching.scratch.write(fmt::format("inbox/rejected/{}", count), "");
            watching.scratch.write(fmt::format("inbox/rejected/{}.reason.txt", count), "Old.");
            waitUntil([&] { return watching.status().setAside->size() == count; });
        }
        QCOMPARE(namesInFolder(watching.scratch.path("inbox")), Texts{"a.csv"});

        watching.engine->setPaused(false);
        waitUntil([&] { return watching.status().sent == 1; });
    }
};

WEIR_REGISTER_TEST(FoldersTest)

} // namespace weir::testing

#include "folders_test.moc"
