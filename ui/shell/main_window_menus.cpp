#include "core/base/version.h"
#include "core/workspace/workspace.h"
#include "ui/live/console.h"
#include "ui/pages/dead_letters_page.h"
#include "ui/shell/alert_center.h"
#include "ui/shell/diagnostics.h"
#include "ui/shell/main_window.h"
#include "ui/theme/icons.h"

#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QStackedWidget>

namespace weir::ui {

// These two give the commands that the sidebar shows too.
QList<QAction *> MainWindow::addFileMenu()
{
    QMenu *file = menuBar()->addMenu(tr("&File"));
    QAction *bus = file->addAction(icon("connect"), tr("&Connect…"), QKeySequence("Ctrl+K"), this,
                                   &MainWindow::chooseBus);
    bus->setObjectName("connect");
    file->addAction(tr("Open a &project…"), this, &MainWindow::chooseProject);
    m_recentProjects = file->addMenu(tr("&Recent projects"));
    m_recentProjects->setEnabled(false);
    file->addAction(tr("Try the &demo"), this,
                    [this] {
                        turnTo({m_choices, true});
                    })
        ->setEnabled(!m_console.isDemo());
    file->addSeparator();
    QAction *send = file->addAction(icon("send"), tr("&Send a feed…"), QKeySequence::Open, this,
                                    &MainWindow::chooseFeed);
    send->setObjectName("sendFeed");
    QAction *upload =
        file->addAction(icon("folder"), tr("&Upload a folder…"), QKeySequence("Ctrl+Shift+O"), this,
                        &MainWindow::chooseFolder);
    for (QAction *action : {send, upload})
        action->setEnabled(!m_console.workspace()->isReadOnly());
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &MainWindow::close);
    return {bus, send};
}

QList<QAction *> MainWindow::makeMenus()
{
    const QList<QAction *> onFiles = addFileMenu();
    menuBar()->addMenu(tr("&Engine"))->addActions(m_engineActions.all());
    QMenu *letters = menuBar()->addMenu(tr("&Dead letters"));
    // Only while their page is shown, so that no shortcut acts on a selection that is out of sight.
    connect(m_stack, &QStackedWidget::currentChanged, this, [this, letters] {
        letters->clear();
        if (&currentPage() == m_deadLetters)
            letters->addActions(m_deadLetters->commands());
        letters->menuAction()->setVisible(!letters->isEmpty());
    });
    letters->menuAction()->setVisible(false);

    QMenu *view = menuBar()->addMenu(tr("&View"));
    view->addActions(m_pageActions->actions());
    QAction *alerts = (new AlertCenter(m_console, this))->action();
    view->addAction(alerts);
    view->addSeparator();
    view->addAction(icon("search"), tr("&Find"), QKeySequence::Find, this, [this] {
        if (m_stack->currentIndex() == 0)
            showPage("keys");
        currentPage().focusFilter();
    });
    view->addAction(icon("refresh"), tr("&Refresh"), QKeySequence(Qt::Key_F5), this,
                    [this] { currentPage().refresh(); });
    view->addSeparator();
    QAction *theme = addThemeChoices(*view);

    addHelpMenu();
    return QList{alerts} + onFiles + QList{theme};
}

void MainWindow::addHelpMenu()
{
    QMenu *help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Welcome…"), this, &MainWindow::welcome);
    help->addAction(tr("Take the &tour"), QKeySequence(Qt::Key_F1), this, &MainWindow::startTour);
    help->addAction(tr("Copy &diagnostics"), this,
                    [this] {
                        QGuiApplication::clipboard()->setText(diagnosticsOf(m_console));
                        showProblem(tr("A report is on the clipboard. It names your bus and "
                                       "entities, and holds no secret and no message's content."));
                    })
        ->setObjectName("diagnostics");
    help->addAction(tr("&About Weir"), this, [this] {
        QMessageBox::about(
            this, tr("About Weir"),
            tr("Weir %1\nAn operations console for Azure Service Bus and RabbitMQ.\n\nFree "
               "software under the GNU General Public License, version 3, without any warranty.")
                .arg(version()));
    });
}

QAction *MainWindow::addThemeChoices(QMenu &menu)
{
    QAction *toggle =
        menu.addAction(icon("theme"), tr("&Light or dark"), QKeySequence("Ctrl+Shift+L"), this,
                       [] { applyTheme(isDark() ? ThemeMode::Light : ThemeMode::Dark); });
    toggle->setObjectName("theme");
    menu.addAction(tr("As the &desktop is"), this, [] { applyTheme(ThemeMode::System); });
    return toggle;
}

} // namespace weir::ui
