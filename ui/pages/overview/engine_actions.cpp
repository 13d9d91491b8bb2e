#include "ui/pages/overview/engine_actions.h"

#include "core/engine/team/roster.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "ui/pages/overview/stage_controls.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/parts.h"

namespace weir::ui {
namespace {

/// What that engine does of the project's work; empty if they have no input in common.
QString rivalryWith(const team::EngineReport &other, const project::Project &own)
{
    QStringList runs;
    QStringList awaits;
    const auto add = [&](const auto &stages) {
        for (const auto &stage : stages) {
            const auto match =
                std::ranges::find_if(other.snapshot.stages, [&stage](const auto &theirs) {
                    return theirs.name == stage.name || equalIgnoringCase(theirs.input, stage.from);
                });
            if (match != other.snapshot.stages.end())
                (match->standsByFor.empty() ? runs : awaits) << qt(stage.name);
        }
    };
    add(own.dedupeStages);
    add(own.consumers);
    QStringList duties;
    if (!runs.empty())
        duties << EngineActions::tr("runs %1").arg(runs.join(", "));
    if (!awaits.empty())
        duties << EngineActions::tr("stands by for %1").arg(awaits.join(", "));
    return duties.join(EngineActions::tr(", and "));
}

} // namespace

EngineActions::EngineActions(Console &console, QWidget *window)
    : m_console(console), m_window(window), m_controls(new StageControls(console, window, this))
{
    m_start = makeAction(this, {"start", tr("Start"), icon("start", Ink::Completed), "Ctrl+R"},
                         [this] { start(); });
    m_pause =
        makeAction(this, {"pause", tr("Pause"), icon("pause"), "Ctrl+P"}, [this] { pause(); });
    m_stop = makeAction(this, {"stop", tr("Stop"), icon("stop"), "Ctrl+."},
                        [this] { m_console.stop(); });
    m_start->setToolTip(tr("Run the project's stages in this window (Ctrl+R)"));
    m_stop->setToolTip(tr("Stop this window's engine, and let another take the stages (Ctrl+.)"));
    connect(&console, &Console::updated, this, &EngineActions::update);
    update();
}

// A project file may have come from anybody, and Start does not say what it would run.
void EngineActions::start()
{
    if (const Result<> chosen = m_console.workspace()->checkProjectChosen(); !chosen) {
        inform(m_window, problemText(chosen));
        return;
    }
    QStringList programs;
    for (const std::string &program : m_console.workspace()->project().programs())
        programs << qt(oneLine(program, 400));
    const auto proceed = [this] {
        m_mayRunPrograms = true;
        if (m_console.engineState() == Console::EngineState::Paused || m_console.isDemo())
            m_console.start();
        else
            lookForOthers();
    };
    if (programs.empty() || m_mayRunPrograms)
        return proceed();
    confirm(m_window, tr("Run this project's programs?"),
            tr("They run as you, with access to your files:\n\n%1").arg(programs.join('\n')),
            tr("Run them"), proceed);
}

// What the window knows may be half a minute old, or not there yet.
void EngineActions::lookForOthers()
{
    m_look.start(
        [workspace = m_console.workspace()](const std::stop_token &stop) {
            team::Channel channel(*workspace, stop);
            team::Roster roster(channel);
            return roster.update().map([&roster] { return roster.engines(); });
        },
        [this](const Result<std::vector<team::EngineReport>> &engines) {
            update();
            askAboutOthers(engines);
        });
    update();
}

void EngineActions::askAboutOthers(const Result<std::vector<team::EngineReport>> &engines)
{
    const auto proceed = [this] { startConfirmed(); };
    if (!engines) {
        if (team::isUnavailable(engines.error()) || !m_console.workspace()->hasChosenBus())
            return proceed();
        return confirm(
            m_window, tr("Start without knowing whether another engine runs?"),
            tr("%1\n\nIf one does, consumers here will share its work.").arg(problemText(engines)),
            tr("Start anyway"), proceed);
    }
    constexpr int mostNamed = 8;
    std::vector<team::EngineReport> others = *engines;
    std::erase_if(others, [this](const team::EngineReport &engine) {
        return m_console.isOwnEngine(engine.id);
    });
    QStringList lines;
    for (const team::EngineReport &other : others) {
        const QString duties = rivalryWith(other, m_console.workspace()->project());
        if (other.state == team::EngineReport::State::Running && !duties.isEmpty()
            && lines.size() < mostNamed)
            lines << tr("The engine on %1 %2.").arg(qt(team::labelOf(other, others)), duties);
    }
    if (lines.empty())
        return proceed();
    m_console.refreshEngines();
    confirm(
        m_window, tr("Start another engine in this window?"),
        tr("%1\n\nDedupe stages here will stand by, and take over if the active engine ends; only "
           "those with a shared store and sessions work side by side. Consumers here will "
           "share the work at once, so some messages will be handled on this machine.")
            .arg(lines.join('\n')),
        tr("Start here too"), proceed);
}

void EngineActions::startConfirmed()
{
    if (!m_console.workspace()->isProduction())
        return m_console.start();
    confirmByName(
        m_window, tr("Start consuming from %1?").arg(qt(m_console.workspace()->busName())),
        qt(m_console.workspace()->profile()->name), tr("Start"), [this] { m_console.start(); });
}

void EngineActions::pause()
{
    if (m_console.teamFigures().running().empty())
        m_console.pause();
    else if (m_controls->areAllPaused())
        m_controls->resumeAll();
    else
        m_controls->pauseAll();
}

void EngineActions::update()
{
    using enum Console::EngineState;
    const Console::EngineState state = m_console.engineState();
    const bool hasStages = !m_console.workspace()->project().stageNames().empty();
    setActionText(m_start, state == Paused ? tr("Resume") : tr("Start"));
    m_start->setEnabled(hasStages && !m_look.isRunning() && !m_console.workspace()->isReadOnly()
                        && (state == Stopped || state == Paused));
    const bool hasTeam = !m_console.teamFigures().running().empty();
    const bool resumes = hasTeam && m_controls->areAllPaused();
    if (const QString text = resumes ? tr("Resume") : tr("Pause"); text != m_pause->text()) {
        setActionText(m_pause, text);
        m_pause->setIcon(resumes ? icon("start", Ink::Completed) : icon("pause"));
    }
    m_pause->setToolTip(resumes   ? tr("Resume every stage, on all engines (Ctrl+P)")
                        : hasTeam ? tr("Pause every stage, on all engines (Ctrl+P)")
                                  : tr("Finish what is in hand and release every lock (Ctrl+P)"));
    m_pause->setEnabled(hasTeam ? !m_console.workspace()->isReadOnly() && !m_controls->isAsking()
                                : state == Running);
    m_stop->setEnabled(state == Running || state == Paused);
}

} // namespace weir::ui
