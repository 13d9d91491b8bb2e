#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <QDirIterator>

#include <filesystem>

namespace weir::testing {
namespace {

namespace fs = std::filesystem;

const std::string validation = "documents/Subscriptions/validation";

std::string said(const Program::Ending &ending)
{
    if (ending.status != 0)
        giveUp(ending.err);
    return ending.out;
}

Texts feedOf(const std::string &path)
{
    return {"send", "dedupe-queue", path, "--process", "Parts", "--key", "id"};
}

json::Node judge(const Desk &desk, const std::string &feed)
{
    said(desk.ctl(feedOf(feed)));
    return desk.ctl({"run", "--until-idle", "--only", "dedupe", "--json"}).json();
}

void copyStored(const std::string &name, const Desk &desk)
{
    const QDir stored(QString::fromStdString(inSource("tests/data/" + name)));
    for (QDirIterator files(stored.path(), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
        QFile file(files.next());
        if (!file.open(QFile::ReadOnly))
            giveUp("cannot read " + name);
        desk.folder.write(stored.relativeFilePath(file.fileName()).toStdString(),
                          file.readAll().toStdString());
    }
}

} // namespace

class StoredTest : public QObject
{
    Q_OBJECT

private slots:
    void whatAReleaseStoredOpensWhole_data()
    {
        QTest::addColumn<bool>("isMigrated");
        QTest::newRow("stored-1") << true;
        QTest::newRow("stored-2") << false;
    }

    void whatAReleaseStoredOpensWhole()
    {
        QFETCH(bool, isMigrated);
        const Desk desk;
        copyStored(QTest::currentDataTag(), desk);
        QCOMPARE(desk.countIn("worker-queue"), "2");
        QCOMPARE(fs::exists(desk.folder.path("data/sandbox/bus.sqlite.v1.backup")), isMigrated);
        WEIR_CONTAINS(said(desk.ctl({"peek", "worker-queue"})), "Fish ladder kit");
        WEIR_CONTAINS(said(desk.ctl({"dlq", "list", validation, "--json"})), "invalid");
        WEIR_CONTAINS(said(desk.ctl({"query", "sluice"})), "P-103");
        WEIR_CONTAINS(
            at(desk.ctl({"keys", "show", "Parts", "P-101", "--json"}).json(), "previous_body"),
            "40");
        QCOMPARE(at(desk.ctl({"dlq", "history", "--json"}).json(), "action"), "discard");
        QCOMPARE(at(desk.ctl({"dlq", "restore", "1", "--yes", "--json"}).json(), "done"), "1");
        WEIR_CONTAINS(said(desk.ctl({"peek", validation})), "{broken");
        QCOMPARE(at(desk.ctl({"dlq", "import", "notifications", desk.folder.path("export.jsonl"),
                              "--json"})
                        .json(),
                    "done"),
                 "2");
        QCOMPARE(at(judge(desk, inSource("docs/examples/tuesday.csv")), "dedupe/duplicate"), "6");
        if (!isMigrated) {
            QCOMPARE(at(desk.ctl({"profile", "list", "--json"}).json(), "name"), "lab");
            WEIR_CONTAINS(said(desk.ctl({"metrics", "--json"})), R"("forwarded":7,"held_back":10)");
            const Desk other;
            said(other.ctl({"keys", "import", desk.folder.path("keys.jsonl"), "--from-elsewhere"}));
            QCOMPARE(at(judge(other, inSource("docs/examples/tuesday.csv")), "dedupe/duplicate"),
                     "6");
        }
    }

