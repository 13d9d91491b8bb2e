#include "core/support/os/files.h"
#include "core/support/storage/folder.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QDirIterator>
#include <QRegularExpression>

#include <thread>

namespace weir::testing {
namespace {

/// Those of its files and folders that Windows would refuse, or take for another.
QStringList illegalNamesIn(const std::string &folder)
{
    static const QRegularExpression illegal(
        R"([<>:\x22\\|?*\x00-\x1F]|[. ]\z|\A(con|prn|aux|nul|com\d|lpt\d)(\.|\z))",
        QRegularExpression::CaseInsensitiveOption);
    QStringList found;
    QSet<QString> seen;
    for (QDirIterator entries(QString::fromStdString(folder),
                              QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot,
                              QDirIterator::Subdirectories);
         entries.hasNext();) {
        const QString path = entries.next().toLower();
        if (entries.fileName().contains(illegal) || seen.contains(path))
            found << path;
        seen << path;
    }
    return found;
}

std::string statePathOf(const Scratch &folder, const std::string &bus, const std::string &name)
{
    const auto workspace = must(workspace::Workspace::open({folder.path("data"), {}, bus}));
    return must(workspace->statePath(name)).substr(folder.path("data/state/").size());
}

std::string outputOf(const Program::Ending &ending)
{
    if (ending.status != 0)
        giveUp(ending.err);
    return ending.out;
}

} // namespace

class OsTest : public QObject
{
    Q_OBJECT

private slots:
    void stateHasNamesThatEverySystemTakes_data()
    {
        QTest::addColumn<QString>("bus");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("path");
        const auto row = [](const char *title, const char *bus, const char *name,
                            const char *path) { QTest::newRow(title) << bus << name << path; };
        row("usual names stay", "amqp://h:1/a%2Fb", "Dedupe", "amqp-h%3A1-a%2Fb/dedupe.sqlite");
        row("a device", "amqp://h/v", "AUX", "amqp-h-v/%61ux.sqlite");
        row("a device with more", "amqp://h/v", "com1.old", "amqp-h-v/%63om1.old.sqlite");
        row("no device", "amqp://h/v", "console", "amqp-h-v/console.sqlite");
        row("capitals", "amqp://h/ShOp", "d", "amqp-h-%53h%4Fp/d.sqlite");
        row("a last dot", "amqp://h/v.", "d", "amqp-h-v%2E/d.sqlite");
        row("signs", "amqp://h/a%3F*%22%20", "d", "amqp-h-a%3F%2A%22%20/d.sqlite");
        row("a namespace like a device",
            "Endpoint=sb://con.invalid;SharedAccessKeyName=k;SharedAccessKey=s", "d",
            "%63on.invalid/d.sqlite");
    }

    void stateHasNamesThatEverySystemTakes()
    {
        QFETCH(QString, bus);
        QFETCH(QString, name);
        QFETCH(QString, path);
        QCOMPARE(statePathOf(Scratch(), bus.toStdString(), name.toStdString()), path.toStdString());
    }

    void namesThatAreTooLongStayApart()
    {
        const std::string one = storage::legalFileName(std::string(300, 'a') + '1');
        QVERIFY(one.size() < 200 && one != storage::legalFileName(std::string(300, 'a') + '2'));
    }

    void stateUnderAnEarlierNameIsStillFound()
    {
        const Scratch folder;
        folder.write("data/state/amqp-h-Shop/d.sqlite", "");
        QCOMPARE(statePathOf(folder, "amqp://h/Shop", "d"), "amqp-h-Shop/d.sqlite");
        QCOMPARE(statePathOf(folder, "amqp://h/SHOP", "d"), "amqp-h-%53%48%4F%50/d.sqlite");
    }

    void noNameOfTheUsersMakesAnIllegalFile()
    {
        const Desk desk;
        const std::string config = desk.folder.write(
            "weir.toml", "[queues.con]\n[queues.'aux/nul']\nsessions = true\n[queues.prn]\n"
                         "[[dedupe]]\nname = 'nul'\nfrom = 'con'\nto = 'prn'\n"
                         "[[consumer]]\nname = 'LPT1'\nfrom = 'aux/nul'\nhandler = 'validate'\n"
                         "levels = [{name = 'shape', schema = 's.json'}]");
        desk.folder.write("s.json", R"({"type": "array"})");
        const auto ctl = [&](Texts arguments) {
            arguments.insert(arguments.end(), {"--config", config});
            return outputOf(desk.ctl(arguments));
        };
        ctl({"send", "con", desk.folder.write("f.csv", "id\na:b*?\n..\\..\nNUL\n"), "--process",
             "C:<p>|", "--key", "id"});
        ctl({"send", "aux/nul", desk.folder.write("d.json", "{}"), "--session", "../a:b|\"c\""});
        ctl({"run", "--until-idle"});
        WEIR_CONTAINS(ctl({"dlq", "discard", "aux/nul", "--yes", "--json"}), R"("done":1)");
        WEIR_CONTAINS(ctl({"keys", "show", "C:<p>|", "a:b*?"}), "a:b*?");
        ctl({"backup", desk.folder.path("backup")});
        QCOMPARE(illegalNamesIn(desk.folder.path()), QStringList());
    }

