#include "ui/pages/overview/engine_actions.h"

#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/parts.h"

namespace weir::ui {

EngineActions::EngineActions(Console &console, QWidget *window)
    : m_console(console), m_window(window)
{
    m_start = makeAction(this, {"start", tr("Start"), icon("start", Ink::Completed), "Ctrl+R"},
                         [this] { start(); });
    m_pause = makeAction(this, {"pause", tr("Pause"), icon("pause"), "Ctrl+P"},
                         [this] { m_console.pause(); });
    m_stop = makeAction(this, {"stop", tr("Stop"), icon("stop"), "Ctrl+."},
                        [this] { m_console.stop(); });
    m_start->setToolTip(tr("Run the project's stages in this window (Ctrl+R)"));
    m_pause->setToolTip(tr("Finish what is in hand and release every lock (Ctrl+P)"));
    m_stop->setToolTip(tr("Stop, and let another engine take the stages (Ctrl+.)"));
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
        if (!m_console.workspace()->isProduction()
            || m_console.engineState() == Console::EngineState::Paused)
            return m_console.start();
        confirmByName(
            m_window, tr("Start consuming from %1?").arg(qt(m_console.workspace()->busName())),
            qt(m_console.workspace()->profile()->name), tr("Start"), [this] { m_console.start(); });
    };
    if (programs.empty() || m_mayRunPrograms)
        return proceed();
    confirm(m_window, tr("Run this project's programs?"),
            tr("They run as you, with access to your files:\n\n%1").arg(programs.join('\n')),
            tr("Run them"), proceed);
}

void EngineActions::update()
{
    using enum Console::EngineState;
    const Console::EngineState state = m_console.engineState();
    const bool hasStages = !m_console.workspace()->project().stageNames().empty();
    setActionText(m_start, state == Paused ? tr("Resume") : tr("Start"));
    m_start->setEnabled(hasStages && !m_console.workspace()->isReadOnly()
                        && (state == Stopped || state == Paused));
    m_pause->setEnabled(state == Running);
    m_stop->setEnabled(state == Running || state == Paused);
}

} // namespace weir::ui
