#include "ui/shell/main_window.h"

#include "ui/dialogs/connection_dialog.h"
#include "ui/dialogs/launch_dialog.h"
#include "ui/dialogs/pipeline_dialog.h"
#include "ui/dialogs/reading_form.h"
#include "ui/dialogs/search_dialog.h"
#include "ui/dialogs/send_dialog.h"
#include "ui/dialogs/welcome_dialog.h"
#include "ui/live/job_board.h"
#include "ui/pages/dead_letters/dead_letters_page.h"
#include "ui/pages/dead_letters/queue_list.h"
#include "ui/pages/documents/documents_page.h"
#include "ui/pages/entities/entities_page.h"
#include "ui/pages/feeds/feeds_page.h"
#include "ui/pages/history/history_page.h"
#include "ui/pages/keys/keys_page.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/pages/simulator/simulator_page.h"
#include "ui/shell/alert_center.h"
#include "ui/shell/header.h"
#include "ui/shell/menus.h"
#include "ui/shell/sidebar.h"
#include "ui/shell/tour.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QFileInfo>
#include <QLineEdit>
#include <QMimeData>
#include <QScrollArea>
#include <QStackedWidget>

namespace weir::ui {
namespace {

QStringList localPathsIn(const QMimeData &data)
{
    QStringList paths;
    for (const QUrl &url : data.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

} // namespace

QString Destination::projectPath() const
{
    const std::string &file = choices.projectFile;
    return isDemo || file.empty() || file == project::Project::builtInName
               ? QString()
               : QFileInfo(QString::fromStdString(file)).absoluteFilePath();
}

MainWindow::MainWindow(Console &console, workspace::Choices choices)
    : m_console(console), m_choices(std::move(choices)), m_engineActions(console, this),
      m_header(new Header(console)), m_stack(new QStackedWidget),
      m_pageActions(new QActionGroup(this)),
      m_dropTarget(makeLabel("dropTarget", tr("Drop to preview. Nothing is sent yet.")))
{
    setWindowTitle(
        tr("%1 – Weir").arg(console.isDemo() ? tr("Demo") : qt(console.workspace()->busName())));
    setAcceptDrops(!console.workspace()->isReadOnly());
    resize(1360, 920);
    addPages();
    addMenus();

    setCentralWidget(new QWidget);
    QGridLayout *grid = makeGrid(centralWidget(), noMargins, 0, 0);
    m_sidebar = new Sidebar(m_pageActions->actions(), m_menus->sidebarCommands());
    grid->addWidget(m_sidebar, 0, 0, 3, 1);
    if (console.workspace()->isProduction())
        setRole(m_sidebar, "production");
    grid->addWidget(m_header, 0, 1);
    grid->addWidget(m_stack, 1, 1);
    grid->setRowStretch(1, 1);
    if (console.isDemo()) {
        m_tour = new Tour(*this, *m_deadLetters);
        grid->addWidget(m_tour, 2, 1);
    }
    m_dropTarget->setParent(centralWidget());
    m_dropTarget->setAlignment(Qt::AlignCenter);
    m_dropTarget->hide();
    showPage(pageNames().front());
    centralWidget()->setFocus();

    connect(&console, &Console::updated, this, [this] {
        std::int64_t deadLetters = 0;
        for (const QueueList::Entry &queue : QueueList::entriesOf(m_console.bus()))
            deadLetters += queue.count;
        m_sidebar->setBadge("dead-letters", deadLetters);
        m_sidebar->setBadge("alerts", std::ssize(m_console.firingAlerts()));
        if (m_isClosing && !isAtWork())
            close();
    });
}

QStringList MainWindow::pageNames()
{
    return {"overview",  "dead-letters", "history",  "keys",
            "documents", "simulator",    "entities", "feeds"};
}

void MainWindow::showPage(const QString &name)
{
    m_pageActions->actions().at(pageNames().indexOf(name))->trigger();
}

QString MainWindow::pageName() const
{
    return pageNames().at(m_stack->currentIndex());
}

void MainWindow::addPages()
{
    auto *overview = new OverviewPage(m_console, m_engineActions);
    m_deadLetters = new DeadLettersPage(m_console);
    auto *history = new HistoryPage(m_console);
    auto *keys = new KeysPage(m_console);
    auto *documents = new DocumentsPage(m_console);
    auto *simulator = new SimulatorPage(m_console);
    auto *entities = new EntitiesPage(m_console);
    // In the order of pageNames.
    addPage(overview, tr("Overview"));
    addPage(m_deadLetters, tr("Dead letters"));
    addPage(history, tr("History"));
    addPage(keys, tr("Keys"));
    addPage(documents, tr("Documents"));
    addPage(simulator, tr("Simulator"));
    addPage(entities, tr("Entities"));
    addFeedsPage(keys);

    const auto openQueue = [this](const dialect::Address &queue) {
        m_deadLetters->openQueue(queue);
        showPage("dead-letters");
    };
    connect(overview, &OverviewPage::deadLettersWanted, this, openQueue);
    connect(entities, &EntitiesPage::deadLettersWanted, this, openQueue);
    connect(simulator, &SimulatorPage::presenting, this, &MainWindow::setPresenting);
    connect(documents, &DocumentsPage::uploadWanted, this, &MainWindow::chooseFolder);
    connect(overview, &OverviewPage::keyWanted, this,
            [this, keys](const std::string &stage, const dedupe::Key &key) {
                keys->reveal(stage, key);
                showPage("keys");
            });
    connect(m_deadLetters, &DeadLettersPage::historyWanted, this,
            [this, history](std::int64_t job) {
                history->reveal(job);
                showPage("history");
            });
}

void MainWindow::addFeedsPage(KeysPage *keys)
{
    m_feeds = new FeedsPage(m_console, m_console.isDemo() ? "" : m_choices.projectFile);
    addPage(m_feeds, tr("Feeds"));
    connect(m_feeds, &FeedsPage::keyWanted, this,
            [this, keys](const std::string &stage, const dedupe::Key &key) {
                keys->reveal(stage, key);
                showPage("keys");
            });
    connect(m_feeds, &FeedsPage::feedWanted, this, &MainWindow::chooseFeed);
    connect(m_feeds, &FeedsPage::pipelineWanted, this, &MainWindow::newPipeline);
    connect(m_feeds, &FeedsPage::projectEdited, this, [this](const QString &notice, bool restarts) {
        emit destinationWanted({.choices = m_choices, .startsEngine = restarts, .notice = notice});
    });
}

void MainWindow::addPage(Page *page, const QString &title)
{
    const int index = int(m_pages.size());
    m_pages << page;
    page->setObjectName("page");
    auto *scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setWidget(page);
    m_stack->addWidget(scroller);
    m_header->addToolbar(page->makeToolbar());

    QAction *action = m_pageActions->addAction(icon(pageNames()[index]), title);
    action->setObjectName(pageNames()[index]);
    action->setCheckable(true);
    action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(index + 1)));
    action->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    connect(action, &QAction::triggered, this, [this, index] {
        m_stack->setCurrentIndex(index);
        m_header->showToolbar(index);
    });
}

void MainWindow::addMenus()
{
    const auto *alerts = new AlertCenter(m_console, this);
    m_menus =
        new Menus(m_console, {m_engineActions.all(), m_pageActions->actions(), alerts->action()});
    setMenuBar(m_menus);
    connect(alerts, &AlertCenter::feedWanted, this,
            [this](const std::string &stage, const std::string &process) {
                m_feeds->revealIn(stage, process);
                showPage("feeds");
                raise();
                activateWindow();
            });
    connect(m_menus, &Menus::busWanted, this, &MainWindow::chooseBus);
    connect(m_menus, &Menus::pipelineWanted, this, &MainWindow::newPipeline);
    connect(m_menus, &Menus::projectWanted, this, &MainWindow::chooseProject);
    connect(m_menus, &Menus::recentProjectWanted, this, &MainWindow::openProject);
    connect(m_menus, &Menus::demoWanted, this, [this] { turnTo({m_choices, true}); });
    connect(m_menus, &Menus::feedWanted, this, &MainWindow::chooseFeed);
    connect(m_menus, &Menus::folderWanted, this, &MainWindow::chooseFolder);
    connect(m_menus, &Menus::quitWanted, this, &MainWindow::close);
    connect(m_menus, &Menus::welcomeWanted, this, &MainWindow::welcome);
    connect(m_menus, &Menus::tourWanted, this, &MainWindow::startTour);
    connect(m_menus, &Menus::refreshWanted, this, [this] { currentPage().refresh(); });
    connect(m_menus, &Menus::searchWanted, this, &MainWindow::searchBus);
    connect(m_menus, &Menus::findWanted, this, [this] {
        if (pageName() == "overview" && !currentPage().filterField())
            showPage("keys");
        if (QLineEdit *field = currentPage().filterField()) {
            field->setFocus();
            field->selectAll();
        }
    });
    // Only while their page is shown, so that no shortcut acts on a selection that is out of sight.
    connect(m_stack, &QStackedWidget::currentChanged, this, [this] {
        m_menus->offerLetterCommands(&currentPage() == m_deadLetters ? m_deadLetters->commands()
                                                                     : QList<QAction *>());
    });
}

void MainWindow::welcome()
{
    auto *dialog = new WelcomeDialog(this);
    connect(dialog, &WelcomeDialog::demoWanted, this, &MainWindow::startTour);
    connect(dialog, &WelcomeDialog::pipelineWanted, this, &MainWindow::newPipeline);
    connect(dialog, &WelcomeDialog::busWanted, this, &MainWindow::chooseBus);
    connect(dialog, &WelcomeDialog::projectWanted, this, &MainWindow::chooseProject);
    dialog->open();
}

void MainWindow::startTour()
{
    m_tour ? m_tour->start() : turnTo({m_choices, true, true});
}

void MainWindow::setPresenting(bool isPresenting)
{
    for (QWidget *frame : std::initializer_list<QWidget *>{menuBar(), m_sidebar, m_header})
        frame->setVisible(!isPresenting);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, isPresenting));
}

