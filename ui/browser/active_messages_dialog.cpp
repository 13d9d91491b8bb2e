#include "ui/browser/active_messages_dialog.h"

#include "ui/browser/letter_details.h"
#include "ui/browser/letter_list.h"
#include "ui/browser/letter_panes.h"
#include "ui/browser/take_dialog.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"
#include "ui/widgets/window_size.h"

#include <QScreen>
#include <QShortcut>

namespace weir::ui {

ActiveMessagesDialog::ActiveMessagesDialog(Console &console, const std::string &entity,
                                           QWidget *parent)
    : QDialog(parent), m_console(console), m_panes(new LetterPanes(console.workspace(), true)),
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice")),
      m_move(makeButton(tr("Move…"), "", "moveSelected")),
      m_purge(makeButton(tr("Purge…"), "", "purgeSelected")),
      m_setAside(makeButton({}, "", "setAside")), m_setAsideRequest{.source = {entity},
                                                                    .areSetAside = true}
{
    setWindowTitle(tr("Messages in %1").arg(qt(entity)));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(sizeWithin(screen()->availableSize(), {1180, 640}));

    QPushButton *close = makeButton(tr("Close"), "", "closeMessages");
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    QLabel *remark = makeShrinkingLabel(
        "muted", tr("Consumers may have taken some of these since the scan. F5 looks again."));
    setLayout(makeColumn({m_problem,
                          m_notice,
                          {m_panes, 1},
                          makeRow({{remark, 1}, m_setAside, m_move, m_purge, close})}));
    m_setAside->hide();
    connectParts();
    m_panes->browser().open({entity});
    m_panes->list().table().setFocus();
}

void ActiveMessagesDialog::connectParts()
{
    new QShortcut(Qt::Key_F5, this, this, [this] { refresh(); });
    new QShortcut(QKeySequence::Find, this, this, [this] { m_panes->searchField()->setFocus(); });
    connect(m_panes, &LetterPanes::refreshWanted, this, &ActiveMessagesDialog::refresh);
    connect(&m_console, &Console::updated, this, &ActiveMessagesDialog::showState);
    connect(&m_panes->browser(), &LetterBrowser::listed, this, [this] {
        m_panes->showLetters();
        showState();
    });
    connect(&m_console.jobs(), &JobBoard::jobEnded, this,
            [this](const deadletters::JobRecord &job) {
                if (job.request.source != m_panes->browser().source().queue)
                    return;
                setBanner(m_notice, qt(fmt::format("{}: {}. {}", titleOf(job.request),
                                                   job.counts.summary(), job.note)));
                m_panes->browser().scansUnasked() ? refresh() : m_panes->browser().list();
            });
    connect(&m_panes->list(), &LetterList::selectionChanged, this,
            &ActiveMessagesDialog::showState);
    connect(m_move, &QPushButton::clicked, this, [this] { takeSelection(true); });
    connect(m_purge, &QPushButton::clicked, this, [this] { takeSelection(false); });
    connect(&m_panes->details(), &LetterDetails::shown, this,
            [this](std::int64_t sequence, dialect::MessageState state) {
                const bool isScheduled = state == dialect::MessageState::Scheduled;
                m_shownSequence = sequence;
                m_setAsideRequest.action =
                    isScheduled ? deadletters::Action::Discard : deadletters::Action::Replay;
                m_setAside->setText(isScheduled ? tr("Cancel this message…")
                                                : tr("Recover this message…"));
                m_setAside->setVisible(state != dialect::MessageState::Active);
            });
    connect(m_setAside, &QPushButton::clicked, this, [this] {
        (new PreviewDialog(m_console, m_setAsideRequest, {m_shownSequence}, this))->open();
    });
}

void ActiveMessagesDialog::takeSelection(bool moves)
{
    const LetterList &list = m_panes->list();
    const std::vector<std::int64_t> selected =
        list.hasOperatorsSelection() ? list.selected() : list.shown();
    if (selected.empty()) // That would mean the whole queue.
        return;
    askToTake(m_console, this,
              {m_panes->browser().source().queue.entity, moves, {selected.begin(), selected.end()}},
              [this](const QString &notice) { setBanner(m_notice, notice); });
}

void ActiveMessagesDialog::refresh()
{
    m_console.refreshCounts();
    m_panes->rescan();
}

void ActiveMessagesDialog::showState()
{
    const LetterBrowser &browser = m_panes->browser();
    std::optional<std::int64_t> count;
    for (const dialect::EntityStatus &entity : m_console.bus().entities) {
        if (entity.settings.path == browser.source().queue.entity)
            count = entity.counts.active + entity.counts.scheduled;
    }
    m_panes->setCountOnBus(count);
    const LetterList &list = m_panes->list();
    const qsizetype taken = list.hasOperatorsSelection() ? list.selectedCount() : list.shownCount();
    m_move->setText(taken == 0 ? tr("Move…") : tr("Move %1…").arg(countText(taken)));
    m_purge->setText(taken == 0 ? tr("Purge…") : tr("Purge %1…").arg(countText(taken)));
    for (QPushButton *button : {m_move, m_purge})
        button->setEnabled(taken > 0 && !m_console.workspace()->isReadOnly());
    setBanner(m_problem, browser.problem() ? qt(browser.problem()->message) : QString());
}

} // namespace weir::ui