    void pathsMayBeLongAndInAnyScript()
    {
        const Scratch folder;
        const std::string part = "Büro 倉庫 🌊 " + std::string(90, 'x') + '/';
        const std::string deep = part + part + part;
        const std::string config = folder.write(
            deep + "weir.toml", stageProject()
                                    + "\n[[feed]]\nprocess = 'P'\nkey = 'id'\nto = 'in'\n"
                                      "folder = 'Eingänge'\nsettle_seconds = 0\n");
        folder.write(deep + "Eingänge/月曜.csv", "id\n1\n2\n");
        const auto ctl = [&](const Texts &arguments) {
            return outputOf(
                Program(arguments, {.environment = {QString::fromStdString("WEIR_CONFIG=" + config),
                                                    QString::fromStdString(
                                                        "WEIR_DATA=" + folder.path(deep + "δ"))}})
                    .finish());
        };
        WEIR_CONTAINS(ctl({"run", "--until-idle", "--json"}), R"("new":2)");
        QCOMPARE(folder.read(deep + "Eingänge/sent/月曜.csv"), "id\n1\n2\n");
        ctl({"backup", folder.path(deep + "копия")});
        WEIR_CONTAINS(ctl({"restore", folder.path(deep + "копия")}), "δ/before-restore");
        ctl({"keys", "export", folder.path(deep + "ключи.jsonl")});
        WEIR_CONTAINS(folder.read(deep + "ключи.jsonl"), R"("key":"2")");
    }

    void aFileIsReplacedWhileAnotherReadsIt()
    {
        const Scratch folder;
        QFile reading(QString::fromStdString(folder.write("f", "old")));
        QVERIFY(reading.open(QFile::ReadOnly));
        std::jthread reader([&reading] {
            std::this_thread::sleep_for(Milliseconds(200));
            reading.close();
        });
        must(storage::writePrivately(folder.path("f"), "new"));
        std::error_code error;
        QCOMPARE(folder.read("f"), "new");
        QCOMPARE(os::namesIn(folder.path(), error), Texts{"f"});
    }

    void aPrivateFileTakesNoRightsFromItsFolderOrItsForerunner()
    {
        const Scratch folder;
        const std::string path = folder.write("shared/f", "old");
        QVERIFY(QFile::setPermissions(QString::fromStdString(path),
                                      QFile::ReadOwner | QFile::WriteOwner | QFile::ReadOther));
        QVERIFY(!isPrivate(path));
        must(storage::writePrivately(path, "new"));
        QVERIFY(isPrivate(path));
    }

    void anErrorEndsInOneFullStop()
    {
        const Scratch folder;
        const std::string problem =
            problemOf(storage::writePrivately(folder.path(std::string(300, 'n')), "x"));
        QVERIFY2(problem.ends_with('.') && !problem.ends_with(".."), problem.c_str());
    }

    void aFolderIsNotReplacedByAFile()
    {
        const Scratch folder;
        folder.write("taken/f", "kept");
        WEIR_CONTAINS(problemOf(storage::writePrivately(folder.path("taken"), "x")),
                      isWindows() ? "it is a folder" : "directory");
        WEIR_CONTAINS(problemOf(storage::makeFolderFor(folder.path("taken/f/g"))), "exists");
        QCOMPARE(folder.read("taken/f"), "kept");
    }

    void aPathBetweenDoubleQuotesGetsAHint()
    {
        for (const char *path : {"C:\\temp\\new", "D:\\exports", "C:\\Users\\feeds", "C:\\data"}) {
            const std::string project = fmt::format(
                "[queues.q]\n[[feed]]\nfolder = \"{}\"\nto = 'q'\nprocess = 'P'\nkey = 'id'", path);
            WEIR_CONTAINS(problemOf(project::Project::parse(project, "weir.toml")),
                          "in single quotes");
        }
    }

    void aRenameReplacesNothing()
    {
        const Scratch folder;
        QVERIFY(os::renameWithoutLoss(folder.write("a", "1"), folder.write("b", "2")));
        QCOMPARE(folder.read("a") + folder.read("b"), "12");
    }

    void aCommandDiesWithItsEngine()
    {
        const Desk desk;
        const std::string config = desk.folder.write(
            "weir.toml", consumerProject("handler = 'command'\ncommand = ['python3', '-c', '''\n"
                                         "import os, time\n"
                                         "print(os.getpid(), file=open('new', 'w'))\n"
                                         "os.rename('new', 'pid')\ntime.sleep(600)''']"));
        outputOf(desk.ctl({"compose", "in", "x", "--config", config}));
        Program engine({"run", "--data", desk.folder.path("data"), "--config", config});
        waitUntil([&] { return os::isNameTaken(desk.folder.path("pid")); });
        const int command = std::stoi(desk.folder.read("pid"));
        QVERIFY(isAlive(command));
        engine.kill();
        waitUntil([&] { return !isAlive(command); });
    }
};

WEIR_REGISTER_TEST(OsTest)

} // namespace weir::testing

#include "os_test.moc"