Page &MainWindow::currentPage() const
{
    return *m_pages[m_stack->currentIndex()];
}

void MainWindow::chooseBus()
{
    auto *dialog = new ConnectionDialog(m_choices, this);
    connect(dialog, &ConnectionDialog::chosen, this,
            [this](const workspace::Choices &choices, const QString &notice) {
                turnTo({.choices = choices, .notice = notice});
            });
    dialog->open();
}

void MainWindow::chooseProject()
{
    chooseFileToOpen(this, tr("Open a project"),
                     {tr("Project files (*.toml)"), tr("All files (*)")},
                     [this](const QString &path) { openProject(path); });
}

void MainWindow::newPipeline()
{
    chooseFileToOpen(this, tr("Choose a sample of the feed"), feedFilters(),
                     [this](const QString &path) { proposePipeline(path); });
}

void MainWindow::proposePipeline(const QString &sample)
{
    const bool leavesDemoForBus = m_console.isDemo() && !m_choices.bus.empty();
    auto *dialog = new PipelineDialog(
        sample, leavesDemoForBus ? tr("your bus") : qt(m_console.workspace()->busName()), m_console,
        Destination{m_choices, m_console.isDemo()}.projectPath(), this);
    connect(dialog, &PipelineDialog::written, this,
            [this](const QString &path, const feeds::CheckedFeed &checked) {
                Destination destination{.choices = m_choices,
                                        .firstFeed = std::make_shared<feeds::CheckedFeed>(checked)};
                destination.choices.projectFile = path.toStdString();
                emit destinationWanted(destination); // The dialog has asked.
            });
    dialog->open();
}

