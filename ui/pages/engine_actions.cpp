#include "ui/pages/engine_actions.h"

#include "ui/theme/icons.h"

namespace weir::ui {

EngineActions::EngineActions(Console &console) : m_console(console)
{
    const auto make = [this](const char *name, Ink ink, const QString &text, const char *keys,
                             void (Console::*command)()) {
        auto *action = new QAction(icon(name, ink), text, this);
        action->setObjectName(name);
        action->setShortcut(QKeySequence(keys));
        connect(action, &QAction::triggered, &m_console, command);
        return action;
    };
    m_start = make("start", Ink::Completed, tr("Start"), "Ctrl+R", &Console::start);
    m_pause = make("pause", Ink::Muted, tr("Pause"), "Ctrl+P", &Console::pause);
    m_stop = make("stop", Ink::Muted, tr("Stop"), "Ctrl+.", &Console::stop);
    m_start->setToolTip(tr("Run the project's stages in this window (Ctrl+R)"));
    m_pause->setToolTip(tr("Finish what is in hand and release every lock (Ctrl+P)"));
    m_stop->setToolTip(tr("Stop, and let another engine take the stages (Ctrl+.)"));
    connect(&console, &Console::updated, this, &EngineActions::update);
    update();
}

void EngineActions::update()
{
    using enum Console::EngineState;
    const Console::EngineState state = m_console.engineState();
    const bool hasStages = !m_console.workspace()->project().stageNames().empty();
    m_start->setText(state == Paused ? tr("Resume") : tr("Start"));
    m_start->setEnabled(hasStages && !m_console.workspace()->isReadOnly()
                        && (state == Stopped || state == Paused));
    m_pause->setEnabled(state == Running);
    m_stop->setEnabled(state == Running || state == Paused);
}

} // namespace weir::ui
