#include "ui/pages/keys/keys_page.h"

#include "core/engine/team/inquiry.h"
#include "ui/live/crew_changes.h"
#include "ui/pages/keys/key_details.h"
#include "ui/pages/keys/stage_choice.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>

#include <algorithm>

namespace weir::ui {
namespace {

constexpr int pageSize = 500;
constexpr std::size_t maxRows = 50'000;

// The key "7" must not lie buried under the thousands that contain a 7.
Result<> putExactMatchesFirst(const dedupe::KeyBrowser &browser, const dedupe::KeyQuery &query,
                              const std::vector<dedupe::ProcessCount> &processes,
                              std::vector<dedupe::KeyRecord> &records)
{
    std::erase_if(records, [&](const dedupe::KeyRecord &record) {
        return record.key.id == query.containing;
    });
    std::vector<dedupe::Key> keys;
    for (const dedupe::ProcessCount &count : processes) {
        if (query.after.id.empty() && (query.process.empty() || count.process == query.process))
            keys.push_back({count.process, query.containing});
    }
    WEIR_ASSIGN(const dedupe::KeyRecords exact, browser.findAll(keys));
    auto place = records.begin();
    for (const dedupe::Key &key : keys) {
        if (exact.contains(key))
            place = records.insert(place, exact.at(key)) + 1;
    }
    return {};
}

} // namespace

KeysPage::KeysPage(const Console &console)
    : m_console(console), m_filter(makeSearchField(tr("Find a key"))), m_stage(new QComboBox),
      m_process(new QComboBox),
      m_forgetProcess(makeButton(tr("Forget process…"), "danger", "forgetProcess")),
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice")),
      m_summary(makeLabel("muted")), m_origin(makeParagraph("muted", "keysOrigin")),
      m_table(new Table(tr("Keys"), &m_model)), m_details(new KeyDetails)
{
    m_summary->setObjectName("summary");
    m_model.setTable({tr("Process"), tr("Key"), tr("Last seen")});
    m_table->setColumnWidths({120, 170});
    auto *list = new Card(tr("Keys"));
    list->addAside(m_summary);
    m_origin->hide();
    list->addContent(m_origin, 0);
    list->addContent(m_table);

    setLayout(makeColumn(
        {makeFilterRow(), m_problem, m_notice, {makeSplitter({list, m_details}, {1000, 1000}), 1}},
        {.margins = pageMargins, .spacing = 12}));
    listStages();

    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this, &KeysPage::loadMore);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) {
                if (current.isValid())
                    m_details->showKey(lookup(),
                                       m_wanted = m_listing.records.at(current.row()).key);
            });
    connect(m_details, &KeyDetails::forgetWanted, this,
            [this](const dedupe::Key &key) { askToForget(key.process, key.id); });
    // Until there is something to hold still, the list follows the engine.
    connect(&console, &Console::updated, this, [this] {
        const bool mayHaveKeys = m_console.timeline().recent().tally.received() > 0;
        const bool isFree =
            m_console.remoteEngines().empty() || now() - m_searchedAt > std::chrono::minutes(1);
        if (isVisible() && mayHaveKeys && isFree && m_listing.processes.empty()
            && !m_search.isRunning())
            refresh();
    });
    const auto follow = [this] {
        listStages();
        if (isVisible())
            refresh();
    };
    connect(&console, &Console::projectChanged, this, follow);
    followCrew(console, this, follow);
}

void KeysPage::listStages()
{
    m_stages = listDedupeStages(*m_stage, m_console, m_hasChosenStage);
}

QLayout *KeysPage::makeFilterRow()
{
    m_stage->setAccessibleName(tr("Stage"));
    m_process->setAccessibleName(tr("Process"));
    m_process->setFixedWidth(240);
    m_forgetProcess->setEnabled(false);
    showProcesses({}, {});

    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(Milliseconds(150));
    m_typingPause.callOnTimeout(this, &KeysPage::refresh);
    connect(m_filter, &QLineEdit::textChanged, &m_typingPause, qOverload<>(&QTimer::start));
    connect(m_filter, &QLineEdit::textEdited, this, [this] { m_wanted = {}; });
    connect(m_filter, &QLineEdit::returnPressed, m_table, qOverload<>(&QWidget::setFocus));
    connect(m_stage, &QComboBox::activated, this, [this] {
        m_hasChosenStage = true;
        refresh();
    });
    connect(m_process, &QComboBox::activated, this, &KeysPage::refresh);
    connect(m_forgetProcess, &QPushButton::clicked, this,
            [this] { askToForget(query().process, std::nullopt); });

    return makeRow({{m_filter, 1}, m_stage, m_process, m_forgetProcess});
}