void MainWindow::launchPipeline(const feeds::CheckedFeed &firstFeed)
{
    if (m_console.workspace()->isReadOnly()) {
        inform(this, tr("The project is written. This bus is read-only here, so nothing was "
                        "created or sent."));
        return;
    }
    auto *dialog = new LaunchDialog(m_console, firstFeed, this);
    connect(dialog, &QDialog::accepted, this, [this, process = firstFeed.feed.process] {
        m_feeds->reveal(process);
        showPage("feeds");
        m_engineActions.start();
    });
    dialog->open();
}

void MainWindow::offerProjects(const QStringList &recent)
{
    m_menus->offerProjects(recent);
}

void MainWindow::openProject(const QString &path)
{
    Destination destination{m_choices};
    destination.choices.projectFile = path.toStdString();
    turnTo(destination);
}

void MainWindow::turnTo(const Destination &destination)
{
    if (!isAtWork() || m_console.isDemo())
        return emit destinationWanted(destination);
    confirm(this, tr("Leave %1?").arg(qt(m_console.workspace()->busName())),
            tr("The engine stops, and running jobs are interrupted. They can be resumed later."),
            tr("Stop and leave"), [this, destination] { emit destinationWanted(destination); });
}

void MainWindow::searchBus()
{
    if (!m_search) {
        m_search = new SearchDialog(m_console.workspace(), this);
        connect(m_search, &SearchDialog::deadLettersWanted, this,
                [this](const dialect::Address &queue, const QString &text, const QString &filter) {
                    m_deadLetters->openMatches(queue, text, filter);
                    showPage("dead-letters");
                });
        connect(m_search, &SearchDialog::causeWanted, this,
                [this](const dialect::Address &queue, const deadletters::Cause &cause,
                       std::int64_t origin) {
                    m_deadLetters->openCause(queue, cause, origin);
                    showPage("dead-letters");
                });
    }
    m_search->present();
}

void MainWindow::chooseFeed()
{
    chooseFilesToOpen(this, tr("Send a feed"), feedFilters(),
                      [this](const QStringList &paths) { offerFeed(paths); });
}

void MainWindow::chooseFolder()
{
    chooseFolderToOpen(this, tr("Upload a folder of documents"),
                       [this](const QString &path) { offerFeed({path}); });
}

void MainWindow::offerFeed(const QStringList &paths)
{
    if (paths.empty())
        return;
    auto *dialog = new SendDialog(m_console, paths, this);
    connect(dialog, &SendDialog::processSent, m_feeds, &FeedsPage::reveal);
    dialog->show();
}

void MainWindow::closeEvent(QCloseEvent *event)
{
    m_isClosing = isAtWork();
    event->setAccepted(!m_isClosing);
    if (m_isClosing) {
        m_console.stop();
        m_console.jobs().interruptAll();
    } else {
        emit closed();
    }
}

bool MainWindow::isAtWork() const
{
    return m_console.engineState() != Console::EngineState::Stopped || m_console.jobs().isBusy();
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event)
{
    if (localPathsIn(*event->mimeData()).empty())
        return;
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_dropTarget->setGeometry(m_stack->geometry().adjusted(16, 14, -16, -14));
    m_dropTarget->show();
    m_dropTarget->raise();
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent *)
{
    m_dropTarget->hide();
}

void MainWindow::dropEvent(QDropEvent *event)
{
    m_dropTarget->hide();
    event->setDropAction(Qt::CopyAction); // A move would let the file manager delete the file.
    event->accept();
    offerFeed(localPathsIn(*event->mimeData()));
}

} // namespace weir::ui
