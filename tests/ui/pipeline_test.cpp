#include "core/engine/dedupe/feed_mark.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/ui/operator.h"
#include "ui/dialogs/pipeline_dialog.h"
#include "ui/shell/memory.h"
#include "ui/shell/shell.h"

#include <QComboBox>
#include <QFileDialog>
#include <QPointer>

#include <filesystem>

namespace weir::testing {

class PipelineTest : public QObject
{
    Q_OBJECT

    ScratchHome m_home;

    static void chooseSample(Operator &user, const std::string &path)
    {
        auto *chooser = user.window().findChild<QFileDialog *>();
        QVERIFY(chooser);
        chooser->hide();
        emit chooser->fileSelected(QString::fromStdString(path));
    }

    /// For a look at the dialog, with WEIR_PICTURES naming a folder.
    static void keepPicture(QWidget &part, const QString &name)
    {
        if (const QString folder = qEnvironmentVariable("WEIR_PICTURES"); !folder.isEmpty())
            part.window()->grab().save(folder + '/' + name + ".png");
    }

private slots:
    void aSampleBecomesARunningPipeline()
    {
        const std::string sample = m_home.write(
            "orders-2026-08-21.csv", "order,line,price,exportedAt\n1,1,2.50,2026-08-21T02:00:01Z\n"
                                     "1,2,3.50,2026-08-21T02:00:01Z\n2,1,4,2026-08-21T02:00:02Z\n");
        m_home.write("orders.toml", "# mine");
        ui::Shell shell;
        must(shell.start({{m_home.path("data")}}));
        Operator newcomer(shell.window());
        shell.window().welcome();
        newcomer.click("New pipeline");
        chooseSample(newcomer, sample);
        newcomer.see("whyKey", "'order', 'line' each repeat");
        QCOMPARE(newcomer.column("Fields", 0, 4).front(), "exportedAt");
        newcomer.click("snapshot");
        newcomer.see("plan", "Send 3 records");
        keepPicture(newcomer.find("plan"), "new-pipeline");
        newcomer.click("create");
        newcomer.find("proceed");
        QCOMPARE(m_home.read("orders.toml"), "# mine");
        newcomer.click("proceed");
        waitUntil([&] { return !shell.destination().choices.projectFile.empty(); });

        WEIR_CONTAINS(m_home.read("orders.toml"), R"(ignore = ["/exportedAt"])");
        WEIR_CONTAINS(m_home.read("orders.toml"), "deletions = true");
        waitUntil([&] { return shell.window().pageName() == "feeds"; });
        Operator user(shell.window());
        user.openPage("overview");
        user.see("Changes forwarded", "3");
    }

    void aSecondPipelineJoinsTheOpenProjectAndTakesOnlyItsOwnFiles()
    {
        const std::string mine =
            "# mine" + feeds::Pipeline{"First", {.keyFields = {"id"}}}.projectText("p");
        const std::string project = m_home.write("both.toml", mine);
        QVERIFY(QDir().mkpath(QString::fromStdString(m_home.path("downloads"))));
        const std::string sample = m_home.write("downloads/stock-2026-08-21.csv", "id\n1\n2\n");
        m_home.write("downloads/notes.txt", "Buy milk");
        ui::Shell shell;
        must(shell.start({{m_home.path("both"), project}}));
        Operator owner(shell.window());
        shell.window().newPipeline();
        chooseSample(owner, sample);
        owner.fill("Folder to watch", ".");
        owner.see("plan", "That is 1 file now, counting the sample");
        keepPicture(owner.find("plan"), "second-pipeline");
        const QPointer first = &shell.window();
        owner.fill("Folder to watch", "\r");
        waitUntil([&] { return !first && shell.window().pageName() == "feeds"; });

        QVERIFY(m_home.read("both.toml").starts_with(mine));
        Operator user(shell.window());
        user.see("New", "2");
        waitUntil([&] { return !std::filesystem::exists(sample); });
        QCOMPARE(user.column("Arrivals", 0, 1).size(), 1);
        QCOMPARE(m_home.read("downloads/notes.txt"), "Buy milk");
    }

