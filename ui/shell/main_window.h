#pragma once

#include "ui/live/console.h"
#include "ui/pages/overview/engine_actions.h"

#include <QMainWindow>

class QActionGroup;
class QLabel;
class QStackedWidget;

namespace weir::feeds {
struct CheckedFeed;
}

namespace weir::ui {

class DeadLettersPage;
class FeedsPage;
class Header;
class KeysPage;
class Menus;
class Page;
class SearchDialog;
class Sidebar;
class Tour;

/// What a window shows. The choices are the user's, also while the demo ignores them.
struct Destination
{
    workspace::Choices choices;
    bool isDemo = false;
    bool withTour = false;
    bool startsEngine = false;
    QString notice;                                      ///< To tell the user on arrival.
    std::shared_ptr<const feeds::CheckedFeed> firstFeed; ///< Of a new pipeline.

    /// Absolute. Empty unless the window shows a project file.
    QString projectPath() const;
};

/// Navigation, the header and the pages.
class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    explicit MainWindow(Console &console, workspace::Choices choices = {});

    static QStringList pageNames();
    void showPage(const QString &name);
    QString pageName() const;
    void chooseBus();
    void chooseProject();
    /// Asks for a sample file first.
    void newPipeline();
    /// Creates the project's entities, sends the feed and starts the engine.
    void launchPipeline(const feeds::CheckedFeed &firstFeed);
    void offerProjects(const QStringList &recent);
    void welcome();
    /// Turns to the demo first, if need be.
    void startTour();
    /// Asks first whatever the Start button would.
    void startEngine() { m_engineActions.start(); }

signals:
    void destinationWanted(const weir::ui::Destination &destination);
    void closed();

protected:
    /// Stops the engine and the jobs first, without blocking, and then closes.
    void closeEvent(QCloseEvent *event) override;
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dragLeaveEvent(QDragLeaveEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    void addPages();
    void addFeedsPage(KeysPage *keys);
    void addPage(Page *page, const QString &title);
    void addMenus();
    void openProject(const QString &path);
    void turnTo(const Destination &destination);
    Page &currentPage() const;
    bool isAtWork() const;
    void setPresenting(bool isPresenting);
    void searchBus();
    void proposePipeline(const QString &sample);
    void chooseFeed();
    void chooseFolder();
    void offerFeed(const QStringList &paths);

    Console &m_console;
    workspace::Choices m_choices;
    EngineActions m_engineActions;
    Header *m_header;
    Sidebar *m_sidebar = nullptr;
    QStackedWidget *m_stack;
    QActionGroup *m_pageActions;
    QList<Page *> m_pages;
    DeadLettersPage *m_deadLetters = nullptr;
    FeedsPage *m_feeds = nullptr;
    QLabel *m_dropTarget;
    Menus *m_menus = nullptr;
    SearchDialog *m_search = nullptr;
    Tour *m_tour = nullptr;
    bool m_isClosing = false;
};

} // namespace weir::ui
