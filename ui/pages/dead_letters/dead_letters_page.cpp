#include "ui/pages/dead_letters/dead_letters_page.h"

#include "core/support/text.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/pages/dead_letters/cause_list.h"
#include "ui/pages/dead_letters/job_strips.h"
#include "ui/pages/dead_letters/letter_actions.h"
#include "ui/pages/dead_letters/letter_details.h"
#include "ui/pages/dead_letters/letter_list.h"
#include "ui/pages/dead_letters/queue_list.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>

namespace weir::ui {

DeadLettersPage::DeadLettersPage(Console &console)
    : m_console(console), m_browser(console.workspace()), m_queues(new QueueList),
      m_causes(new CauseList), m_list(new LetterList), m_details(new LetterDetails),
      m_actions(new LetterActions(console, m_browser, *m_list, this)),
      m_search(makeSearchField(tr("Search bodies and properties"))), m_filter(new QLineEdit),
      m_filterProblem(makeParagraph("obstacle", "filterProblem")), m_problem(makeBanner("problem")),
      m_notice(makeBanner("notice")), m_freshness(makeLabel("muted")),
      m_scan(makeButton({}, "small", "scan")), m_progress(new QProgressBar)
{
    auto *strips = new JobStrips(console.jobs());
    connect(strips, &JobStrips::historyWanted, this, &DeadLettersPage::historyWanted);
    QSplitter *panes = makeSplitter(
        {makeSplitter({m_queues, m_causes}, {280, 720}, Qt::Vertical), makeLetterPanes()},
        {290, 800});
    panes->setStretchFactor(1, 1);
    panes->widget(0)->setMinimumWidth(270);
    setLayout(makeColumn({strips, m_problem, m_notice, {panes, 1}},
                         {.margins = pageMargins, .spacing = 10}));
    connectParts();
    showState();
}

QWidget *DeadLettersPage::makeLetterPanes()
{
    m_filter->setAccessibleName(tr("SQL filter"));
    m_filter->setPlaceholderText(tr("Filter, such as region = 'EU' AND priority > 2"));
    m_filter->setClearButtonEnabled(true);
    m_filter->addAction(icon("filter"), QLineEdit::LeadingPosition);
    new QShortcut(Qt::Key_Escape, m_filter, m_filter, &QLineEdit::clear, Qt::WidgetShortcut);
    m_filterProblem->setAlignment(Qt::AlignRight);
    m_filterProblem->hide();
    m_freshness->setObjectName("freshness");
    m_progress->setTextVisible(false);
    m_list->addAside(m_freshness);
    m_list->addAside(m_scan);
    m_list->addContent(m_progress, 0);
    m_list->table().setContextMenuPolicy(Qt::ActionsContextMenu);
    m_list->table().addActions(commands());

    QBoxLayout *fields = makeRow({{m_search, 1}, {m_filter, 1}});
    QSplitter *letters = makeSplitter({m_list, m_details}, {1000, 1000}, Qt::Vertical);
    return holderOf(makeColumn({fields, m_filterProblem, {letters, 1}}, {.spacing = 10}));
}

void DeadLettersPage::connectParts()
{
    m_typing.setSingleShot(true);
    m_typing.setInterval(Milliseconds(15));
    m_typing.callOnTimeout(this, &DeadLettersPage::applyQuery);
    for (QLineEdit *field : {m_search, m_filter}) {
        connect(field, &QLineEdit::textChanged, this, [this] { m_typing.start(); });
        connect(field, &QLineEdit::returnPressed, &m_list->table(),
                qOverload<>(&QWidget::setFocus));
    }
    connect(&m_console, &Console::updated, this, &DeadLettersPage::followBus);
    connect(m_queues, &QueueList::chosen, this, &DeadLettersPage::openQueue);
    connect(&m_browser, &LetterBrowser::progressed, this, &DeadLettersPage::showState);
    connect(&m_browser, &LetterBrowser::listed, this, [this] {
        const auto cause = m_causes->current();
        m_causes->showListing(m_browser.listing());
        if (m_causes->current() != cause)
            m_list->stopSelectingAll();
        showFilterRemark();
        showLetters();
    });
    connect(m_causes, &CauseList::chosen, this, [this] {
        showLetters();
        m_list->selectAll();
    });
    connect(m_list, &LetterList::selectionChanged, this, [this] {
        if (const std::optional<std::int64_t> current = m_list->current())
            m_details->showLetter(m_browser.source(), *current);
        else
            m_details->showNothing();
        showState();
    });
    connect(m_scan, &QPushButton::clicked, this,
            [this] { m_browser.isScanning() ? m_browser.cancelScan() : refresh(); });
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
    return m_actions->onMessages() + m_actions->onFiles();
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
    m_browser.open(queue);
}

void DeadLettersPage::openMatches(const dialect::Address &queue, const QString &text,
                                  const QString &filter)
{
    m_search->setText(text);
    m_filter->setText(filter);
    applyQuery();
    openQueue(queue);
}

void DeadLettersPage::refresh()
{
    setBanner(m_notice, {});
    m_fileProblem.clear();
    m_console.refreshCounts();
    m_list->stopSelectingAll();
    m_browser.scan();
    m_list->reread();
}

void DeadLettersPage::showEvent(QShowEvent *)
{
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

void DeadLettersPage::applyQuery()
{
    Result<deadletters::Query> query =
        deadletters::Query::parse(m_filter->text().toStdString(), m_search->text().toStdString());
    m_syntaxProblem = problemText(query);
    if (query)
        m_browser.setQuery(std::move(*query));
    showFilterRemark();
}

void DeadLettersPage::showFilterRemark()
{
    const QString problem = m_syntaxProblem.isEmpty() && m_browser.refusal()
                                ? qt(m_browser.refusal()->message)
                                : m_syntaxProblem;
    setRole(m_filter, !problem.isEmpty()                     ? "invalid"
                      : m_filter->text().trimmed().isEmpty() ? ""
                                                             : "valid");
    setRole(m_filterProblem, problem.isEmpty() ? "caution" : "obstacle");
    setBanner(m_filterProblem,
              problem.isEmpty()
                  ? qt(joined(m_browser.listing().hints, "\n"))
                  : tr("%1 The list still shows the last valid filter.").arg(problem));
}

void DeadLettersPage::showLetters()
{
    const deadletters::Listing &listing = m_browser.listing();
    const auto group =
        std::ranges::find(listing.groups, m_causes->current(), &deadletters::Group::cause);
    m_list->showLetters(m_browser.source(),
                        group == listing.groups.end() ? listing.sequences : group->sequences);
    // Within a cause it is the same in every row, and the description needs the room.
    m_list->table().setColumnHidden(LetterModel::Reason, group != listing.groups.end());
}

void DeadLettersPage::showState()
{
    const std::int64_t cached = m_browser.listing().cached;
    QString heading = m_list->shownCount() == cached
                          ? countText(cached, "dead letter")
                          : tr("%1 of %2").arg(countText(m_list->shownCount()), countText(cached));
    if (m_list->selectedCount() > 1)
        heading += tr(", %1 selected").arg(countText(m_list->selectedCount()));
    m_list->setHeading(m_browser.isOpen() ? heading : tr("Dead letters"));
    m_list->table().setEmptyText(emptyText());
    m_freshness->setText(freshness());
    m_scan->setVisible(m_browser.isOpen());
    m_scan->setText(m_browser.isScanning()        ? tr("Stop")
                    : m_browser.listing().scanned ? tr("Scan again")
                                                  : tr("Scan"));
    m_list->table().setColumnHidden(LetterModel::Sequence, !m_console.capabilities().positions);
    m_progress->setVisible(m_browser.isScanning());
    m_progress->setRange(0, int(std::max(m_browser.seen(),
                                         m_queues->countOf(m_browser.source().queue).value_or(0))));
    m_progress->setValue(int(m_browser.seen()));
    // A key that cannot list may still read the queue that is open.
    const bool isOnlyUnlisted = m_browser.isOpen() && m_console.bus().problem
                                && m_console.bus().problem->kind == ErrorKind::Denied;
    const std::optional<Error> &problem =
        m_browser.problem() || isOnlyUnlisted ? m_browser.problem() : m_console.bus().problem;
    setBanner(m_problem, problem ? qt(problem->message) : m_fileProblem);
}

QString DeadLettersPage::freshness() const
{
    using namespace std::chrono;
    const deadletters::Listing &listing = m_browser.listing();
    if (m_browser.isScanning())
        return tr("Scanning: %1 so far").arg(countText(m_browser.seen()));
    if (m_browser.isListing())
        return tr("Searching…");
    if (!listing.scanned)
        return m_browser.isOpen() ? tr("Not scanned") : QString();
    const auto age = duration_cast<minutes>(now() - *listing.scanned);
    QString text = (listing.isComplete ? tr("Scanned %1") : tr("Partial scan, %1"))
                       .arg(age < 2min ? tr("at %1 %2").arg(clockText(*listing.scanned), zoneName())
                            : age < 2h ? tr("%1 ago").arg(countText(age.count(), "minute"))
                                       : tr("%1 ago").arg(countText(age.count() / 60, "hour")));
    const std::optional<std::int64_t> onTheBus = m_queues->countOf(m_browser.source().queue);
    if (onTheBus && onTheBus != listing.cached)
        text += tr("; the bus now has %1").arg(countText(onTheBus));
    setRole(m_freshness, !listing.isComplete || age >= 10min ? "caution" : "muted");
    return text;
}

QString DeadLettersPage::emptyText() const
{
    if (!m_browser.isOpen())
        return m_console.bus().problem ? tr("Type the name of a queue or subscription on the left.")
               : m_console.bus().readAt
                   ? tr("Nothing has failed. A queue appears on the left once it has dead letters.")
                   : tr("Waiting for the bus.");
    if (m_browser.isScanning() || m_browser.isListing())
        return m_browser.scansUnasked() ? tr("Peeking. That locks nothing.") : tr("Reading…");
    if (!m_browser.listing().scanned && !m_browser.problem())
        return tr("This bus has no safe peek. A scan holds each dead letter for a moment and gives "
                  "it back, so Weir scans only when you ask: press Scan, or F5.");
    if (m_browser.listing().cached > 0)
        return tr("No dead letter matches. Esc clears a field.");
    if (!m_browser.problem() && m_queues->countOf(m_browser.source().queue).value_or(0) > 0)
        return tr("Dead letters have arrived since the last scan. F5 reads them.");
    return m_browser.problem() ? tr("The queue could not be read. F5 tries again.")
                               : tr("%1 has no dead letters. F5 looks again.")
                                     .arg(QueueList::nameOf(m_browser.source().queue));
}

} // namespace weir::ui
