#include "ui/shell/menus.h"

#include "core/support/version.h"
#include "ui/dialogs/manual_dialog.h"
#include "ui/live/console.h"
#include "ui/shell/diagnostics.h"
#include "ui/theme/icons.h"
#include "ui/widgets/parts.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMessageBox>

namespace weir::ui {

Menus::Menus(const Console &console, const Guests &guests)
    : m_console(console), m_sidebarCommands{guests.alerts}
{
    addFileMenu();
    addMenu(tr("&Engine"))->addActions(guests.engine);
    m_letters = addMenu(tr("&Dead letters"));
    offerLetterCommands({});
    addViewMenu(guests);
    addHelpMenu();
}

void Menus::offerProjects(const QStringList &recent)
{
    for (const QString &path : recent)
        m_recentProjects->addAction(QString(path).replace('&', "&&"), this,
                                    [this, path] { emit recentProjectWanted(path); });
    m_recentProjects->setEnabled(!recent.empty());
}

void Menus::offerLetterCommands(const QList<QAction *> &commands)
{
    m_letters->clear();
    m_letters->addActions(commands);
    m_letters->menuAction()->setVisible(!commands.empty());
}

void Menus::addFileMenu()
{
    QMenu *file = addMenu(tr("&File"));
    QAction *bus = file->addAction(icon("connect"), tr("&Connect…"), QKeySequence("Ctrl+K"), this,
                                   &Menus::busWanted);
    bus->setObjectName("connect");
    file->addAction(icon("add"), tr("&New pipeline…"), QKeySequence("Ctrl+Shift+N"), this,
                    &Menus::pipelineWanted)
        ->setObjectName("newPipeline");
    file->addAction(tr("Open a &project…"), this, &Menus::projectWanted);
    m_recentProjects = file->addMenu(tr("&Recent projects"));
    m_recentProjects->setEnabled(false);
    QAction *demo = file->addAction(tr("Try the &demo"), this, &Menus::demoWanted);
    demo->setEnabled(!m_console.isDemo());
    file->addSeparator();
    QAction *send = file->addAction(icon("send"), tr("&Send a feed…"), QKeySequence::Open, this,
                                    &Menus::feedWanted);
    send->setObjectName("sendFeed");
    QAction *upload = file->addAction(icon("folder"), tr("&Upload a folder…"),
                                      QKeySequence("Ctrl+Shift+O"), this, &Menus::folderWanted);
    for (QAction *action : {send, upload})
        action->setEnabled(!m_console.workspace()->isReadOnly());
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &Menus::quitWanted);
    m_sidebarCommands << bus << send;
}

void Menus::addViewMenu(const Guests &guests)
{
    QMenu *view = addMenu(tr("&View"));
    view->addActions(guests.pages);
    view->addAction(guests.alerts);
    view->addSeparator();
    view->addAction(icon("search"), tr("&Find"), QKeySequence::Find, this, &Menus::findWanted);
    view->addAction(tr("&Search all queues…"), QKeySequence("Ctrl+Shift+F"), this,
                    &Menus::searchWanted);
    view->addAction(icon("refresh"), tr("&Refresh"), QKeySequence(Qt::Key_F5), this,
                    &Menus::refreshWanted);
    view->addSeparator();
    QAction *theme =
        view->addAction(icon("theme"), tr("&Light or dark"), QKeySequence("Ctrl+Shift+L"), this,
                        [] { applyTheme(isDark() ? ThemeMode::Light : ThemeMode::Dark); });
    theme->setObjectName("theme");
    view->addAction(tr("As the &desktop is"), this, [] { applyTheme(ThemeMode::System); });
    m_sidebarCommands << theme;
}

void Menus::addHelpMenu()
{
    QMenu *help = addMenu(tr("&Help"));
    help->addAction(tr("&Manual"), QKeySequence(Qt::Key_F1), this,
                    [this] { ManualDialog::showFor(window()); });
    help->addAction(tr("&Welcome…"), this, &Menus::welcomeWanted);
    help->addAction(tr("Take the &tour"), this, &Menus::tourWanted);
    QAction *diagnostics = help->addAction(tr("Copy &diagnostics"), this, [this] {
        QGuiApplication::clipboard()->setText(diagnosticsOf(m_console));
        inform(window(), tr("A report is on the clipboard. It names your bus and entities, and "
                            "holds no secret and no message's content."));
    });
    diagnostics->setObjectName("diagnostics");
    help->addAction(tr("&About Weir"), this, [this] {
        QMessageBox::about(
            window(), tr("About Weir"),
            tr("Weir %1\nAn operations console for Azure Service Bus and RabbitMQ.\n\nFree "
               "software under the GNU General Public License, version 3, without any warranty.")
                .arg(version()));
    });
}

} // namespace weir::ui
