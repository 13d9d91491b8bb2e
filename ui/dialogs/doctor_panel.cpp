#include "ui/dialogs/doctor_panel.h"

#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

namespace weir::ui {

using doctor::Finding;

DoctorPanel::DoctorPanel()
{
    setAccessibleName(tr("Findings"));
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setMinimumHeight(230);
    m_follower.setInterval(250);
    m_follower.callOnTimeout(this, &DoctorPanel::showFindings);
    clear();
}

void DoctorPanel::clear()
{
    m_task.abandon();
    m_findings = std::make_shared<Findings>();
    showFindings();
}

void DoctorPanel::examine(const std::shared_ptr<const workspace::Workspace> &workspace)
{
    start([workspace](const doctor::Report &report, const std::stop_token &stop) {
        doctor::examine(*workspace, {}, report, stop);
    });
}

void DoctorPanel::probe(const std::shared_ptr<const workspace::Workspace> &workspace)
{
    start([workspace](const doctor::Report &report, const std::stop_token &stop) {
        if (const Result<> outcome = doctor::probe(*workspace, report, stop); !outcome)
            report({"Probe", Finding::Verdict::Failed, outcome.error().message});
    });
}

void DoctorPanel::start(
    const std::function<void(const doctor::Report &, const std::stop_token &)> &work)
{
    m_findings = std::make_shared<Findings>();
    m_task.start(
        [work, findings = m_findings](const std::stop_token &stop) {
            work(
                [&](const Finding &finding) {
                    findings->update([&](auto &all) { all.push_back(finding); });
                },
                stop);
            return true;
        },
        [this](bool) { showFindings(); });
    m_follower.start();
    showFindings();
}

void DoctorPanel::showFindings()
{
    auto *sheet = new QFrame;
    sheet->setProperty("role", "card");
    QGridLayout *grid = makeGrid(sheet, {14, 10, 14, 10}, 12, 5);
    grid->setColumnStretch(2, 1);
    int row = 0;
    for (const Finding &finding : m_findings->copy()) {
        const auto verdict = std::size_t(finding.verdict);
        auto *pill = new StatusPill(
            tr("Verdict on %1").arg(qt(finding.subject)),
            QStringList{tr("Passed"), tr("Note"), tr("Failed"), tr("Skipped")}[qsizetype(verdict)],
            std::array{Ink::Completed, Ink::Warning, Ink::DeadLettered, Ink::Faint}.at(verdict));
        QLabel *text = makeParagraph(
            std::array{"", "", "obstacle", "muted"}.at(verdict), qt(finding.subject),
            qt(finding.text) + (finding.nextStep.empty() ? "" : '\n' + qt(finding.nextStep)));
        text->setTextInteractionFlags(Qt::TextSelectableByMouse);
        grid->addWidget(pill, row, 0, Qt::AlignLeft);
        grid->addWidget(makeLabel("heading", qt(finding.subject)), row, 1);
        grid->addWidget(text, row++, 2);
    }
    if (m_task.isRunning() || row == 0) {
        QLabel *hint = makeParagraph(
            "muted", {},
            m_task.isRunning() ? tr("Checking…")
                               : tr("Test checks the name, the port, TLS, the sign-in, "
                                    "rights, the tier and the clock. It changes nothing."));
        grid->addWidget(hint, row++, 0, 1, 3);
    }
    grid->setRowStretch(row, 1);
    setWidget(sheet);
    if (!m_task.isRunning())
        m_follower.stop();
}

} // namespace weir::ui
