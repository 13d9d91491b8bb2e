#include "ui/dialogs/search_dialog.h"

#include "core/bus/dialect/places.h"
#include "core/message/bodies/content.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/body_view.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QKeyEvent>
#include <QProgressBar>

namespace weir::ui {
namespace {

constexpr std::int64_t maxHits = 1000;
constexpr std::size_t maxHitMegabytes = 64;

QString hitStateText(const search::Hit &hit)
{
    if (hit.queue.subQueue == dialect::SubQueue::TransferDeadLetters)
        return SearchDialog::tr("Transfer dead letter");
    if (hit.isDeadLetter)
        return SearchDialog::tr("Dead letter");
    if (dialect::stateOf(hit.message) == dialect::MessageState::Scheduled)
        return SearchDialog::tr("Scheduled");
    return dialect::isActive(hit.message) ? SearchDialog::tr("Active")
                                          : SearchDialog::tr("Deferred");
}

QStringList hitRow(const search::Hit &hit)
{
    const std::int64_t enqueuedMs = dialect::positionOrPlaceOf(hit.message).enqueuedMs;
    return {cellText(hit.queue.entity).replace("/Subscriptions/", " › ", Qt::CaseInsensitive),
            hitStateText(hit), enqueuedMs == 0 ? missingFigure : timeText(fromUnixMs(enqueuedMs)),
            cellText(hit.message.field(Message::Field::MessageId).toText()),
            cellText(deadletters::labelOf(hit.message))};
}

QString searchSummary(const search::Report &report)
{
    const search::Progress &total = report.progress;
    const QString found =
        total.hits == 0 ? SearchDialog::tr("No match") : countText(total.hits, "hit");
    const QString messages = countText(total.messages, "message");
    if (report.ending == search::Report::Ending::Enough)
        return SearchDialog::tr("The first %1. The list holds %2 or %3 MB, so narrow the search.")
            .arg(found, countText(maxHits, "hit"), QString::number(maxHitMegabytes));
    if (report.ending == search::Report::Ending::Stopped)
        return SearchDialog::tr("Stopped. %1 among the %2 searched so far.").arg(found, messages);
    if (!report.isComplete())
        return SearchDialog::tr("%1 among the %2 searched, but that is not the whole bus.")
            .arg(found, messages);
    return SearchDialog::tr("%1 among %2 in %3, at %4 %5.")
        .arg(found, messages, countText(total.queues, "queue"), clockText(now()), zoneName());
}

QString noHitText(const search::Report &report)
{
    if (report.ending == search::Report::Ending::Stopped)
        return SearchDialog::tr("The search was stopped before it found anything. Enter starts it "
                                "again.");
    if (!report.isComplete())
        return SearchDialog::tr("Nothing matches in what could be searched. The message may be in "
                                "what was left out, which is named above.");
    if (report.progress.queues == 0)
        return SearchDialog::tr("Every queue and subscription is empty. Enter looks again.");
    return SearchDialog::tr("No message matches. Try a shorter text or a wider filter. A message "
                            "that was completed is no longer on the bus.");
}

struct HitDetails
{
    QList<QStringList> properties;
    QString body;
    QString remark;
};

HitDetails readHit(const search::Hit &hit)
{
    const bodies::Content body = bodies::Content::of(hit.message);
    return {propertyRows(hit.message), bodyText(body.bytes),
            qt(body.problem.empty() ? body.label() : body.problem)};
}

} // namespace

SearchDialog::SearchDialog(std::shared_ptr<const workspace::Workspace> workspace, QWidget *parent)
    : QDialog(parent), m_workspace(std::move(workspace)), m_text(new QLineEdit),
      m_filter(new QLineEdit), m_start(makeButton(tr("Search"), "primary", "startSearch")),
      m_stop(makeButton(tr("Stop"), "", "stopSearch")),
      m_open(makeButton(tr("Open in Dead letters"), "small", "openDeadLetter")),
      m_openAlike(makeButton(tr("Select all that failed alike"), "small", "openAlike")),
      m_inputProblem(makeParagraph("obstacle", "searchInputProblem")),
      m_problem(makeBanner("problem")), m_summary(makeLabel("muted")),
      m_bodyLabel(makeLabel("muted")), m_progress(new QProgressBar),
      m_leftOut(makeCodeView(tr("Left out"))), m_list(new Table(tr("Hits"), &m_hitModel)),
      m_properties(new Table(tr("Properties of the hit"), &m_propertyModel)),
      m_body(makeBodyView(tr("Body of the hit")))
{
    setWindowTitle(tr("Search %1").arg(qt(m_workspace->busName())));
    resize(1080, 680);
    m_hitModel.setTable(
        {tr("Where"), tr("State"), tr("Enqueued"), tr("Message id"), tr("Key or subject")});
    m_propertyModel.setTable({tr("Name"), tr("Value"), tr("Type")});
    arrange();
    connectParts();
    showRunning(false);
    showDetails(-1);
    m_list->setEmptyText(tr("Type an id, a key or any text from a message, and press Enter. Weir "
                            "looks through every queue and subscription, and consumes nothing."));
}

void SearchDialog::arrange()
{
    m_text->setAccessibleName(tr("Text to find"));
    m_text->setPlaceholderText(tr("Text in a body, an id or a property"));
    m_text->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_filter->setAccessibleName(tr("Search filter"));
    m_filter->setPlaceholderText(tr("Filter, such as region = 'EU' AND priority > 2"));
    m_filter->addAction(icon("filter"), QLineEdit::LeadingPosition);
    m_summary->setObjectName("searchSummary");
    m_progress->setTextVisible(false);
    m_leftOut->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    m_leftOut->setMaximumHeight(76);
    m_list->setColumnWidths({250, 150, 185, 250});
    m_properties->setTextElideMode(Qt::ElideMiddle);
    m_properties->setColumnWidths({205, 0, 84});
    m_properties->stretchColumn(1);
    m_properties->setEmptyText(tr("Select a hit to see what it holds."));

    auto *hits = new Card(tr("Hits"));
    hits->addAside(m_summary);
    hits->addContent(m_progress, 0);
    hits->addContent(m_list);
    auto *properties = new Card(tr("Properties"));
    properties->addAside(m_open);
    properties->addAside(m_openAlike);
    properties->addContent(m_properties);
    auto *body = new Card(tr("Body"));
    body->addAside(m_bodyLabel);
    body->addContent(m_body);
    QSplitter *panes = makeSplitter({hits, makeSplitter({properties, body}, {1000, 1000})},
                                    {1100, 900}, Qt::Vertical);

    QPushButton *close = makeButton(tr("Close"), "", "closeSearch");
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    setLayout(makeColumn({makeRow({{m_text, 1}, {m_filter, 1}, m_start, m_stop}),
                          m_inputProblem,
                          m_problem,
                          m_leftOut,
                          {panes, 1},
                          close}));
    layout()->setAlignment(close, Qt::AlignRight);
    m_inputProblem->hide();
    m_leftOut->hide();
}

void SearchDialog::connectParts()
{
    for (QLineEdit *field : {m_text, m_filter}) {
        field->setClearButtonEnabled(true);
        connect(field, &QLineEdit::returnPressed, this, &SearchDialog::start);
        connect(field, &QLineEdit::textChanged, this, &SearchDialog::checkFilter);
    }
    connect(m_start, &QPushButton::clicked, this, &SearchDialog::start);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_search.requestStop(); });
    connect(this, &QDialog::finished, this, [this] { m_search.requestStop(); });
    connect(m_open, &QPushButton::clicked, this, &SearchDialog::openDeadLetter);
    connect(m_openAlike, &QPushButton::clicked, this, &SearchDialog::openAlike);
    connect(m_list, &Table::doubleClicked, this, &SearchDialog::openDeadLetter);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) { showDetails(current.row()); });
    m_follower.setInterval(Milliseconds(100));
    m_follower.callOnTimeout(this, &SearchDialog::takeArrivals);
}