void KeysPage::refresh()
{
    m_typingPause.stop();
    setBanner(m_notice, {});
    search(query());
}

void KeysPage::reveal(const std::string &stage, const dedupe::Key &key)
{
    m_wanted = key;
    m_hasChosenStage = true;
    m_stage->setCurrentText(qt(stage));
    showProcesses({{key.process}}, key.process);
    m_filter->setText(QString::fromStdString(key.id));
    refresh();
}

void KeysPage::showEvent(QShowEvent *)
{
    refresh();
}

void KeysPage::search(const dedupe::KeyQuery &query)
{
    if (m_stages.empty()) {
        m_search.abandon();
        showListing({}, {});
        return m_table->setEmptyText(tr("The project has no dedupe stage."));
    }
    if (m_model.rowCount() == 0 && m_table->emptyText().isEmpty())
        m_table->setEmptyText(tr("Reading…"));
    const KeyLookup way = lookup();
    const bool asks =
        std::ranges::any_of(m_console.remoteEngines(), [&](const team::EngineReport &engine) {
            return engine.holds(way.stage.name);
        });
    if (asks) {
        setBanner(m_origin, tr("Asking the engine…"));
        m_table->setEmptyText(tr("Asking the engine…"));
    }
    m_typingPause.setInterval(Milliseconds(asks ? 500 : 150));
    m_searchedAt = now();
    const auto read = [way, query](const std::stop_token &stop) -> Result<Listing> {
        WEIR_ASSIGN(const keys::KeyAccess state, way.open(stop));
        const dedupe::KeyBrowser &browser = state.browser;
        Listing listing{.origin = way.crew.engines.empty() ? "" : state.origin(),
                        .isRemote = state.engine.has_value()};
        WEIR_ASSIGN(listing.processes, browser.processes());
        WEIR_ASSIGN(listing.records, browser.search(query));
        listing.hasMore = std::ssize(listing.records) == pageSize;
        if (!query.containing.empty())
            WEIR_TRY(putExactMatchesFirst(browser, query, listing.processes, listing.records));
        return listing;
    };
    m_search.start(read, [this, query](const Result<Listing> &listing) {
        showListing(query, listing.value_or(Listing()));
        setBanner(m_problem, problemText(listing));
        if (!listing)
            showFailure(listing.error());
    });
}

void KeysPage::showFailure(const Error &error)
{
    m_summary->clear();
    m_table->setEmptyText(team::isUnanswered(error)
                              ? tr("No engine answers, so the keys cannot be shown. F5 asks again.")
                              : tr("The keys could not be read. F5 tries again."));
}

void KeysPage::loadMore()
{
    const QScrollBar *bar = m_table->verticalScrollBar();
    if (!m_listing.hasMore || m_search.isRunning() || m_typingPause.isActive()
        || m_listing.records.size() >= maxRows || bar->value() < bar->maximum() - bar->pageStep())
        return;
    dedupe::KeyQuery next = query();
    next.after = m_listing.records.back().key;
    search(next);
}

void KeysPage::showListing(const dedupe::KeyQuery &query, const Listing &listing)
{
    const bool isFirstPage = query.after.id.empty();
    m_listing.hasMore = false;
    if (isFirstPage) {
        m_table->selectionModel()->clear();
        m_model.setRows({});
        m_listing.records.clear();
    }
    QList<QStringList> rows;
    for (const dedupe::KeyRecord &record : listing.records) {
        rows.append({cellText(record.key.process), cellText(record.key.id),
                     record.wasSeen() ? timeText(record.lastSeen) : tr("Not since its import")});
        m_listing.records.push_back(record);
    }
    m_model.append(rows);
    m_listing.hasMore = listing.hasMore;
    m_listing.isRemote = listing.isRemote;
    setBanner(m_origin, listing.origin.empty() ? QString() : tr("From %1").arg(qt(listing.origin)));
    showProcesses(listing.processes, query.process);
    showSummary(query);
    if (isFirstPage)
        selectWanted();
}

