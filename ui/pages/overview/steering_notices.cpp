#include "ui/pages/overview/steering_notices.h"

#include "ui/pages/overview/stage_controls.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QEvent>

namespace weir::ui {

SteeringNotices::SteeringNotices(const Console &console, StageControls &controls, QWidget *page)
    : QFrame(page), m_console(console), m_controls(controls), m_pauses(makeParagraph("", "pauses")),
      m_answers(makeParagraph("", "answers")), m_echo(makeParagraph("notice", "answersAfloat")),
      m_resume(makeButton(tr("Resume"), "small", "resumePaused"))
{
    setProperty("role", "notice");
    setLayout(makeRow({{makeColumn({m_pauses, m_answers}, {.spacing = 4}), 1}, m_resume},
                      {.margins = noMargins}));
    hide();
    m_echo->setParent(page);
    m_echo->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_echo->hide();
    page->installEventFilter(this);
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
    if (!m_controls.isAsking()
        && (SteadyClock::now() - m_reportedAt > timeToRead || m_controls.areAnswersOutdated()))
        m_report.clear();

    setBanner(m_pauses, lines.mid(0, mostLines).join('\n'));
    setBanner(m_answers, m_report);
    m_resume->setText(pauses.size() == 1 ? tr("Resume") : tr("Resume all"));
    m_resume->setVisible(!pauses.empty());
    m_resume->setEnabled(!m_console.workspace()->isReadOnly() && !m_controls.isAsking());
    setVisible(!pauses.empty() || !m_report.isEmpty());
    placeEcho();
}

bool SteeringNotices::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::Move || event->type() == QEvent::Resize)
        placeEcho();
    return QFrame::eventFilter(watched, event);
}

// To scroll up instead would take the control from under the pointer.
void SteeringNotices::placeEcho()
{
    const QWidget *page = parentWidget();
    const int scrolled = -page->y();
    setBanner(m_echo, scrolled > y() + m_answers->y() ? m_report : QString());
    if (m_echo->isHidden())
        return;
    const int room = page->width() - pageMargins.left() - pageMargins.right();
    m_echo->setGeometry(pageMargins.left(), scrolled, room, m_echo->heightForWidth(room));
    m_echo->raise();
}

} // namespace weir::ui
