#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"
#include "ui/dialogs/pipeline_dialog.h"
#include "ui/shell/shell.h"

#include <QComboBox>
#include <QFileDialog>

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
