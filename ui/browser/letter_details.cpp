#include "ui/browser/letter_details.h"

#include "core/engine/dedupe/feed_mark.h"
#include "core/message/bodies/content.h"
#include "core/message/frameworks.h"
#include "ui/browser/cells.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/widgets/body_view.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"
#include "ui/widgets/table.h"

#include <QComboBox>
#include <QHeaderView>
#include <QStandardItemModel>

namespace weir::ui {

using bodies::View;

LetterDetails::LetterDetails(bool areActive)
    : m_why(new Card({})), m_description(makeParagraph("", "description")),
      m_properties(new Table(tr("Properties"), &m_propertyModel)), m_tabs(new TabbedCard),
      m_bodyLabel(makeLabel("muted")), m_bodyProblem(makeBanner("notice")), m_view(new QComboBox),
      m_body(makeBodyView(tr("Body"))), m_superseded(makeParagraph("caution", "superseded")),
      m_differences(new Table(tr("Differences"), &m_differenceModel)),
      m_origin(makeParagraph("muted", "origin")),
      m_unchecked(makeParagraph("caution", "unchecked")),
      m_stackTrace(makeCodeView(tr("Stack trace")))
{
    m_description->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_properties->setEmptyText(areActive ? tr("Select a message to see what it holds.")
                                         : tr("Select a dead letter to see why it failed."));
    m_properties->packRows();
    m_why->addContent(m_description, 0);
    m_why->addContent(m_origin, 0);
    m_why->addContent(m_unchecked, 0);
    m_why->addContent(m_properties);

    m_bodyLabel->setObjectName("bodyLabel");
    m_view->setAccessibleName(tr("Show the body as"));
    m_view->setProperty("role", "quiet");
    m_view->addItems({"JSON", "XML", tr("Text"), tr("Hex")}); // In the order of View.
    m_differences->setEmptyText(
        tr("The stage keeps no bodies, so the newer content cannot be shown."));
    m_differences->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_newer = holderOf(makeColumn({m_superseded, {m_differences, 1}}));
    m_tabs->addTab(tr("Body"), holderOf(makeColumn({m_bodyProblem, {m_body, 1}})),
                   holderOf(makeRow({m_bodyLabel, {m_view, 1}})));
    m_tabs->addTab(tr("Stack trace"), m_stackTrace);
    m_tabs->addTab(tr("Superseded"), m_newer);
    m_stackTrace->setWordWrapMode(QTextOption::WordWrap);
    m_tabs->followTabs(m_why,
                       [this](const QWidget *tab) { m_why->setHidden(tab == m_stackTrace); });

    setLayout(makeRow({makeSplitter({m_why, m_tabs}, {1160, 840})}, {.margins = noMargins}));
    connect(m_view, &QComboBox::activated, this, [this](int view) { load(View(view)); });
    showNothing();
    m_properties->setTextElideMode(Qt::ElideMiddle);
    m_properties->setColumnWidths({205, 0, 70});
    m_properties->stretchColumn(1);
}

void LetterDetails::showLetter(const LetterSource &source, std::int64_t sequence)
{
    if (source.queue == m_source.queue && sequence == m_sequence)
        return;
    m_source = source;
    m_sequence = sequence;
    m_asking.abandon();
    m_hasAsked = false;
    load(std::nullopt);
}

void LetterDetails::showNothing()
{
    m_task.abandon();
    m_asking.abandon();
    m_source = {};
    showContent({tr("Properties")});
}

void LetterDetails::reread()
{
    if (m_source.workspace)
        load(m_chosenView);
}

void LetterDetails::load(std::optional<View> view)
{
    m_chosenView = view;
    m_task.start([source = m_source, sequence = m_sequence,
                  view](const std::stop_token &) { return read(source, sequence, view); },
                 [this](const Result<Content> &content) {
                     showContent(content ? *content
                                         : Content{tr("Properties"), qt(content.error().message)});
                 });
}

Result<LetterDetails::Content> LetterDetails::read(const LetterSource &source,
                                                   std::int64_t sequence, std::optional<View> view)
{
    WEIR_ASSIGN(const Message letter, source.letter(sequence));
    const bodies::Content body = bodies::Content::of(letter);
    const std::string reason = deadletters::reasonOf(letter);
    Content content{!reason.empty()    ? cellText(reason)
                    : source.areActive ? tr("Properties")
                                       : tr("No reason was given"),
                    cellText(deadletters::descriptionOf(letter)), propertyRows(letter)};
    content.offeredColumns = columnsOfferedBy(letter);
    content.state = dialect::stateOf(letter);
    content.bestView = bodies::bestViewOf(body.bytes);
    content.view = view.value_or(content.bestView);
    content.body = bodyText(body.bytes, content.view);
    content.bodyProblem = qt(body.problem);
    content.bodyLabel = body.problem.empty() && !body.label().empty()
                            ? qt(body.label())
                            : countText(std::ssize(body.bytes), "byte");

    if (const std::optional<frameworks::Fault> fault = frameworks::faultOf(letter)) {
        content.origin = fault->framework;
        if (!fault->source.empty())
            content.origin += tr(", in %1").arg(cellText(fault->source));
        if (fault->time)
            content.origin += tr(", at %1").arg(timeText(*fault->time));
        content.stackTrace = bodyText(fault->stackTrace, View::Text);
    }

    content.newer = newerThan(letter, source.supersession());
    return content;
}

LetterDetails::Newer LetterDetails::newerThan(const Message &letter,
                                              deadletters::Supersession state)
{
    const auto found = state.newerThan(letter);
    if (!found || !*found)
        return {.whyUnchecked = qt(found ? state.whyUnchecked() : found.error().message)};
    const auto &[seen, body, differences, isDeleted] = **found;
    Newer newer{seen == Timestamp() ? tr("Its key was imported with other content.")
                : isDeleted         ? tr("Its key was deleted on %1.").arg(timeText(seen))
                            : tr("Its key has had other content since %1.").arg(timeText(seen))};
    if (dedupe::isDeletion(letter))
        newer.text = tr("It deletes its key, which has come back since.");
    newer.text += tr(" A replay skips it, unless told not to.");
    for (const std::string &engine : state.enginesAsked())
        newer.text += tr(" Checked by %1.").arg(qt(engine));
    if (body)
        newer.differences = differences && !differences->empty()
                                ? differenceRows(*differences)
                                : differenceRows(letter.body().bytes, *body);
    return newer;
}

// An answer takes seconds, and the rest of the letter does not wait for it.
void LetterDetails::askEngine()
{
    using deadletters::Supersession;
    if (std::exchange(m_hasAsked, true))
        return;
    showNewer({});
    setBanner(m_unchecked, tr("Asking whether it is superseded…"));
    const auto ask = [source = m_source, sequence = m_sequence](const std::stop_token &stop) {
        const Result<Message> letter = source.letter(sequence);
        // Someone who moves through the list asks about no letter on the way.
        if (!letter || !sleepFor(Milliseconds(250), stop))
            return Newer();
        return newerThan(*letter, Supersession(*source.workspace, source.queue, {}, stop,
                                               Supersession::Asking::RecentEngines));
    };
    m_asking.start(ask, [this](const Newer &newer) { showNewer(newer); });
}

void LetterDetails::showNewer(const Newer &newer)
{
    m_superseded->setText(newer.text);
    m_differenceModel.setTable({tr("What"), tr("This letter"), tr("Newest")}, newer.differences);
    m_tabs->setTabVisible(m_newer, !newer.text.isEmpty());
    setBanner(m_unchecked, newer.whyUnchecked.isEmpty()
                               ? QString()
                               : tr("It may be superseded. %1").arg(newer.whyUnchecked));
}

void LetterDetails::showContent(const Content &content)
{
    m_why->setHeading(content.reason);
    setBanner(m_description, content.description);
    m_propertyModel.setTable({tr("Name"), tr("Value"), tr("Type")}, content.properties);
    if (m_body->toPlainText() != content.body) // The reader keeps their place.
        m_body->setPlainText(content.body);
    m_bodyLabel->setText(content.bodyLabel);
    setBanner(m_bodyProblem, content.bodyProblem);
    m_view->setVisible(!content.properties.empty());
    m_view->setCurrentIndex(int(content.view));
    for (const View view : {View::Json, View::Xml})
        static_cast<QStandardItemModel *>(m_view->model())
            ->item(int(view))
            ->setEnabled(view == content.bestView);
    setBanner(m_origin, content.origin);
    m_stackTrace->setPlainText(content.stackTrace);
    m_tabs->setTabVisible(m_stackTrace, !content.stackTrace.isEmpty());
    if (content.newer.whyUnchecked.isEmpty())
        showNewer(content.newer);
    else
        askEngine();
    m_offeredColumns = content.offeredColumns;
    emit shown(m_sequence, content.state);
}

} // namespace weir::ui
