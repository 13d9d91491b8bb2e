#include "ui/shell/tour.h"

#include "ui/pages/dead_letters/cause_list.h"
#include "ui/pages/dead_letters/dead_letters_page.h"
#include "ui/pages/overview/overview_tiles.h"
#include "ui/pages/overview/transaction_demo.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"

#include <QGridLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>

namespace weir::ui {
namespace {

/// Opens the tab that holds the widget, and scrolls to it.
void bringIntoView(QWidget *widget)
{
    for (QWidget *outer = widget->parentWidget(); outer; outer = outer->parentWidget()) {
        if (auto *scroller = qobject_cast<QScrollArea *>(outer))
            return QTimer::singleShot(0, scroller, [=] { scroller->ensureWidgetVisible(widget); });
        if (auto *card = dynamic_cast<TabbedCard *>(outer))
            card->showTab(widget);
    }
}

} // namespace

Tour::Tour(MainWindow &window, DeadLettersPage &deadLetters)
    : m_window(window), m_steps(stepsThrough(window, deadLetters)), m_title(makeLabel("heading")),
      m_text(makeParagraph("")), m_back(makeButton(tr("&Back"))),
      m_next(makeButton(tr("&Next"), "primary", "tourNext"))
{
    setRole(this, "tour");
    hide();
    m_title->setObjectName("tourStep");
    QPushButton *end = makeButton(tr("End the tour"));
    auto *grid = new QGridLayout(this);
    grid->setContentsMargins(16, 10, 16, 10);
    grid->setVerticalSpacing(2);
    grid->addWidget(m_title, 0, 0);
    grid->addWidget(m_text, 1, 0);
    grid->setColumnStretch(0, 1);
    for (QPushButton *button : {end, m_back, m_next}) {
        button->setAutoDefault(true); // So that Enter presses it.
        grid->addWidget(button, 0, grid->columnCount(), 2, 1);
    }
    connect(end, &QPushButton::clicked, this, &Tour::hide);
    connect(m_back, &QPushButton::clicked, this, [this] { goTo(m_index - 1); });
    connect(m_next, &QPushButton::clicked, this, [this] { goTo(m_index + 1); });
}

std::vector<Tour::Step> Tour::stepsThrough(MainWindow &window, DeadLettersPage &deadLetters)
{
    return {
        {tr("Only changes get through"),
         tr("The sources send every record again and again. The dedupe stage compares each with "
            "what it last forwarded, and the duplicate rate is the work that the backend is "
            "spared."),
         "overview", [&window] { bringIntoView(window.findChild<OverviewTiles *>()); }},
        {tr("One input, one output"),
         tr("A consumer completes its input and sends its output in one transaction. Make "
            "completions fail here: no output comes twice. Then switch transactions off, and "
            "compare."),
         "overview", [&window] { bringIntoView(window.findChild<TransactionDemo *>()); }},
        {tr("Events instead of waiting"),
         tr("The same documents go through a synchronous service and through a queue with several "
            "consumers. Add a burst or an outage, and watch which side recovers."),
         "simulator"},
        {tr("Replay a bad night"),
         tr("The database was down, and is back. The dead letters that timed out are selected: "
            "press Replay, or Ctrl+Enter. A preview says who gets what, and a trial goes first."),
         "dead-letters",
         [&deadLetters] {
             deadLetters.openQueue({"worker-queue", dialect::SubQueue::DeadLetters});
             deadLetters.findChild<CauseList *>()->chooseLargestOnceListed();
         }},
        {tr("Nothing goes without a copy"),
         tr("Each replay and discard is listed here, with what became of every message. When you "
            "are ready for your own bus, press Ctrl+K."),
         "history"}};
}

void Tour::goTo(int index)
{
    const int count = int(m_steps.size());
    setVisible(index < count);
    if (index == count)
        return;
    m_index = index;
    const Step &step = m_steps[std::size_t(index)];
    m_title->setText(tr("%1 of %2 · %3").arg(index + 1).arg(count).arg(step.title));
    m_text->setText(step.text);
    m_back->setEnabled(index > 0);
    m_next->setText(index + 1 < count ? tr("&Next") : tr("Fi&nish"));
    m_window.showPage(step.page);
    step.prepare();
    m_next->setFocus();
}

} // namespace weir::ui
