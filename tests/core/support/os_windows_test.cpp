#include "core/bus/servicebus/credentials.h"
#include "core/operations/feeds/arrivals.h"
#include "core/project/profiles/keychain.h"
#include "core/support/os/child_process.h"
#include "core/support/os/files.h"
#include "core/support/os/user.h"
#include "core/support/storage/folder.h"
#include "tests/support/desk.h"
#include "tests/support/handler_call.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

/// A consumer's settings.
std::string python(const std::string &code)
{
    return "handler = 'command'\ncommand = ['python3', '-c', '''import os, subprocess, sys\n" + code
           + "''']";
}

/// It prints its arguments as Python gets them, as az.cmd passes them on.
void writeBatchFile(const Scratch &folder, const std::string &name)
{
    folder.write(name + ".py", "import sys\nprint(*sys.argv[1:], sep='~', end='')");
    folder.write(name + ".cmd", "@python3 \"%~dpn0.py\" %*\r\n");
}

} // namespace

class OsWindowsTest : public QObject
{
    Q_OBJECT

private slots:
    void command_data()
    {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("outcome");
        const auto row = [](const char *name, const char *code, const char *outcome) {
            QTest::newRow(name) << code << outcome;
        };
        row("stdout is the output", "print(input().upper(), end='')", "done: BODY");
        row("silence publishes nothing", "pass", "done");
        row("properties are text", "print(os.environ['WEIR_PROPERTY_PrimaryKey'], end='')",
            "done: %PATH% & x");
        row("65 is permanent", "print('no good', file=sys.stderr); exit(65)",
            "dead CommandRejected: no good");
        row("others retry", "exit('busy')", "retry CommandFailed: python3 exited with 1: busy");
        row("a crash retries", "os._exit(-0x3FFFFFFB)", "retry CommandCrashed: python3 crashed.");
        row("output has a bound", "while True: print('y' * 999)",
            "dead OutputTooLarge: python3 wrote more than the 262,144 bytes that a message may "
            "have.");
    }

    void command()
    {
        QFETCH(QString, code);
        QFETCH(QString, outcome);
        QCOMPARE(outcomeOf(python(code.toStdString()), keyed("%PATH% & x", "body")),
                 outcome.toStdString());
    }

    void pythonReadsAndWritesUtf8()
    {
        QCOMPARE(outcomeOf(python("print(input().upper(), end='')"), keyed("k", "müller 東京")),
                 "done: MÜLLER 東京");
    }

    void aBatchFileIsNotRunOutsideItsFolder()
    {
        os::ChildProcess batch;
        batch.setWorkingDirectory(R"(\\server\share\project)");
        QVERIFY(!batch.launch("apply.cmd", {}));
        WEIR_CONTAINS(batch.errorString().toStdString(), "Map the share to a drive letter");
    }

    void aWatchedFolderLeavesHiddenFiles()
    {
        const Scratch folder;
        folder.write("plain.csv", "id");
        const QString hidden = QString::fromStdString(folder.write("hidden.csv", "id"));
        QCOMPARE(QProcess::execute("attrib", {"+h", QDir::toNativeSeparators(hidden)}), 0);
        const auto files = must(feeds::filesIn(folder.path(), ""));
        QVERIFY(files.size() == 1 && files.contains("plain.csv"));
    }

    void aBatchFilesArgumentsStayText()
    {
        const Scratch folder;
        writeBatchFile(folder, "my tools (x86)/apply");
        const auto run = [&folder](const std::string &arguments) {
            return outcomeOf("handler = 'command'\ncommand = ['my tools (x86)\\apply', " + arguments
                                 + ']',
                             keyed("k", ""), folder);
        };
        QCOMPARE(run("'a&echo b', 'c|d>e', '', 'f=g,h', '^(i)', 'C:\\j k\\'"),
                 "done: a&echo b~c|d>e~~f=g,h~^(i)~C:\\j k\\");
        for (const char *unsafe : {"'%PATH%'", "'\"&echo a'", "\"a\\nb\""})
            WEIR_CONTAINS(run(unsafe), "a batch file's path and arguments cannot hold");
    }

