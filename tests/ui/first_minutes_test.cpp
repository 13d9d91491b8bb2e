#include "core/support/os/user.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/system.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/ui/operator.h"
#include "ui/pages/overview/pipeline_node.h"
#include "ui/shell/diagnostics.h"
#include "ui/shell/log.h"
#include "ui/shell/memory.h"
#include "ui/shell/shell.h"

#include <QAbstractButton>
#include <QFileInfo>

namespace weir::testing {

class FirstMinutesTest : public QObject
{
    Q_OBJECT

    ScratchHome m_home;

private slots:
    void theFirstLaunchLeadsThroughTheTourToAReplay()
    {
        ui::Memory memory;
        ui::Shell shell(&memory);
        must(shell.start({{m_home.path("data")}}));
        Operator newcomer(shell.window());
        shell.greet();
        newcomer.find("Connect to a bus");
        newcomer.find("Open a project");
        newcomer.click("Try the demo");
        waitUntil([&] { return shell.destination().isDemo; });

        Operator user(shell.window());
        user.see("tourStep", "1 of 5");
        user.click("tourNext");
        user.find("failCompletions");
        user.click("tourNext");
        user.find("verdict");
        user.click("tourNext");
        user.see("replay", "Replay 212");
        user.click("replay");
        user.see("proceed", "Replay 212 messages");
        if (const QString picture = qEnvironmentVariable("WEIR_PREVIEW_PICTURE");
            !picture.isEmpty())
            QVERIFY(user.find("proceed").window()->grab().save(picture));
        user.click("proceed");
        user.click("tourNext");
        user.column("Jobs", 0, 1);
        QVERIFY(!memory.takeFirstLaunch());
    }

    void thePageAndTheProjectAreRemembered()
    {
        const std::string project = m_home.write("a&b.toml", "[queues.q]");
        for (const bool isFirst : {true, false}) {
            ui::Memory memory;
            ui::Shell shell(&memory);
            must(shell.start({{m_home.path("data"), isFirst ? project : ""}}));
            Operator user(shell.window());
            if (isFirst)
                user.openPage("keys");
            QCOMPARE(shell.window().pageName(), "keys");
            QVERIFY(std::ranges::any_of(
                shell.window().findChildren<QAction *>(),
                [](const QAction *action) { return action->text().endsWith("a&&b.toml"); }));
            shell.window().close();
        }
        QVERIFY(isPrivate(QFileInfo(os::settingsFile()).path().toStdString()));
    }

    void closingWhilePresentingIsNotRemembered()
    {
        for (const bool isFirst : {true, false}) {
            ui::Memory memory;
            ui::Shell shell(&memory);
            must(shell.start({{m_home.path("data")}}));
            Operator user(shell.window());
            if (isFirst) {
                user.openPage("simulator");
                user.click("present");
            }
            QCOMPARE(shell.window().isFullScreen(), isFirst);
            shell.window().close();
        }
    }

    void programsRunOnlyWithConsentAndTheirWordsStayOutOfReports()
    {
        const TestBus bus(consumerProject(
            "handler = 'command'\ncommand = ['python3', '-c', 'exit(input())']\npause_after = 2"));
        send(*bus, "in", withBodies({"private words", "private words", "private words"}));
        ui::startLog();
        ui::Console console(bus.workspace(), ui::Console::Mode::Live);
        ui::logEventsOf(console);
        ui::MainWindow window(console);
        Operator user(window);
        user.click("start");
        user.find("proceed");
        QCOMPARE(console.engineState(), ui::Console::EngineState::Stopped);
        user.click("proceed");
        user.see("problem", "private words");
        waitUntil([&] {
            return ui::diagnosticsOf(console).contains("Alert consumer_paused on c fires");
        });
        const QString report = ui::diagnosticsOf(console);
        QVERIFY(report.contains("Stage c on in: paused"));
        QVERIFY(!report.contains("private words") && !report.contains(bus.endpoint().key.c_str()));
    }

    void noPageWidensASmallWindow()
    {
        Operator user(must(workspace::Workspace::open({m_home.path("small")})),
                      ui::Console::Mode::Demo);
        user.window().resize(1280, 720);
        for (const QString &from : ui::MainWindow::pageNames()) {
            for (const QString &to : ui::MainWindow::pageNames()) {
                user.window().showPage(from);
                user.window().showPage(to);
                QCoreApplication::processEvents();
                QCOMPARE(user.window().size(), QSize(1280, 720));
            }
        }
    }

    void thePipelineShowsItsNamesWholeInASmallWindow()
    {
        Operator user(must(workspace::Workspace::open({m_home.path("names")})));
        user.window().resize(1280, 720);
        QCoreApplication::processEvents();
        const auto &topic = static_cast<ui::PipelineNode &>(user.find("approved-updates"));
        QVERIFY(topic.width() >= topic.widthForName());
    }

    void everyControlHasAnAccessibleName()
    {
        Operator user(must(workspace::Workspace::open({m_home.path("demo")})),
                      ui::Console::Mode::Demo);
        QStringList nameless;
        for (const QWidget *widget : user.window().findChildren<QWidget *>()) {
            const auto *button = qobject_cast<const QAbstractButton *>(widget);
            const bool isControl =
                button
                || std::ranges::any_of(
                    std::array{"QLineEdit", "QAbstractItemView", "QSlider", "QAbstractSpinBox",
                               "QComboBox", "QPlainTextEdit"},
                    [widget](const char *type) { return widget->inherits(type); });
            const QWidget *parent = widget->parentWidget();
            const bool isPart =
                widget->focusPolicy() == Qt::NoFocus || parent->inherits("QAbstractSpinBox")
                || parent->inherits("QComboBox") || parent->windowType() == Qt::Popup;
            if (isControl && !isPart && widget->accessibleName().isEmpty()
                && (!button || button->text().isEmpty()))
                nameless << QString("%1 %2 in %3")
                                .arg(widget->metaObject()->className(), widget->objectName(),
                                     parent->metaObject()->className());
        }
        QVERIFY2(nameless.empty(), qPrintable(nameless.join('\n')));
    }
};

WEIR_REGISTER_TEST(FirstMinutesTest)

} // namespace weir::testing

#include "first_minutes_test.moc"
