#include "ui/pages/feeds/feeds_page.h"

#include "core/engine/team/inquiry.h"
#include "core/project/workspace/editing.h"
#include "ui/live/crew_changes.h"
#include "ui/pages/feeds/arrival_board.h"
#include "ui/pages/feeds/change_list.h"
#include "ui/pages/feeds/changed_fields.h"
#include "ui/pages/feeds/folder_note.h"
#include "ui/pages/feeds/held_banner.h"
#include "ui/pages/keys/stage_choice.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QComboBox>

#include <algorithm>

namespace weir::ui {

FeedsPage::FeedsPage(const Console &console, std::string projectFile)
    : m_console(console), m_projectFile(std::move(projectFile)), m_stage(new QComboBox),
      m_process(new QComboBox), m_filter(makeSearchField(tr("Find a key, a field or a value"))),
      m_change(new QComboBox), m_reach(new QComboBox), m_problem(makeBanner("problem")),
      m_origin(makeShrinkingLabel("muted")), m_folderTrouble(makeBanner("problem")),
      m_held(new HeldBanner), m_board(new ArrivalBoard), m_changes(new ChangeList),
      m_fields(new ChangedFields), m_emptyTitle(makeParagraph("title", "feedsEmpty")),
      m_emptyText(makeParagraph("muted", "feedsAdvice"))
{
    QSplitter *below = makeSplitter({m_changes, m_fields}, {1340, 660});
    below->setObjectName("feedChanges");
    m_content = makeSplitter({m_board, below}, {1030, 970}, Qt::Vertical);
    m_content->setObjectName("feedHalves");
    // Or a banner that wraps would have the page scroll to give the tables their preferred height.
    m_content->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    m_content->setMinimumHeight(420);
    m_empty = makeEmptyState();
    m_folderTrouble->setObjectName("folderTrouble");
    m_origin->setObjectName("feedsOrigin");
    m_origin->hide();
    setLayout(makeColumn({makeFilterRow(),
                          m_origin,
                          m_problem,
                          m_folderTrouble,
                          m_held,
                          {m_content, 1},
                          {m_empty, 1}},
                         {.margins = pageMargins, .spacing = 12}));
    listStages();
    showEmpty(tr("Reading…"));
    connectParts();

    connect(&console, &Console::updated, this, &FeedsPage::follow);
    const auto followStages = [this] {
        listStages();
        if (isVisible())
            read();
    };
    connect(&console, &Console::projectChanged, this, followStages);
    followCrew(console, this, followStages);
}

QLayout *FeedsPage::makeFilterRow()
{
    m_stage->setAccessibleName(tr("Stage"));
    m_process->setAccessibleName(tr("Feed"));
    m_process->setPlaceholderText(tr("No process"));
    m_process->setFixedWidth(220);
    m_change->setAccessibleName(tr("Kind of change"));
    // After the first, in the order of ledger::Change.
    m_change->addItems({tr("All changes"), tr("New"), tr("Changed"), tr("Deleted"), tr("Held")});
    m_reach->setAccessibleName(tr("Look in"));
    m_reach->addItems({tr("This arrival"), tr("All arrivals")});

    m_typingPause.setSingleShot(true);
    m_typingPause.callOnTimeout(this, &FeedsPage::showSelection);
    connect(m_filter, &QLineEdit::textChanged, this,
            [this] { m_typingPause.start(runsElsewhere() ? 500 : 150); });
    for (QComboBox *box : {m_change, m_reach})
        connect(box, &QComboBox::currentIndexChanged, this, &FeedsPage::showSelection);
    connect(m_stage, &QComboBox::activated, this, [this] {
        m_hasChosenStage = true;
        turnTo(m_processName);
    });
    connect(m_process, &QComboBox::activated, this,
            [this](int index) { turnTo(m_processes.at(index)); });
    return makeRow({m_stage, m_process, {m_filter, 1}, m_change, m_reach});
}

QWidget *FeedsPage::makeEmptyState()
{
    QPushButton *pipeline = makeButton(tr("New pipeline…"), "primary", "startPipeline");
    QPushButton *send = makeButton(tr("Send a feed…"));
    connect(pipeline, &QPushButton::clicked, this, &FeedsPage::pipelineWanted);
    connect(send, &QPushButton::clicked, this, &FeedsPage::feedWanted);
    m_offers = holderOf(makeRow({filler, pipeline, send, filler}));
    m_offers->setEnabled(!m_console.workspace()->isReadOnly());
    for (QLabel *label : {m_emptyTitle, m_emptyText})
        label->setAlignment(Qt::AlignCenter);
    auto *card = new QFrame;
    card->setProperty("role", "card");
    card->setLayout(makeColumn({filler, m_emptyTitle, m_emptyText, m_offers, filler},
                               {.margins = {120, 24, 120, 24}, .spacing = 14}));
    return card;
}

void FeedsPage::connectParts()
{
    connect(m_board, &ArrivalBoard::selectionShown, this, &FeedsPage::showSelection);
    connect(m_board, &ArrivalBoard::changeWanted, this, [this](ledger::Change change) {
        const int index = int(change) + 1;
        m_change->setCurrentIndex(m_change->currentIndex() == index ? 0 : index);
    });
    connect(m_held, &HeldBanner::keysWanted, this, [this](const std::string &arrival) {
        m_filter->clear();
        m_board->select(arrival);
        m_change->setCurrentIndex(int(ledger::Change::Held) + 1);
    });
    connect(m_held, &HeldBanner::decided, this, [this] {
        m_expectsSince = SteadyClock::now();
        m_change->setCurrentIndex(0);
        read();
    });
    connect(m_changes, &ChangeList::keyWanted, this, &FeedsPage::keyWanted);
    connect(m_fields, &ChangedFields::ignoreWanted, this, &FeedsPage::askToIgnore);
}

void FeedsPage::listStages()
{
    m_stages = listDedupeStages(*m_stage, m_console, m_hasChosenStage);
}

void FeedsPage::refresh()
{
    m_changes->outdate();
    read();
}

void FeedsPage::revealIn(const std::string &stage, const std::string &process)
{
    m_stage->setCurrentText(qt(stage));
    m_hasChosenStage = m_hasChosenStage || !stage.empty();
    m_expectsSince = SteadyClock::now();
    turnTo(process.empty() ? m_processName : process, !process.empty());
    m_filter->clear();
    m_change->setCurrentIndex(0);
}

void FeedsPage::showEvent(QShowEvent *)
{
    read();
}

// Each question to an engine elsewhere is a message on the bus, so those are rare.
void FeedsPage::follow()
{
    using namespace std::chrono_literals;
    if (!isVisible() || m_reading.isRunning())
        return;
    const bool asks =
        runsElsewhere()
        || (m_seeksStage
            && std::ranges::count(m_console.remoteEngines(), team::EngineReport::State::Running,
                                  &team::EngineReport::state)
                   > 0);
    const bool expectsNews = SteadyClock::now() < m_expectsSince + 30s;
    if (SteadyClock::now() - m_readAt >= (!asks ? 1s : expectsNews ? 3s : 30s))
        read();
}

void FeedsPage::turnTo(const std::string &process, bool seeksStage)
{
    m_seeksStage = seeksStage;
    m_processName = process;
    m_held->hide();
    m_board->setArrivals({});
    m_content->setEnabled(false);
    refresh();
}

void FeedsPage::read()
{
    if (m_stages.empty()) {
        m_reading.abandon();
        return showEmpty(tr("There is no pipeline yet"),
                         tr("A dedupe stage records each feed: when it came, what changed and what "
                            "disappeared. Weir can set one up from a sample of your file."),
                         true);
    }
    std::vector<KeyLookup> ways{lookup()};
    for (const project::DedupeSettings &stage : m_stages) {
        if (m_seeksStage && stage.name != ways.front().stage.name)
            ways.push_back({m_console.workspace(), stage, ways.front().crew});
    }
    m_reading.start([ways, process = m_processName](
                        const std::stop_token &stop) { return readLedger(ways, process, stop); },
                    [this](const Result<LedgerReading> &reading) {
                        m_readAt = SteadyClock::now();
                        reading ? showReading(*reading) : showFailure(reading.error());
                        showNotes();
                    });
}

void FeedsPage::showNotes()
{
    const FolderNote folder = FolderNote::of(m_console, m_processName);
    QStringList notes{m_source, folder.watch};
    notes.removeAll(QString());
    setBanner(m_origin, notes.join(" · "));
    m_origin->setToolTip(plainToolTip(m_origin->text()));
    setBanner(m_folderTrouble, folder.trouble);
}

void FeedsPage::showReading(const LedgerReading &reading)
{
    if (std::ranges::count(m_stages, reading.stage, &project::DedupeSettings::name) == 0)
        return; // It has left the list meanwhile.
    setBanner(m_problem, {});
    m_source =
        reading.origin.empty()
            ? QString()
            : tr("From %1, read at %2 %3").arg(qt(reading.origin), clockText(now()), zoneName());
    m_stage->setCurrentText(qt(reading.stage));
    m_hasChosenStage = m_hasChosenStage || !reading.arrivals.empty();
    m_seeksStage = m_seeksStage && reading.process != m_processName;
    if (!m_seeksStage)
        m_processName = reading.process;
    if (std::exchange(m_processes, reading.processes) != reading.processes) {
        m_process->clear();
        for (const std::string &process : m_processes)
            m_process->addItem(cellText(process));
    }
    m_process->setCurrentIndex(
        int(std::ranges::find(m_processes, m_processName) - m_processes.begin()));
    if (reading.arrivals.empty() && lookup().stage.ledgerDays == 0)
        return showEmpty(tr("This stage keeps no ledger"),
                         tr("Remove ledger_days = 0 from its settings to record its feeds."));
    if (m_seeksStage)
        return showEmpty(tr("No feed of %1 has arrived yet").arg(cellText(m_processName)),
                         tr("It shows here once a dedupe stage has read it. If no engine runs, "
                            "start one on the Overview page."));
    if (reading.arrivals.empty())
        return showEmpty(tr("No feed has arrived yet"),
                         tr("Send a feed, and start the engine on the Overview page. This page "
                            "then shows when each one came, what changed and what disappeared."),
                         true);

    m_empty->hide();
    m_content->show();
    for (QWidget *part : std::initializer_list<QWidget *>{m_content, m_filter, m_change, m_reach})
        part->setEnabled(true);
    if (reading.held)
        m_held->showHeld(lookup(), *reading.held, reading.heldKeys);
    else
        m_held->hide();
    const bool listsHeld = m_change->currentIndex() == int(ledger::Change::Held) + 1;
    m_board->setArrivals(reading.arrivals,
                         m_filter->text().isEmpty() && !listsHeld && !m_changes->isInUse());
}

// What is on show stays, since one lost answer must not take the user's place in it.
void FeedsPage::showFailure(const Error &error)
{
    if (m_board->selected())
        return setBanner(m_problem, tr("This may be out of date. %1").arg(qt(error.message)));
    m_source.clear();
    showEmpty(tr("The ledger could not be read"),
              (team::isUnanswered(error) ? tr("%1 Start the stage's engine, or if it ran from this "
                                              "desk, open its project with File › Open a project.")
                                         : tr("%1 F5 tries again."))
                  .arg(qt(error.message)));
}

void FeedsPage::showEmpty(const QString &title, const QString &text, bool offersFeed)
{
    m_board->setArrivals({});
    m_problem->hide();
    m_held->hide();
    m_content->hide();
    for (QWidget *part : std::initializer_list<QWidget *>{m_filter, m_change, m_reach})
        part->setEnabled(false);
    m_emptyTitle->setText(title);
    m_emptyText->setText(text);
    m_offers->setVisible(offersFeed);
    m_empty->show();
}

void FeedsPage::showSelection()
{
    const ledger::Arrival *arrival = m_board->selected();
    if (!arrival || m_stages.empty())
        return;
    const KeyLookup way = lookup();
    m_fields->showArrival(*arrival, way.stage.ignore);
    if (m_typingPause.isActive())
        return;
    const bool isOfAll = m_reach->currentIndex() == 1;
    ledger::Query query{.process = arrival->process,
                        .arrival = isOfAll ? "" : arrival->id,
                        .containing = m_filter->text().trimmed().toStdString()};
    if (m_change->currentIndex() > 0)
        query.change = ledger::Change(m_change->currentIndex() - 1);
    m_changes->showChanges(way, query, m_board->arrivals());
}

void FeedsPage::askToIgnore(const std::string &pointer)
{
    const std::string stage = lookup().stage.name;
    const QString field = ChangedFields::nameOfField(pointer);
    const QString cost = tr("This holds for every process of the stage, and each of its keys goes "
                            "out once more with its next feed, although this page counts as "
                            "changed only the rows in which another field differs.");
    const bool isOwn = !m_projectFile.empty() && m_projectFile != project::Project::builtInName
                       && m_console.canTune(stage);
    if (!isOwn || runsElsewhere()) {
        const QString where =
            runsElsewhere() || !m_console.canTune(stage)
                ? tr("The stage %1 runs at another engine. Change its project file there, and "
                     "have that engine load it.")
                : tr("The stage %1 is of the built-in project, which cannot be changed. Make a "
                     "project of your own with File › New pipeline.");
        inform(this, tr("%1 In the stage's [[dedupe]] section, set compare = \"json\" and add "
                        "\"%2\" to the list ignore.\n\n%3")
                         .arg(where.arg(cellText(stage)), cellText(pointer), cost));
        return;
    }
    auto *form = new FormDialog(
        tr("Ignore %1 in the stage %2?").arg(field, cellText(stage)),
        tr("A row in which nothing else differs will count as unchanged. %1\n\nWeir edits %2 and "
           "loads it again. That interrupts this window's jobs, and restarts its engine if it "
           "runs.")
            .arg(cost, qt(m_projectFile)),
        tr("Ignore the field"), this);
    connect(form, &FormDialog::submitted, this, [this, form, stage, pointer, field] {
        form->accept();
        m_editing.start(
            [path = m_projectFile, stage, pointer](const std::stop_token &) {
                return workspace::ignoreField(path, stage, pointer);
            },
            [this, field](const Result<> &edited) {
                if (edited)
                    emit projectEdited(tr("%1 is ignored from now on.").arg(field),
                                       m_console.engineState() == Console::EngineState::Running);
                else
                    inform(this, problemText(edited));
            });
    });
    form->open();
}

KeyLookup FeedsPage::lookup() const
{
    return {m_console.workspace(), m_stages.at(m_stage->currentIndex()), crewOf(m_console)};
}

bool FeedsPage::runsElsewhere() const
{
    return !m_stages.empty()
           && std::ranges::any_of(m_console.remoteEngines(),
                                  [this](const team::EngineReport &each) {
                                      return each.holds(m_stages.at(m_stage->currentIndex()).name);
                                  });
}

} // namespace weir::ui
