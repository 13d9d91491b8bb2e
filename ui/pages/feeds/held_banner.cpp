#include "ui/pages/feeds/held_banner.h"

#include "core/operations/team/deletions.h"
#include "core/project/workspace/workspace.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QPointer>

namespace weir::ui {

HeldBanner::HeldBanner()
    : m_text(makeParagraph("heading", "held")), m_detail(makeShrinkingLabel()),
      m_refuse(makeButton(tr("Keep the keys…"), "", "refuseDeletions")),
      m_approve(makeButton(tr("Delete the keys…"), "danger", "approveDeletions"))
{
    setProperty("role", "problem");
    m_detail->setObjectName("heldKeys");
    QPushButton *list = makeButton(tr("List them"), "", "listHeld");
    setLayout(
        makeRow({{makeColumn({m_text, m_detail}, {.spacing = 2}), 1}, list, m_refuse, m_approve},
                {.margins = noMargins}));
    hide();
    connect(list, &QPushButton::clicked, this, [this] { emit keysWanted(m_arrival.id); });
    connect(m_refuse, &QPushButton::clicked, this, [this] { ask(false); });
    connect(m_approve, &QPushButton::clicked, this, [this] { ask(true); });
}

void HeldBanner::showHeld(const KeyLookup &way, const ledger::Arrival &arrival,
                          const std::vector<ledger::Entry> &someKeys)
{
    m_way = way;
    m_arrival = arrival;
    m_text->setText(tr("The snapshot of %1 lacks %2 of %3. Nothing is deleted until you decide.")
                        .arg(timeText(arrival.first, "d MMM HH:mm t"), countText(arrival.gone),
                             countText(arrival.keys, "key")));
    QStringList keys;
    for (const ledger::Entry &entry : someKeys)
        keys << cellText(entry.key);
    const std::int64_t more = arrival.gone - keys.size();
    m_detail->setText(arrival.id == m_decidedId
                          ? tr("Your decision is in the stage's input, and waits for the engine.")
                      : more > 0 && !keys.empty()
                          ? tr("%1 and %2 more").arg(keys.join(", "), countText(more))
                          : keys.join(", "));
    m_approve->setText(tr("Delete %1…").arg(countText(arrival.gone, "key")));
    const Result<> writable = way.workspace->checkWritable();
    for (QPushButton *button : {m_refuse, m_approve}) {
        button->setEnabled(writable && arrival.id != m_decidedId);
        button->setToolTip(plainToolTip(problemText(writable)));
    }
    show();
}

// The answer is about the snapshot that the question named, whatever arrives meanwhile.
void HeldBanner::ask(bool approves)
{
    const QString keys = countText(m_arrival.gone, "key");
    const QString question =
        (approves ? tr("Delete %1 of %2 on %3?") : tr("Keep %1 of %2 on %3?"))
            .arg(keys, cellText(m_arrival.process), qt(m_way.workspace->busName()));
    const QString consequence =
        approves ? tr("The stage sends a deletion for each to %1, and the systems behind it will "
                      "act on them. A key that returns later goes out as new.")
                       .arg(cellText(m_way.stage.to))
                 : tr("This snapshot deletes nothing. If the next one lacks the keys too, Weir "
                      "asks again.");
    auto *form = new FormDialog(question, consequence,
                                (approves ? tr("Delete %1") : tr("Keep %1")).arg(keys), window());
    if (approves)
        setRole(form->findChild<QPushButton *>("proceed"), "danger");
    if (m_way.workspace->isProduction())
        form->requireName(QString::fromStdString(m_arrival.process));

    const auto submit = [this, form, approves, way = m_way, arrival = m_arrival] {
        form->showBusy();
        m_deciding.start(
            [way, arrival, approves,
             typed = form->typedName().toStdString()](const std::stop_token &stop) {
                return feeds::decideDeletions(*way.workspace, way.stage, arrival, approves, typed,
                                              stop);
            },
            [this, open = QPointer(form), id = arrival.id](const Result<> &done) {
                if (done)
                    m_decidedId = id;
                if (open) {
                    done ? open->accept() : open->showProblem(problemText(done));
                } else if (!done) {
                    inform(window(), problemText(done));
                }
                emit decided();
            });
    };
    connect(form, &FormDialog::submitted, this, submit);
    connect(form, &QDialog::rejected, this, [this] { m_deciding.requestStop(); });
    form->open();
}

} // namespace weir::ui
