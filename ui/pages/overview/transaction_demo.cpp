#include "ui/pages/overview/transaction_demo.h"

#include "core/simulation/demo/output_audit.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tile.h"

#include <QCheckBox>
#include <QLabel>
#include <QSlider>

namespace weir::ui {

using demo::OutputAudit;

TransactionDemo::TransactionDemo(Console &console)
    : m_console(console), m_fails(makeCheckBox(tr("Make completions fail"), "failCompletions")),
      m_share(new QSlider(Qt::Horizontal)), m_shareText(makeLabel()),
      m_transactions(makeCheckBox(tr("Use transactions"), "useTransactions")),
      m_without(new Tile(tr("Repeats without transactions"), Ink::DeadLettered)),
      m_with(new Tile(tr("Repeats with transactions"), Ink::Completed))
{
    auto *row = new QHBoxLayout(this);
    row->setContentsMargins(0, 4, 0, 0);
    row->setSpacing(12);
    row->addLayout(makeControls(), 2);
    row->addSpacing(12);
    row->addWidget(m_without, 1, Qt::AlignTop);
    row->addWidget(m_with, 1, Qt::AlignTop);

    connect(m_fails, &QCheckBox::toggled, this, &TransactionDemo::apply);
    connect(m_share, &QSlider::valueChanged, this, &TransactionDemo::apply);
    connect(m_transactions, &QCheckBox::toggled, this, &TransactionDemo::apply);
    connect(&console, &Console::updated, this, &TransactionDemo::refresh);
    refresh();
}

QLayout *TransactionDemo::makeControls()
{
    QLabel *story = makeParagraph(
        "muted", {},
        tr("The notification consumer sends its output, and then completes its input. If "
           "that fails, the input comes again, and so does the output, unless both "
           "were one transaction."));
    m_transactions->setChecked(true);
    m_share->setAccessibleName(tr("Share of completions that fail"));
    m_share->setRange(5, 80);
    m_share->setValue(30);
    m_shareText->setMinimumWidth(34);

    QBoxLayout *failures = makeRow({m_fails, {m_share, 1}, m_shareText});
    return makeColumn({story, failures, m_transactions, filler}, {.spacing = 8});
}

void TransactionDemo::apply()
{
    const workspace::Workspace &workspace = *m_console.workspace();
    workspace.sandboxFaults().update([&](sandbox::Faults &faults) {
        faults.completionsFailOn = workspace.project().consumer(OutputAudit::consumer)->from;
        faults.completionFailureShare = m_fails->isChecked() ? m_share->value() / 100.0 : 0;
    });
    m_console.tune(OutputAudit::consumer, [this](engine::Tuning &tuning) {
        tuning.transactions = m_transactions->isChecked();
    });
}

void TransactionDemo::refresh()
{
    // Outputs count for a mode only once the consumer has really changed to it.
    const metrics::StageStatus *status = m_console.engine().stage(OutputAudit::consumer);
    const bool isInForce = status && status->usesTransactions == m_transactions->isChecked();
    OutputAudit &audit = m_console.demoAudit();
    audit.setMode(m_fails->isChecked() && isInForce ? status->usesTransactions : std::nullopt);

    const auto show = [](Tile *tile, const OutputAudit::Count &count) {
        tile->setFigure(count.outputs > 0 ? countText(count.repeats) : missingFigure,
                        count.outputs > 0 ? tr("among %1").arg(countText(count.outputs, "output"))
                                          : tr("not tried yet"));
    };
    const OutputAudit::Counts counts = audit.counts();
    show(m_without, counts.without);
    show(m_with, counts.withTransactions);
    m_shareText->setText(QString("%1%").arg(m_share->value()));
}

} // namespace weir::ui