void KeysPage::showProcesses(const std::vector<dedupe::ProcessCount> &processes,
                             const std::string &chosen)
{
    m_listing.processes = processes;
    m_process->clear();
    m_process->addItem(tr("All processes"));
    for (const auto &[process, keys] : processes) {
        m_process->addItem(tr("%1 (%2)").arg(cellText(process), countText(keys)),
                           QByteArray::fromStdString(process));
        if (process == chosen)
            m_process->setCurrentIndex(m_process->count() - 1);
    }
    m_forgetProcess->setEnabled(m_process->currentIndex() > 0);
}

void KeysPage::showSummary(const dedupe::KeyQuery &query)
{
    const QString all = countText(keysOf(query.process), "key");
    const QString listed =
        countText(std::ssize(m_listing.records)) + (m_listing.hasMore ? "+" : "");
    m_summary->setText(tr("%1, read at %2 %3")
                           .arg(query.containing.empty() ? all : tr("%1 of %2").arg(listed, all),
                                clockText(now()), zoneName()));
    m_table->setEmptyText(
        m_listing.processes.empty() && m_listing.isRemote ? tr("The engine knows no keys yet.")
        : m_listing.processes.empty()
            ? tr("No keys are known on this bus yet.\nSend a feed, and start the engine on the "
                 "Overview page.")
            : tr("No key contains “%1”. Esc clears the search.").arg(cellText(query.containing)));
}

void KeysPage::selectWanted()
{
    const std::vector<dedupe::KeyRecord> &records = m_listing.records;
    if (records.empty())
        return m_details->showNothing();
    const auto found = std::ranges::find(records, m_wanted, &dedupe::KeyRecord::key);
    m_table->selectRow(found == records.end() ? 0 : int(found - records.begin()));
}

void KeysPage::askToForget(const std::string &process, const std::optional<std::string> &id)
{
    const auto forget = [lookup = lookup(), process, id](const std::stop_token &stop) {
        return lookup.open(stop).and_then(
            [&](const keys::KeyAccess &state) { return state.browser.forget(process, id); });
    };
    const auto report = [this](const Result<std::int64_t> &count) {
        if (!count)
            return setBanner(m_problem, qt(count.error().message));
        if (*count >= keysOf(query().process))
            m_process->setCurrentIndex(0);
        refresh();
        setBanner(m_notice, tr("Forgot %1.").arg(countText(*count, "key")));
    };
    const QString keys =
        id ? tr("the key %1").arg(cellText(*id)) : countText(keysOf(process), "key");
    const QString question =
        tr("Forget %1 of %2 on %3?")
            .arg(keys, cellText(process), qt(m_console.workspace()->busName()));
    const QString verb = id ? tr("Forget key") : tr("Forget %1").arg(keys);
    const auto proceed = [this, forget, report] { m_forgetting.start(forget, report); };
    if (m_console.workspace()->isProduction())
        return confirmByName(this, question, qt(process), verb, proceed);
    confirm(this, question,
            id ? tr("Its next message goes out as new, whatever its content.")
               : tr("The next message for each of them goes out as new, whatever its content."),
            verb, proceed);
}

KeyLookup KeysPage::lookup() const
{
    return {m_console.workspace(), m_stages.at(m_stage->currentIndex()), crewOf(m_console)};
}

dedupe::KeyQuery KeysPage::query() const
{
    return {m_process->currentData().toByteArray().toStdString(),
            m_filter->text().trimmed().toStdString(),
            {},
            pageSize};
}

std::int64_t KeysPage::keysOf(const std::string &process) const
{
    std::int64_t keys = 0;
    for (const dedupe::ProcessCount &count : m_listing.processes)
        keys += process.empty() || count.process == process ? count.keys : 0;
    return keys;
}

} // namespace weir::ui
