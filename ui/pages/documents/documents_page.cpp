#include "ui/pages/documents/documents_page.h"

#include "core/engine/team/inquiry.h"
#include "core/support/text.h"
#include "ui/live/crew_changes.h"
#include "ui/pages/documents/document_details.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>

namespace weir::ui {

using readmodel::Folder;

DocumentsPage::DocumentsPage(const Console &console)
    : m_console(console), m_filter(makeSearchField(tr("Search the documents"))),
      m_kind(new QComboBox), m_problem(makeBanner("problem")), m_summary(makeLabel("muted")),
      m_origin(makeParagraph("muted", "documentsOrigin")),
      m_missing(makeParagraph("caution", "missingParts")),
      m_tree(new Tree(tr("Documents"), &m_model)),
      m_details(new DocumentDetails(console.workspace()))
{
    m_summary->setObjectName("summary");
    m_tree->setEmptyText(tr("Reading…"));
    auto *list = new Card(tr("Read model"));
    list->addAside(m_summary);
    for (QLabel *label : {m_origin, m_missing}) {
        label->hide();
        list->addContent(label, 0);
    }
    list->addContent(m_tree);

    setLayout(
        makeColumn({makeFilterRow(), m_problem, {makeSplitter({list, m_details}, {1360, 640}), 1}},
                   {.margins = pageMargins, .spacing = 12}));

    connectTree();
    m_nextRead.setSingleShot(true);
    const auto follow = [this] {
        if (isVisible())
            refresh();
    };
    m_nextRead.callOnTimeout(this, follow);
    connect(&console, &Console::projectChanged, this, follow);
    followCrew(console, this, follow);
}

QLayout *DocumentsPage::makeFilterRow()
{
    m_kind->setAccessibleName(tr("Show"));
    m_kind->addItems({tr("Documents"), tr("Records of feeds")}); // In the order of Kind.
    m_kind->setFixedWidth(170);
    QPushButton *upload = makeButton(tr("Upload a folder…"));
    upload->setEnabled(!m_console.workspace()->isReadOnly());
    connect(m_filter, &QLineEdit::textChanged, this,
            [this] { m_nextRead.start(Milliseconds(m_last.holders.engines.empty() ? 150 : 500)); });
    connect(m_filter, &QLineEdit::returnPressed, m_tree, qOverload<>(&QWidget::setFocus));
    connect(m_kind, &QComboBox::currentIndexChanged, this, &DocumentsPage::refresh);
    connect(upload, &QPushButton::clicked, this, &DocumentsPage::uploadWanted);

    return makeRow({{m_filter, 1}, m_kind, upload});
}

void DocumentsPage::connectTree()
{
    connect(m_tree, &Tree::expanded, this, [this](const QModelIndex &index) {
        if (m_isUpdating || !m_shownSearch.empty())
            return;
        m_openFolders.insert(*m_model.folderAt(index));
        rebuild();
    });
    connect(m_tree, &Tree::collapsed, this, [this](const QModelIndex &index) {
        if (m_shownSearch.empty())
            m_openFolders.erase(m_model.folderAt(index).value_or(""));
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) {
                if (!m_isUpdating)
                    m_details->showEntry(m_model.entryAt(current), m_last.holders);
            });
}

Result<> DocumentsPage::Reading::read(const workspace::Workspace &workspace,
                                      const readmodel::TreeRequest &request,
                                      const std::stop_token &stop)
{
    if (holders.engines.empty()) {
        WEIR_ASSIGN(const auto reader, workspace.readModelPath().and_then(readmodel::Reader::open));
        WEIR_ASSIGN(root, readTree(reader, request, stop));
        time = now();
        return {};
    }
    if (!gathering) {
        readmodel::JointReader reader(workspace, holders, stop);
        WEIR_ASSIGN(auto all, request.query.text.empty() ? reader.list(request.kind)
                                                         : reader.search(request.query));
        gathering = std::make_shared<readmodel::Gathering>(std::move(all));
        time = now();
    }
    root = treeOf(gathering->entries, request);
    return {};
}

void DocumentsPage::refresh()
{
    m_last.gathering.reset();
    rebuild();
}

void DocumentsPage::rebuild()
{
    m_nextRead.stop();
    const readmodel::TreeRequest request{readmodel::Kind(m_kind->currentIndex()),
                                         {m_filter->text().trimmed().toStdString(), true},
                                         m_openFolders};
    if (request.query.text != m_shownSearch)
        m_last.gathering.reset();
    const team::Crew crew = crewOf(m_console);
    const bool asks =
        std::ranges::any_of(m_console.remoteEngines(), [](const team::EngineReport &engine) {
            return engine.state == team::EngineReport::State::Running
                   && !engine.outline.consumers.empty();
        });
    if (asks && !m_last.gathering) {
        setBanner(m_origin, tr("Asking the engine…"));
        m_tree->setEmptyText(tr("Asking the engine…"));
    }
    const auto read = [workspace = m_console.workspace(), request, crew,
                       last = m_last](const std::stop_token &stop) -> Result<Reading> {
        Reading reading = last;
        WEIR_ASSIGN(reading.holders, readmodel::Holders::among(crew, *workspace));
        WEIR_TRY(reading.read(*workspace, request, stop));
        return reading;
    };
    m_task.start(
        read, [this, request, asks, start = SteadyClock::now()](const Result<Reading> &result) {
            m_last = result.value_or(Reading());
            const Folder root = std::exchange(m_last.root, {});
            showTree(request, root);
            showStatus(request, result);
            // Following a large model must not take more than a tenth of a core from the engine,
            // and each question to another engine costs credits.
            const auto took = std::chrono::duration_cast<Milliseconds>(SteadyClock::now() - start);
            if (!m_nextRead.isActive())
                m_nextRead.start(std::max(Milliseconds(asks ? 60'000 : 1000), 10 * took));
            openFirstFolders(root);
        });
}

void DocumentsPage::showEvent(QShowEvent *)
{
    refresh();
}

void DocumentsPage::showTree(const readmodel::TreeRequest &request, const Folder &root)
{
    const bool isSearch = !request.query.text.empty();
    const bool isNewSearch = std::exchange(m_shownSearch, request.query.text) != request.query.text;
    m_isUpdating = true;
    m_model.setTree(root, stepsFor(root));
    if (isNewSearch)
        m_tree->collapseAll();
    if (isNewSearch && isSearch)
        m_tree->expandAll();
    else if (!isSearch)
        expandOpen({});
    m_isUpdating = false;
    m_tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (int column = 1; column < m_model.columnCount(); ++column)
        m_tree->setColumnWidth(column, column == 1 ? 60 : 126);
    m_details->showEntry(m_model.entryAt(m_tree->currentIndex()), m_last.holders);
}

void DocumentsPage::showStatus(const readmodel::TreeRequest &request, const Result<Reading> &result)
{
    setBanner(m_problem, problemText(result));
    setBanner(m_origin, result && !m_console.remoteEngines().empty()
                            ? tr("From %1").arg(qt(result->holders.origin()))
                            : QString());
    setBanner(m_missing,
              m_last.gathering ? qt(joined(m_last.gathering->warnings, "\n")) : QString());
    if (!result) {
        m_summary->clear();
        return m_tree->setEmptyText(
            team::isUnanswered(result.error())
                ? tr("No engine answers, so the read model cannot be shown. F5 asks again.")
                : tr("The read model could not be read. F5 tries again."));
    }
    const Folder &root = result->root;
    const bool isSearch = !request.query.text.empty();
    const bool showsDocuments = request.kind == readmodel::Kind::Document;
    QString summary = countText(root.total, showsDocuments ? "document" : "record")
                      + (isSearch ? tr(" found") : "");
    if (root.invalid > 0)
        summary += tr(", %1 failed validation").arg(countText(root.invalid));
    m_summary->setText(tr("%1, read at %2 %3").arg(summary, clockText(result->time), zoneName()));
    m_tree->setEmptyText(
        isSearch ? tr("Nothing has all the words of “%1”. Esc clears the search.")
                       .arg(cellText(request.query.text))
        : showsDocuments
            ? tr("No documents have been processed on this bus.\nDrop a folder laid out as "
                 "AGENCY/POLICY/DOCUMENT on this window, and start the engine.")
            : tr("No records have been indexed on this bus.\nSend a feed, and start the engine."));
}

void DocumentsPage::expandOpen(const QModelIndex &parent)
{
    for (int line = 0; line < m_model.rowCount(parent); ++line) {
        const QModelIndex index = m_model.index(line, 0, parent);
        if (const auto path = m_model.folderAt(index); path && m_openFolders.contains(*path)) {
            m_tree->expand(index);
            expandOpen(index);
        }
    }
}

// A first look should show documents, and not just closed folders.
void DocumentsPage::openFirstFolders(const Folder &root)
{
    if (m_hasOpenedFirst || root.folders.empty() || !m_shownSearch.empty())
        return;
    const auto &[name, first] = *root.folders.begin();
    m_hasOpenedFirst = first->isOpen;
    m_openFolders.insert(name);
    for (auto inner = first->folders.begin();
         inner != first->folders.end() && m_openFolders.size() <= 3; ++inner)
        m_openFolders.insert(name + '/' + inner->first);
    rebuild();
}

// A consumer that has seen nothing yet is a step too, if it shares its topic with one that has.
std::vector<std::string> DocumentsPage::stepsFor(const Folder &root) const
{
    const std::vector<project::ConsumerSettings> &consumers = m_console.project().consumers;
    std::set<std::string> sources;
    for (const project::ConsumerSettings &consumer : consumers) {
        if (root.steps.contains(consumer.name))
            sources.insert(dialect::topLevelEntity(consumer.from));
    }
    std::vector<std::string> steps;
    for (const project::ConsumerSettings &consumer : consumers) {
        if (sources.contains(dialect::topLevelEntity(consumer.from)))
            steps.push_back(consumer.name);
    }
    return steps;
}

} // namespace weir::ui