    void aTimeoutEndsTheWholeJob()
    {
        const Scratch folder;
        const TestBus bus(consumerProject(
            python(
                "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
                "print(child.pid, file=open('"
                + folder.path("pid") + "', 'w'))\nchild.wait()")
                + "\ntimeout_seconds = 5",
            "max_deliveries = 1"));
        send(*bus, "in", withBodies({"x"}));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "dead 1");
        waitUntil([&] { return !isAlive(std::stoi(folder.read("pid"))); });
    }

    void aSecretIsWithheldInAnyLetterCase()
    {
        const Texts names{"weir_secret_prod", "Azure_Client_Secret", "own_token", "ordinary"};
        for (const std::string &name : names)
            qputenv(name.c_str(), "hush");
        const auto seen = [](const std::string &passed) {
            return outcomeOf(
                python("print(*sorted(k for k, v in os.environ.items() if v == 'hush'), end='')")
                    + '\n' + passed + "\n[alerts]\nwebhook = '${OWN_TOKEN}'",
                keyed("k", ""));
        };
        const Texts outcomes{seen(""), seen("pass_variables = ['AZURE_CLIENT_secret']")};
        for (const std::string &name : names)
            qunsetenv(name.c_str());
        QCOMPARE(outcomes, (Texts{"done: ORDINARY", "done: AZURE_CLIENT_SECRET ORDINARY"}));
    }

    // Beside it, the Azure CLI installs a script for bash that has no ending.
    void theAzureCliIsItsBatchFile()
    {
        const Scratch folder;
        writeBatchFile(folder, "Microsoft SDKs/wbin/az");
        folder.write("Microsoft SDKs/wbin/az", "#!/usr/bin/env bash\n");
        folder.write("Microsoft SDKs/wbin/az.py",
                     "import json, sys\nprint(json.dumps(dict(accessToken='~'.join(sys.argv[1:]), "
                     "expires_on=4102444800)))");
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", QByteArray::fromStdString(folder.path("Microsoft SDKs/wbin;")) + path);
        const auto credential = servicebus::credentialFor(
            must(
                bus::Endpoint::parse("Endpoint=sb://n.invalid;Authentication=AzureCli;TenantId=t")),
            {}, {}, {});
        qputenv("PATH", path);
        QCOMPARE(must(credential).token, "account~get-access-token~--resource~"
                                         "https://servicebus.azure.net/~--output~json~--tenant=t");
    }

    void theCredentialManagerKeepsASecret()
    {
        const TestBus bus("[queues.q]");
        const Desk desk;
        const auto ctl = [&desk](const Texts &arguments) { return desk.ctl(arguments).json(); };
        QCOMPARE(at(ctl({"profile", "add", "kept", "--bus", bus.endpoint().connectionString(),
                         "--json"}),
                    "in_keychain"),
                 "true");
        QVERIFY(desk.folder.read("data/profiles.json").find(bus.endpoint().key)
                == std::string::npos);
        QCOMPARE(at(ctl({"compose", "q", "m", "--bus", "kept", "--json"}), "sent"), "1");
        const profiles::Profile profile = must(profiles::find(desk.folder.path("data"), "kept"));
        QCOMPARE(must(profiles::keychain::read(profile)), bus.endpoint().key);
        ctl({"profile", "remove", "kept", "--json"});
        QVERIFY(failsWith(profiles::keychain::read(profile), ErrorKind::NotFound));
    }

    void dataIsPrivateAndInTheLocalProfile()
    {
        const ScratchHome home;
        QCOMPARE(Program({"compose", "worker-queue", "m"}).finish().status, 0);
        QCOMPARE(os::dataFolder().toStdString(), home.path("local/Weir/data"));
        QVERIFY(os::isNameTaken(home.path("local/Weir/data/sandbox/bus.sqlite")));
        QVERIFY(isPrivate(home.path("local/Weir")) && isPrivate(home.path("local/Weir/data")));
        QVERIFY(!storage::operatorName().starts_with('@'));
    }

    void aFileThatStaysOpenIsNotReplaced()
    {
        const Scratch folder;
        QFile open(QString::fromStdString(folder.write("f", "old")));
        QVERIFY(open.open(QFile::ReadOnly));
        WEIR_CONTAINS(problemOf(storage::writePrivately(folder.path("f"), "new")),
                      "open in another program");
        std::error_code error;
        QCOMPARE(folder.read("f"), "old");
        QCOMPARE(os::namesIn(folder.path(), error), Texts{"f"});
    }

    void aRestoreThatCannotMoveAllMovesNothing()
    {
        const Desk desk;
        desk.ctl({"send", "dedupe-queue", inSource("docs/examples/monday.csv"), "--process", "P",
                  "--key", "id"});
        desk.ctl({"run", "--until-idle", "--only", "dedupe"});
        QCOMPARE(desk.ctl({"backup", desk.folder.path("backup")}).status, 0);
        desk.ctl({"compose", "worker-queue", "after the backup"});
        QFile open(QString::fromStdString(desk.folder.write("data/profiles.json", "{}")));
        QVERIFY(open.open(QFile::ReadOnly));
        WEIR_CONTAINS(desk.ctl({"restore", desk.folder.path("backup")}).err, "Cannot move");
        QCOMPARE(desk.countIn("worker-queue"), "6");
    }

    void noFileIsMadeThatWindowsCannotOpen()
    {
        const Scratch folder;
        QVERIFY(!storage::writePrivately(folder.path("NUL"), "x"));
        WEIR_CONTAINS(problemOf(storage::writePrivately(folder.path("12:30.csv"), "x")), "colon");
        must(storage::writePrivately(folder.path("dot."), "x"));
        std::error_code error;
        QCOMPARE(os::namesIn(folder.path(), error), Texts{"dot"});
    }

    void aMissingDriveIsNamed()
    {
        WEIR_CONTAINS(Program({"status", "--data", "Q:\\weir\\data"}).finish().err,
                      "Cannot create the folder Q:/: there is no such drive");
    }
};

WEIR_REGISTER_TEST(OsWindowsTest)

} // namespace weir::testing

#include "os_windows_test.moc"
