#include "ui/browser/letter_panes.h"

#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "ui/browser/column_dialog.h"
#include "ui/browser/columns.h"
#include "ui/browser/letter_details.h"
#include "ui/browser/letter_list.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QShortcut>

namespace weir::ui {

LetterPanes::LetterPanes(std::shared_ptr<const workspace::Workspace> workspace, bool areActive)
    : m_browser(std::move(workspace), areActive), m_list(new LetterList(areActive)),
      m_details(new LetterDetails(areActive)),
      m_search(makeSearchField(tr("Search bodies and properties"))), m_filter(new QLineEdit),
      m_filterProblem(makeParagraph("obstacle", "filterProblem")), m_freshness(makeLabel("muted")),
      m_columns(makeButton(tr("Columns…"), "small", "columns")),
      m_scan(makeButton({}, "small", "scan")), m_progress(new QProgressBar)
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
    m_list->addAside(m_columns);
    m_list->addContent(m_progress, 0);

    QBoxLayout *fields = makeRow({{m_search, 1}, {m_filter, 1}});
    QSplitter *letters = makeSplitter({m_list, m_details}, {1260, 740}, Qt::Vertical);
    setLayout(
        makeColumn({fields, m_filterProblem, {letters, 1}}, {.margins = noMargins, .spacing = 10}));
    connectParts();
    showState();
}

void LetterPanes::connectParts()
{
    m_typing.setSingleShot(true);
    m_typing.setInterval(Milliseconds(15));
    m_typing.callOnTimeout(this, &LetterPanes::applyQuery);
    for (QLineEdit *field : {m_search, m_filter}) {
        connect(field, &QLineEdit::textChanged, this, [this] { m_typing.start(); });
        connect(field, &QLineEdit::returnPressed, &m_list->table(),
                qOverload<>(&QWidget::setFocus));
    }
    connect(&m_browser, &LetterBrowser::progressed, this, &LetterPanes::showState);
    connect(&m_browser, &LetterBrowser::listed, this, &LetterPanes::showFilterRemark);
    connect(&m_browser, &LetterBrowser::scanEnded, this, [this] {
        m_list->reread();
        if (m_browser.source().areActive)
            m_details->reread();
    });
    connect(m_list, &LetterList::selectionChanged, this, [this] {
        if (const std::optional<std::int64_t> current = m_list->current())
            m_details->showLetter(m_browser.source(), *current);
        else
            m_details->showNothing();
        showState();
    });
    connect(m_scan, &QPushButton::clicked, this,
            [this] { m_browser.isScanning() ? m_browser.cancelScan() : emit refreshWanted(); });
    connect(m_columns, &QPushButton::clicked, this, [this] {
        chooseColumns(this, m_browser.source(), m_details->offeredColumns(),
                      [this] { m_list->showChosenColumns(); });
    });
}

void LetterPanes::setQuery(const QString &text, const QString &filter)
{
    m_search->setText(text);
    m_filter->setText(filter);
    applyQuery();
}

void LetterPanes::setCountOnBus(std::optional<std::int64_t> count)
{
    m_countOnBus = count;
    showState();
}

void LetterPanes::rescan()
{
    m_list->stopSelectingAll();
    m_browser.scan();
}

void LetterPanes::applyQuery()
{
    Result<deadletters::Query> query =
        deadletters::Query::parse(m_filter->text().toStdString(), m_search->text().toStdString());
    m_syntaxProblem = problemText(query);
    if (query)
        m_browser.setQuery(std::move(*query));
    showFilterRemark();
}

void LetterPanes::showFilterRemark()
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

void LetterPanes::showLetters(const std::optional<deadletters::Cause> &cause)
{
    const deadletters::Listing &listing = m_browser.listing();
    const auto group = std::ranges::find(listing.groups, cause, &deadletters::Group::cause);
    m_showsOneCause = group != listing.groups.end();
    m_list->showLetters(m_browser.source(), m_showsOneCause ? group->sequences : listing.sequences);
}

void LetterPanes::showState()
{
    const std::int64_t cached = m_browser.listing().cached;
    QString heading =
        m_list->shownCount() == cached
            ? countText(cached, m_browser.source().areActive ? "message" : "dead letter")
            : tr("%1 of %2").arg(countText(m_list->shownCount()), countText(cached));
    if (m_list->selectedCount() > 1)
        heading += tr(", %1 selected").arg(countText(m_list->selectedCount()));
    m_list->setHeading(m_browser.isOpen() ? heading : tr("Dead letters"));
    if (m_browser.isOpen())
        m_list->table().setEmptyText(emptyText());
    m_freshness->setText(freshness());
    m_columns->setVisible(m_browser.isOpen());
    m_scan->setVisible(m_browser.isOpen());
    m_scan->setText(m_browser.isScanning()        ? tr("Stop")
                    : m_browser.listing().scanned ? tr("Scan again")
                                                  : tr("Scan"));
    m_list->setColumnIdle(columns::sequence,
                          !m_browser.source().workspace->capabilities().positions);
    // Within a cause it is the same in every row, and the description needs the room.
    m_list->setColumnIdle(columns::reason, m_showsOneCause);
    m_progress->setVisible(m_browser.isScanning());
    m_progress->setRange(0, int(std::max(m_browser.seen(), m_countOnBus.value_or(0))));
    m_progress->setValue(int(m_browser.seen()));
}

QString LetterPanes::freshness() const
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
    if (m_countOnBus && m_countOnBus != listing.cached)
        text += tr("; the bus now has %1").arg(countText(m_countOnBus));
    setRole(m_freshness, !listing.isComplete || age >= 10min ? "caution" : "muted");
    return text;
}

QString LetterPanes::emptyText() const
{
    const bool areActive = m_browser.source().areActive;
    if (m_browser.isScanning() || m_browser.isListing())
        return m_browser.scansUnasked() ? tr("Peeking. That locks nothing.") : tr("Reading…");
    if (m_browser.listing().cached > 0)
        return tr("No message matches. Esc clears a field.");
    if (m_browser.problem())
        return tr("The queue could not be read. F5 tries again.");
    if (!m_browser.listing().scanned)
        return m_browser.scansUnasked()
                   ? tr("The scan was stopped. F5 starts it again.")
                   : tr("This bus has no safe peek. A scan holds each message for a moment and "
                        "gives "
                        "it back, so Weir scans only when you ask: press Scan, or F5.");
    if (m_countOnBus.value_or(0) > 0)
        return areActive ? tr("Messages have arrived since the last scan. F5 reads them.")
                         : tr("Dead letters have arrived since the last scan. F5 reads them.");
    return areActive ? tr("There are no messages here. F5 looks again.")
                     : tr("This queue has no dead letters. F5 looks again.");
}

} // namespace weir::ui