void SearchDialog::present()
{
    show();
    raise();
    activateWindow();
    m_text->setFocus();
    m_text->selectAll();
}

void SearchDialog::keyPressEvent(QKeyEvent *event)
{
    if (event->matches(QKeySequence::Cancel) && m_search.isRunning())
        m_search.requestStop();
    else
        QDialog::keyPressEvent(event);
}

void SearchDialog::checkFilter()
{
    const QString problem =
        problemText(deadletters::Query::parse(m_filter->text().toStdString(), {}));
    setRole(m_filter, !problem.isEmpty()                     ? "invalid"
                      : m_filter->text().trimmed().isEmpty() ? ""
                                                             : "valid");
    setRole(m_inputProblem, "obstacle");
    setBanner(m_inputProblem, problem);
}

void SearchDialog::start()
{
    const QString text = m_text->text().trimmed();
    const Result<deadletters::Query> query =
        search::parseQuery(text.toStdString(), m_filter->text().toStdString());
    setRole(m_inputProblem, "obstacle");
    setBanner(m_inputProblem, problemText(query));
    if (!query)
        return;

    m_searchedText = text;
    m_searchedFilter = m_filter->text();
    m_hits.clear();
    m_hitModel.setRows({});
    showDetails(-1);
    setBanner(m_problem, {});
    m_leftOut->hide();
    m_list->setEmptyText(tr("Searching…"));
    setRole(m_summary, "muted");
    m_arrivals = std::make_shared<Guarded<Arrivals>>();

    const auto work = [workspace = m_workspace, wanted = *query,
                       arrivals = m_arrivals](const std::stop_token &stop) {
        std::int64_t count = 0;
        std::size_t bytes = 0;
        const auto keep = [&](search::Hit hit) {
            bytes += hit.message.size();
            const QStringList row = hitRow(hit);
            arrivals->update([&](Arrivals &fresh) {
                fresh.rows.append(row);
                fresh.hits.append(std::make_shared<const search::Hit>(std::move(hit)));
            });
            return ++count < maxHits && bytes < maxHitMegabytes * 1024 * 1024;
        };
        const auto note = [&](const search::Progress &progress) {
            arrivals->update([&](Arrivals &fresh) { fresh.progress = progress; });
        };
        return search::findMessages(*workspace, wanted, {keep, note}, stop);
    };
    m_search.start(work, [this](const Result<search::Report> &report) { showOutcome(report); });
    showRunning(true);
    takeArrivals();
}