    void aPlainLaunchReopensTheProjectUnlessItIsBroken()
    {
        const std::string project = m_home.write("last.toml", "[queues.q]");
        const auto launch = [&](const std::string &file, const std::string &bus = {}) {
            ui::Memory memory;
            ui::Shell shell(&memory);
            must(shell.start({{m_home.path("last"), file, bus}}));
            return shell.destination().choices.projectFile;
        };
        launch(project);
        QCOMPARE(launch(""), project);
        QCOMPARE(launch("", TestBus("[queues.q]").endpoint().connectionString()), "");
        launch(project);
        m_home.write("last.toml", "[queues");
        QCOMPARE(launch(""), "");
    }

    void aSecondDeskLearnsTheSettingsFromTheEngine()
    {
        const TestBus bus(stageProject());
        giveTeamLogs(*bus);
        const EngineElsewhere server(bus);
        Message row = keyed("bolt", "{}");
        dedupe::FeedMark{.id = "mon", .isSnapshot = true, .size = 1, .keyFields = "name"}.writeTo(
            row);
        server.feed({row});
        Operator user(bareDeskAt(bus.folder().path("bare"), bus));
        user.see("Engine state", "Running on");
        user.drop(bus.folder().write("p.csv", "id,name\n1,nut\n"));
        user.see("send", "Send 1 message to in");
        QCOMPARE(user.find<QComboBox>("Key field").currentText(), "name");
        user.see("Would be gone", "1");
    }

    void afterIgnoringAFieldOnlyRealChangesAreForeseen()
    {
        TestBus bus(stageProject("compare = 'json'"));
        send(*bus, "in",
             {keyed("1", R"({"id":"1","n":"a","at":"mon"})"),
              keyed("2", R"({"id":"2","n":"b","at":"mon"})")});
        bus.runUntilIdle();
        bus.restart(stageProject("compare = 'json'\nignore = ['/at']"));
        Operator user(bus.workspace());
        user.drop(bus.folder().write("p.csv", "id,n,at\n1,a,tue\n2,c,tue\n"));
        user.see("Would change", "1");
        user.see("forecastBasis", "goes out once more");
    }

    void productionIsSetUpOnlyAfterItsNameIsTyped()
    {
        const TestBus bus("[queues.other]");
        const feeds::Pipeline pipeline{"Parts", {.keyFields = {"id"}}};
        Operator user(std::make_shared<workspace::Workspace>(
            bus.folder().path("data"),
            must(project::Project::parse(pipeline.projectText("p"), "p")), bus.endpoint(),
            std::nullopt, profiles::Profile{.name = "prod", .isProduction = true}));
        user.window().launchPipeline(
            must(feeds::check(pipeline.feedOf(bus.folder().write("parts.csv", "id\n7\n")),
                              [](std::int64_t, std::int64_t) {}, {})));
        user.see("explanation", "parts-incoming");
        QVERIFY(!user.find("proceed").isEnabled());
        user.fill("Confirm", "prod\r");
        waitUntil([&] { return user.window().pageName() == "feeds"; });
        QCOMPARE(countsOf(*bus, "parts-incoming").active, 1);
    }

    void aProcessKeepsItsSettingsAndAnotherKeyIsQuestioned()
    {
        const TestBus bus(stageProject());
        Operator user(bus.workspace());
        // Its name has no process in it, and its first column is no key.
        user.drop(bus.folder().write("monday.csv", "note,sku,name\n,a,bolt\n,b,nut\n"));
        user.see("send", "Send 2 messages");
        QCOMPARE(user.find<QComboBox>("Key field").currentText(), "sku");
        QTest::keyClick(&user.find("Key field 2"), Qt::Key_End);
        user.click("snapshot");
        user.click("send");
        user.see("status", "Sent 2 messages");
        user.click("cancel");
        bus.runUntilIdle();

        user.drop(bus.folder().write("tuesday.csv", "note,sku,name\nnew,a,bolt\n"));
        user.see("Would change", "1");
        user.see("Would be gone", "1");
        QCOMPARE(user.find<QComboBox>("Key field 2").currentText(), "name");
        keepPicture(user.find("send"), "send-a-feed");
        QTest::keyClick(&user.find("Key field 2"), Qt::Key_End);
        user.click("send");
        user.see("proceed", "Send with this key");
        QCOMPARE(countsOf(*bus, "in").active, 0);
        user.click("proceed");
        user.see("status", "Sent 1 message");
    }
};

WEIR_REGISTER_TEST(PipelineTest)

} // namespace weir::testing

#include "pipeline_test.moc"
