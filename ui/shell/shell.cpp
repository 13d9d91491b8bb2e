#include "ui/shell/shell.h"

#include "core/project/profiles/sign_in.h"
#include "core/simulation/demo/bad_night.h"
#include "core/support/error_text.h"
#include "ui/dialogs/secret_prompt.h"
#include "ui/dialogs/sign_in_dialog.h"
#include "ui/live/background_task.h"
#include "ui/shell/log.h"
#include "ui/shell/memory.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/parts.h"

#include <QApplication>

namespace weir::ui {

Shell::Shell(Memory *memory) : m_memory(memory)
{
    QApplication::setQuitOnLastWindowClosed(false);
    QApplication::setWindowIcon(icon("weir"));
    m_signInWatch.callOnTimeout(this, &Shell::tendSignIn);
    m_signInWatch.start(500);
}

Shell::~Shell()
{
    m_scene.reset();
    BackgroundTask::waitForAll();
}

Result<std::unique_ptr<Shell::Scene>> Shell::prepare(Destination destination)
{
    workspace::Choices choices = destination.choices;
    if (!choices.askForSecret)
        choices.askForSecret = askForSecret;
    if (destination.isDemo) {
        const QTemporaryDir &folder = m_demoFolders.emplace_back();
        if (!folder.isValid())
            return fail(ErrorKind::Storage, "Cannot make a folder for the demo: {}.",
                        errorTextOf(folder));
        choices = {folder.path().toStdString()};
    }
    WEIR_ASSIGN(auto workspace, destination.isDemo ? demo::openAfterBadNight(choices.dataFolder)
                                                   : workspace::Workspace::open(choices));
    return std::make_unique<Scene>(Scene{std::move(destination), std::move(workspace)});
}

Result<> Shell::start(Destination destination)
{
    workspace::Choices &choices = destination.choices;
    // A project that is named without a bus is meant for the sandbox, and never for production.
    if (m_memory && !destination.isDemo && choices.bus.empty() && choices.projectFile.empty()) {
        if (const std::string file = m_memory->lastProject(choices.folder()); !file.empty()) {
            if (const auto loaded = project::Project::load(file))
                choices.projectFile = file;
            else
                m_whyNotReopened
                    << tr("The project %1 was not reopened. %2").arg(qt(file), problemText(loaded));
        }
        Destination last = destination;
        last.choices.bus = m_memory->lastProfile(choices.folder());
        if (!last.choices.bus.empty()) {
            Result<std::unique_ptr<Scene>> reopened = prepare(last);
            if (reopened) {
                enter(std::move(*reopened));
                return {};
            }
            m_whyNotReopened << tr("The profile %1 was not reopened, so this is the sandbox. %2")
                                    .arg(qt(last.choices.bus), problemText(reopened));
        }
    }
    WEIR_ASSIGN(auto scene, prepare(destination));
    enter(std::move(scene));
    return {};
}

void Shell::enter(std::unique_ptr<Scene> scene)
{
    m_scene = std::move(scene); // First, so that the old one stops hosting the sandbox.
    m_scene->console = std::make_unique<Console>(m_scene->workspace, m_scene->destination.isDemo
                                                                         ? Console::Mode::Demo
                                                                         : Console::Mode::Live);
    m_scene->window = std::make_unique<MainWindow>(*m_scene->console, m_scene->destination.choices);
    // Queued, since each may end the window that sent it.
    connect(&window(), &MainWindow::destinationWanted, this, &Shell::turnTo, Qt::QueuedConnection);
    connect(&window(), &MainWindow::closed, this, &Shell::moveOn, Qt::QueuedConnection);
    logEventsOf(*m_scene->console);
    if (m_memory)
        m_memory->accompany(window(), m_scene->destination);
    if (m_scene->destination.withTour)
        window().startTour();
}

void Shell::greet()
{
    if (!m_whyNotReopened.isEmpty())
        inform(&window(), std::exchange(m_whyNotReopened, {}).join("\n\n"));
    const workspace::Choices &choices = destination().choices;
    if (!destination().isDemo && choices.bus.empty() && choices.projectFile.empty() && m_memory
        && m_memory->takeFirstLaunch())
        window().welcome();
}

void Shell::turnTo(const Destination &destination)
{
    Result<std::unique_ptr<Scene>> next = prepare(destination);
    if (!next) {
        inform(&window(), problemText(next));
        return;
    }
    m_next = std::move(*next);
    window().close();
}

void Shell::moveOn()
{
    if (!m_next)
        return emit finished();
    const QRect geometry = window().normalGeometry();
    const Qt::WindowStates state = window().windowState();
    enter(std::move(m_next));
    window().setGeometry(geometry);
    window().setWindowState(state);
    window().show();
    if (const QString notice = std::exchange(m_scene->destination.notice, {}); !notice.isEmpty())
        inform(&window(), notice);
    if (std::exchange(m_scene->destination.startsEngine, false))
        window().startEngine();
    if (const auto firstFeed = std::exchange(m_scene->destination.firstFeed, {}))
        window().launchPipeline(*firstFeed);
}

void Shell::tendSignIn()
{
    if (!m_scene || !window().isVisible())
        return;
    if (m_scene->workspace->hasChosenBus() && !QApplication::activeModalWidget())
        offerSignIn();
    if (const Result<> kept = profiles::keepRenewedSignIns(); !kept)
        inform(&window(), problemText(kept));
}

// Connections never prompt. This is the one place that does so unasked: when the window has opened
// without a sign-in, and when Entra ID has ended one.
void Shell::offerSignIn()
{
    const Result<bus::Endpoint> endpoint = m_scene->workspace->endpoint();
    if (!endpoint || !endpoint->isPersonal())
        return;
    const bus::Account::State account = bus::Account::of(*endpoint).state();
    const bool hasSignedOut = account.generation > 0 && account.refusal.empty();
    if (!account.login.refreshToken.empty() || hasSignedOut
        || std::exchange(m_scene->offeredSignIn, account.generation) == account.generation)
        return;
    auto *dialog = new SignInDialog(*endpoint, &window());
    const auto keep = [this, profile = m_scene->workspace->profile()] {
        if (const Result<> kept = profile ? profiles::keepSignIn(*profile) : Result<>(); !kept)
            inform(&window(), SignInDialog::notKept(kept.error()));
    };
    connect(dialog, &QDialog::accepted, this, keep, Qt::QueuedConnection);
    dialog->open();
}

} // namespace weir::ui
