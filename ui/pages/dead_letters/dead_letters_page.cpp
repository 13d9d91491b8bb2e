#include "ui/pages/dead_letters/dead_letters_page.h"

#include "ui/browser/letter_list.h"
#include "ui/browser/letter_panes.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/pages/dead_letters/cause_list.h"
#include "ui/pages/dead_letters/cause_notes.h"
#include "ui/pages/dead_letters/job_strips.h"
#include "ui/pages/dead_letters/letter_actions.h"
#include "ui/pages/dead_letters/queue_list.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QSplitter>

namespace weir::ui {

DeadLettersPage::DeadLettersPage(Console &console)
    : m_console(console), m_queues(new QueueList), m_causes(new CauseList),
      m_panes(new LetterPanes(console.workspace(), false)), m_browser(m_panes->browser()),
      m_actions(new LetterActions(console, m_browser, m_panes->list(), this)),
      m_notes(new CauseNotes(console.workspace(), this)), m_problem(makeBanner("problem")),
      m_notice(makeBanner("notice"))
{
    auto *strips = new JobStrips(console.jobs());
    connect(strips, &JobStrips::historyWanted, this, &DeadLettersPage::historyWanted);
    QSplitter *panes = makeSplitter(
        {makeSplitter({m_queues, m_causes}, {450, 550}, Qt::Vertical), m_panes}, {290, 800});
    panes->setStretchFactor(1, 1);
    panes->widget(0)->setMinimumWidth(270);
    setLayout(makeColumn({strips, m_problem, m_notice, {panes, 1}},
                         {.margins = pageMargins, .spacing = 10}));
    m_panes->list().table().setContextMenuPolicy(Qt::ActionsContextMenu);
    m_panes->list().table().addActions(m_actions->onMessages() + m_actions->onFiles());
    connectNotes();
    connectParts();
    showState();
}

void DeadLettersPage::connectNotes()
{
    m_editNote = makeAction(this, {"noteCause", tr("Note…"), icon("edit")}, [this] {
        if (const auto &cause = m_causes->current())
            m_notes->edit(m_browser.source().queue, *cause);
    });
    m_editNote->setToolTip(tr("Leave a note on this cause for every desk"));
    m_causes->offer(m_editNote);
    connect(m_causes, &CauseList::chosen, this, &DeadLettersPage::showNotes);
    connect(m_notes, &CauseNotes::changed, this, [this] {
        showNotes();
        showState();
    });
    connect(m_notes, &CauseNotes::saved, this,
            [this](const QString &notice) { setBanner(m_notice, notice); });
    showNotes();
}

void DeadLettersPage::showNotes()
{
    m_causes->showNotes(m_notes->view(), m_browser.source().queue);
    m_editNote->setEnabled(m_causes->current() && !m_console.workspace()->isReadOnly());
}

void DeadLettersPage::connectParts()
{
    connect(&m_console, &Console::updated, this, &DeadLettersPage::followBus);
    connect(m_queues, &QueueList::chosen, this, &DeadLettersPage::openQueue);
    connect(&m_browser, &LetterBrowser::progressed, this, &DeadLettersPage::showState);
    connect(&m_browser, &LetterBrowser::listed, this, [this] {
        const auto cause = m_causes->current();
        m_causes->showListing(m_browser.listing());
        showNotes();
        if (m_causes->current() != cause)
            m_panes->list().stopSelectingAll();
        m_panes->showLetters(m_causes->current());
        showState();
    });
    connect(m_causes, &CauseList::chosen, this, [this] {
        m_panes->showLetters(m_causes->current());
        m_panes->list().selectAll();
    });
    connect(m_panes, &LetterPanes::refreshWanted, this, &DeadLettersPage::refresh);
    connect(m_actions, &LetterActions::finished, this,
            [this](const QString &notice, const QString &problem) {
                setBanner(m_notice, notice);
                m_fileProblem = problem;
                showState();
            });
    connect(&m_console.jobs(), &JobBoard::jobEnded, this,
            [this](const deadletters::JobRecord &job) {
                m_console.refreshCounts();
                if (job.request.source == m_browser.source().queue)
                    m_browser.scansUnasked() ? refresh() : m_browser.list();
            });
}

QList<QAction *> DeadLettersPage::commands() const
{
    return m_actions->onMessages() + QList{m_editNote} + m_actions->onFiles();
}

QWidget *DeadLettersPage::makeToolbar()
{
    QWidget *toolbar = makeButtonRow(m_actions->onMessages());
    toolbar->layout()->addWidget(makeFilesButton(m_actions->onFiles()));
    return toolbar;
}

void DeadLettersPage::openQueue(const dialect::Address &queue)
{
    setBanner(m_notice, {});
    m_fileProblem.clear();
    m_queues->setCurrent(queue);
    m_causes->reset();
    m_panes->list().setOrigin(std::nullopt);
    m_browser.open(queue);
    m_notes->read();
}

void DeadLettersPage::openMatches(const dialect::Address &queue, const QString &text,
                                  const QString &filter)
{
    m_panes->setQuery(text, filter);
    openQueue(queue);
}

void DeadLettersPage::openCause(const dialect::Address &queue, const deadletters::Cause &cause,
                                std::int64_t origin)
{
    openMatches(queue, {}, {});
    m_panes->list().setOrigin(origin);
    m_causes->chooseOnceListed(cause);
}

void DeadLettersPage::refresh()
{
    setBanner(m_notice, {});
    m_fileProblem.clear();
    m_console.refreshCounts();
    m_panes->rescan();
    if (m_browser.isOpen())
        m_notes->read();
}

void DeadLettersPage::showEvent(QShowEvent *)
{
    if (m_browser.isOpen())
        m_notes->read();
    followBus();
}

void DeadLettersPage::followBus()
{
    if (!isVisible())
        return;
    m_queues->showCounts(m_console.bus());
    m_queues->offerTyping(m_console.bus().problem
                          || (m_console.bus().readAt && !m_console.capabilities().listing));
    if (const std::string only = m_console.workspace()->onlyEntity();
        !only.empty() && m_console.bus().problem && !m_browser.isOpen())
        openQueue({only, dialect::SubQueue::DeadLetters});
    if (const auto fullest = m_queues->fullest(); fullest && !m_browser.isOpen())
        openQueue(*fullest);
    showState();
}

void DeadLettersPage::showState()
{
    m_panes->setCountOnBus(m_queues->countOf(m_browser.source().queue));
    if (!m_browser.isOpen())
        m_panes->list().table().setEmptyText(
            m_console.bus().problem ? tr("Type the name of a queue or subscription on the left.")
            : m_console.bus().readAt
                ? tr("Nothing has failed. A queue appears on the left once it has dead letters.")
                : tr("Waiting for the bus."));
    // A key that cannot list may still read the queue that is open.
    const bool isOnlyUnlisted = m_browser.isOpen() && m_console.bus().problem
                                && m_console.bus().problem->kind == ErrorKind::Denied;
    const std::optional<Error> &problem =
        m_browser.problem() || isOnlyUnlisted ? m_browser.problem() : m_console.bus().problem;
    QString text = problem ? qt(problem->message) : m_fileProblem;
    if (text.isEmpty() && m_notes->view().hasFault())
        text = tr("Notes from other desks may be missing. %1")
                   .arg(qt(m_notes->view().problem->message));
    setBanner(m_problem, text);
}

QLineEdit *DeadLettersPage::filterField() const
{
    return m_panes->searchField();
}

} // namespace weir::ui
