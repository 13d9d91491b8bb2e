#pragma once

#include <QMenuBar>

namespace weir::ui {

class Console;

/// The menu bar. What takes a page or the window to do, it asks for by signal.
class Menus : public QMenuBar
{
    Q_OBJECT

public:
    /// The commands that have their homes elsewhere.
    struct Guests
    {
        QList<QAction *> engine;
        QList<QAction *> pages;
        QAction *alerts;
    };

    Menus(const Console &console, const Guests &guests);

    /// Those that belong to no page.
    const QList<QAction *> &sidebarCommands() const { return m_sidebarCommands; }
    void offerProjects(const QStringList &recent);
    /// Without any, their menu is hidden.
    void offerLetterCommands(const QList<QAction *> &commands);

signals:
    void busWanted();
    void pipelineWanted();
    void projectWanted();
    void recentProjectWanted(const QString &path);
    void demoWanted();
    void feedWanted();
    void folderWanted();
    void quitWanted();
    void findWanted();
    void searchWanted();
    void refreshWanted();
    void welcomeWanted();
    void tourWanted();

private:
    void addFileMenu();
    void addViewMenu(const Guests &guests);
    void addHelpMenu();

    const Console &m_console;
    QList<QAction *> m_sidebarCommands;
    QMenu *m_recentProjects = nullptr;
    QMenu *m_letters = nullptr;
};

} // namespace weir::ui