    void aBackupOfARunningEngineLosesAndDoublesNothing()
    {
        const Desk desk;
        std::string rows = "id,value\n";
        for (int id = 0; id < 20'000; ++id)
            rows += fmt::format("{0},{0}\n", id);
        said(desk.ctl(feedOf(desk.folder.write("feed.csv", rows))));
        Program engine({"--data", desk.folder.path("data"), "run", "--only", "dedupe"});
        waitUntil([&] { return desk.countIn("worker-queue") != "0"; });
        const std::string backup = desk.folder.path("my backup");
        said(desk.ctl({"backup", backup}));
        WEIR_CONTAINS(desk.ctl({"restore", backup}).err, "is at work");
        QCOMPARE(engine.terminate().status, 0);

        const Desk other;
        said(other.ctl({"restore", backup}));
        said(other.ctl({"run", "--until-idle", "--only", "dedupe"}));
        QCOMPARE(other.countIn("worker-queue"), "20000");
        for (const auto &entry : fs::recursive_directory_iterator(backup))
            QVERIFY(isPrivate(entry.path().string()));
    }

    void aRestoreSetsAsideWhatWasThereAndRefusesABadBackup()
    {
        const Desk desk;
        const std::string backup = desk.folder.path("backup");
        WEIR_CONTAINS(desk.ctl({"backup", backup}).err, "stored nothing");
        judge(desk, inSource("docs/examples/monday.csv"));
        said(desk.ctl({"backup", backup}));
        WEIR_CONTAINS(desk.ctl({"backup", backup}).err, "is in use");
        QCOMPARE(desk.ctl({"backup", desk.folder.path("data/state/inside")}).status, 2);
        for (const char *folder : {"data", "data/state", "data/sandbox"})
            QVERIFY(isPrivate(desk.folder.path(folder)));
        judge(desk, inSource("docs/examples/tuesday.csv"));

        const std::string aside = at(desk.ctl({"restore", backup, "--json"}).json(), "set_aside");
        QCOMPARE(desk.countIn("worker-queue"), "5");
        QCOMPARE(desk.ctl({"--data", aside, "peek", "worker-queue", "--json"}).jsonLines().size(),
                 7);

        fs::resize_file(backup + "/sandbox/bus.sqlite", 20'000);
        WEIR_CONTAINS(desk.ctl({"restore", backup}).err, "is damaged");
        fs::remove(backup + "/sandbox/bus.sqlite");
        WEIR_CONTAINS(desk.ctl({"restore", backup}).err, "lacks sandbox/bus.sqlite");
        QCOMPARE(desk.ctl({"restore", desk.folder.path()}).status, 2);
        QCOMPARE(desk.countIn("worker-queue"), "5");
    }

    void initWritesAProjectThatChecksAndRuns()
    {
        const Desk desk;
        const std::string file = desk.folder.path("new.toml");
        said(desk.ctl({"init", file}));
        QCOMPARE(desk.ctl({"init", file}).status, 2);
        WEIR_CONTAINS(said(desk.ctl({"check", file})), "4 entities, 2 stages");
        said(desk.ctl({"--config", file, "send", "incoming", inSource("docs/examples/monday.csv"),
                       "--process", "P", "--key", "id"}));
        QCOMPARE(at(desk.ctl({"--config", file, "run", "--until-idle", "--json"}).json(),
                    "consumers/backend/completed"),
                 "5");
    }

    void checkNamesProgramsAndRunsNone()
    {
        const Desk desk;
        const std::string trace = desk.folder.path("ran");
        const std::string project =
            fmt::format("[queues.q]\n[[consumer]]\nname = 'c'\nfrom = 'q'\nhandler = "
                        "'command'\ncommand = ['touch', '{}']\n",
                        trace);
        WEIR_CONTAINS(said(desk.ctl({"check", desk.folder.write("a.toml", project)})),
                      "it runs: touch");
        QVERIFY(!fs::exists(trace) && !fs::exists(desk.folder.path("data")));
        QCOMPARE(desk.ctl({"check", desk.folder.write("b.toml", project + "oops = 1")}).status, 2);
    }

    void aMistypedNameGetsASuggestion()
    {
        const Desk desk;
        WEIR_CONTAINS(desk.ctl({"stauts"}).err, "Did you mean 'status'?");
        WEIR_CONTAINS(desk.ctl({"dlq", "replya"}).err,
                      "Did you mean 'replay'? See 'weirctl dlq --help'");
        WEIR_CONTAINS(desk.ctl({"run", "--until-idel"}).err, "Did you mean '--until-idle'?");
        WEIR_CONTAINS(desk.ctl({"peek", "worker-qeue"}).err, "Did you mean 'worker-queue'?");
        WEIR_CONTAINS(desk.ctl({"dlq", "list", "validation"}).err, validation + "'?");
        judge(desk, inSource("docs/examples/monday.csv"));
        WEIR_CONTAINS(desk.ctl({"keys", "forget", "Prats"}).out, "Did you mean 'Parts'?");
        QCOMPARE(desk.ctl({"--complete", "sandbox", "--tier"}).out, "Basic\nStandard\nPremium\n");
        QCOMPARE(desk.ctl({"--complete", "--config"}).out, "");
        QVERIFY(desk.ctl({"peek", "zebra"}).err.find("Did you") == std::string::npos);
    }
};

WEIR_REGISTER_TEST(StoredTest)

} // namespace weir::testing

#include "stored_test.moc"