void SearchDialog::takeArrivals()
{
    const Arrivals taken = m_arrivals->update(
        [](Arrivals &fresh) { return std::exchange(fresh, Arrivals{fresh.progress}); });
    const bool areFirst = m_hits.empty() && !taken.hits.empty();
    m_hits += taken.hits;
    m_hitModel.append(taken.rows);
    if (areFirst)
        m_list->selectRow(0);

    const search::Progress &progress = taken.progress;
    m_progress->setRange(0, int(progress.queues));
    m_progress->setValue(int(progress.queuesDone));
    m_summary->setText(progress.queues == 0 ? tr("Listing the queues…")
                                            : tr("%1 of %2, %3")
                                                  .arg(countText(progress.queuesDone),
                                                       countText(progress.queues, "queue"),
                                                       countText(progress.messages, "message")));
}

void SearchDialog::showRunning(bool isRunning)
{
    if (m_start->hasFocus() || m_stop->hasFocus())
        m_text->setFocus();
    m_start->setVisible(!isRunning);
    m_stop->setVisible(isRunning);
    m_progress->setVisible(isRunning);
    isRunning ? m_follower.start() : m_follower.stop();
}

void SearchDialog::showOutcome(const Result<search::Report> &report)
{
    takeArrivals();
    showRunning(false);
    setBanner(m_problem, problemText(report));
    setRole(m_summary, report && report->isComplete() ? "muted" : "caution");
    if (!report) {
        m_summary->setText(tr("The search failed."));
        m_list->setEmptyText(tr("The bus could not be searched. Enter tries again."));
        return;
    }
    m_summary->setText(searchSummary(*report));
    m_list->setEmptyText(noHitText(*report));

    QStringList leftOut;
    for (const std::vector<std::string> *lines : {&report->gaps, &report->notes}) {
        for (const std::string &line : *lines)
            leftOut << qt(line);
    }
    m_leftOut->setPlainText(leftOut.join('\n'));
    m_leftOut->setVisible(!leftOut.empty());
    if (m_filter->text() == m_searchedFilter) {
        setRole(m_inputProblem, "caution");
        setBanner(m_inputProblem, qt(joined(report->hints, "\n")));
    }
}

void SearchDialog::showDetails(int row)
{
    const auto display = [this](const HitDetails &details) {
        m_propertyModel.setRows(details.properties);
        m_body->setPlainText(details.body);
        m_bodyLabel->setText(details.remark);
    };
    const std::shared_ptr<const search::Hit> hit = m_hits.value(row);
    for (QPushButton *button : {m_open, m_openAlike})
        button->setVisible(hit && hit->isDeadLetter);
    if (hit) {
        m_reading.start([hit](const std::stop_token &) { return readHit(*hit); }, display);
    } else {
        m_reading.abandon();
        display({});
    }
}

void SearchDialog::openDeadLetter()
{
    const std::shared_ptr<const search::Hit> hit = m_hits.value(m_list->currentIndex().row());
    if (!hit || !hit->isDeadLetter)
        return;
    accept(); // It would cover the page.
    emit deadLettersWanted(hit->queue, m_searchedText, m_searchedFilter);
}

void SearchDialog::openAlike()
{
    const std::shared_ptr<const search::Hit> hit = m_hits.value(m_list->currentIndex().row());
    if (!hit || !hit->isDeadLetter)
        return;
    accept();
    emit causeWanted(hit->queue, deadletters::Cause::of(hit->message),
                     deadletters::positionOf(hit->message).sequence);
}

} // namespace weir::ui
