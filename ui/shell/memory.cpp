#include "ui/shell/memory.h"

#include "core/support/os/user.h"
#include "core/support/storage/folder.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/window_size.h"

#include <QScreen>
#include <QSplitter>

namespace weir::ui {

constexpr int recentProjectCount = 8;

Memory::Memory() : m_settings(os::settingsFile(), QSettings::IniFormat)
{
    // Without the folder, the window merely forgets.
    std::ignore = storage::makeFolderFor(m_settings.fileName().toStdString());
}

bool Memory::takeFirstLaunch()
{
    const bool isFirst = !m_settings.value("welcomed").toBool();
    m_settings.setValue("welcomed", true);
    return isFirst;
}

std::string Memory::last(const char *key, const std::string &dataFolder) const
{
    return m_settings.value("profileFolder").toString().toStdString() == dataFolder
               ? m_settings.value(key).toString().toStdString()
               : std::string();
}

void Memory::accompany(MainWindow &window, const Destination &destination)
{
    const QString project = destination.projectPath();
    if (!destination.isDemo) { // Never a connection string, which holds a secret.
        const std::string &chosen = destination.choices.bus;
        m_settings.setValue("profile", profiles::isProfileName(chosen)
                                           ? QString::fromStdString(chosen)
                                           : QString());
        m_settings.setValue("project", project);
        m_settings.setValue("profileFolder", QString::fromStdString(destination.choices.folder()));
    }
    if (!window.restoreGeometry(m_settings.value("geometry").toByteArray()))
        window.resize(sizeWithin(window.screen()->availableSize(), window.size()));
    // It may have closed while presenting, and only that mode has a way out of the whole screen.
    window.setWindowState(window.windowState().setFlag(Qt::WindowFullScreen, false));
    if (const QString page = m_settings.value("page").toString();
        !destination.isDemo && MainWindow::pageNames().contains(page))
        window.showPage(page);
    QObject::connect(&window, &MainWindow::closed, &window,
                     [this, &window, isDemo = destination.isDemo] {
                         m_settings.setValue("geometry", window.saveGeometry());
                         if (!isDemo)
                             m_settings.setValue("page", window.pageName());
                     });

    for (int number = 0; QSplitter * panes : window.findChildren<QSplitter *>()) {
        // One with a name takes no number, so that those which users have stored keep theirs.
        const QString name = panes->objectName();
        const QString key = "panes/" + (name.isEmpty() ? QString::number(number++) : name);
        panes->restoreState(m_settings.value(key).toByteArray());
        QObject::connect(panes, &QSplitter::splitterMoved, panes,
                         [this, key, panes] { m_settings.setValue(key, panes->saveState()); });
    }

    QStringList recent = m_settings.value("recentProjects").toStringList();
    if (!project.isEmpty())
        recent.prepend(project);
    recent.removeDuplicates();
    recent = recent.mid(0, recentProjectCount);
    m_settings.setValue("recentProjects", recent);
    window.offerProjects(recent);
}

} // namespace weir::ui
