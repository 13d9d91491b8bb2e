#include "ui/pages/overview/steering_notices.h"

#include "ui/pages/overview/stage_controls.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

namespace weir::ui {

SteeringNotices::SteeringNotices(const Console &console, StageControls &controls)
    : m_console(console), m_controls(controls), m_pauses(makeParagraph("", "pauses")),
      m_answers(makeParagraph("", "answers")), m_resume(makeButton({}, "small", "resumePaused"))
{
    setProperty("role", "notice");
    setLayout(makeRow({{makeColumn({m_pauses, m_answers}, {.spacing = 4}), 1}, m_resume},
                      {.margins = noMargins}));
    hide();
    connect(m_resume, &QPushButton::clicked, &controls, &StageControls::resumeAll);
    connect(&console, &Console::updated, this, &SteeringNotices::refresh);
    connect(&controls, &StageControls::reported, this, [this](const QString &text) {
        m_report = text;
        m_reportedAt = SteadyClock::now();
        refresh();
    });
}

void SteeringNotices::refresh()
{
    constexpr std::chrono::seconds timeToRead(20);
    constexpr int mostLines = 8;
    const std::map<std::string, std::string> pauses = m_controls.pauses();
    std::map<QString, QStringList> stagesByAuthor;
    for (const auto &[stage, pausedBy] : pauses)
        stagesByAuthor[pauseText(pausedBy)] << tr("“%1”").arg(cellText(stage));
    QStringList lines;
    for (const auto &[author, stages] : stagesByAuthor)
        lines << tr("Paused %1: %2").arg(author, stages.join(", "));
    if (!m_controls.isAsking() && SteadyClock::now() - m_reportedAt > timeToRead)
        m_report.clear();

    setBanner(m_pauses, lines.mid(0, mostLines).join('\n'));
    setBanner(m_answers, m_report);
    m_resume->setText(pauses.size() == 1 ? tr("Resume") : tr("Resume all"));
    m_resume->setVisible(!pauses.empty());
    m_resume->setEnabled(!m_console.workspace()->isReadOnly() && !m_controls.isAsking());
    setVisible(!pauses.empty() || !m_report.isEmpty());
}

} // namespace weir::ui
