#include "ui/pages/documents/documents_page.h"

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
      m_tree(new Tree(tr("Documents"), &m_model)),
      m_details(new DocumentDetails(console.workspace()))
{
    m_summary->setObjectName("summary");
    m_tree->setEmptyText(tr("Reading…"));
    auto *list = new Card(tr("Read model"));
    list->addAside(m_summary);
    list->addContent(m_tree);

    setLayout(
        makeColumn({makeFilterRow(), m_problem, {makeSplitter({list, m_details}, {1360, 640}), 1}},
                   {.margins = pageMargins, .spacing = 12}));

    connectTree();
    m_nextRead.setSingleShot(true);
    m_nextRead.callOnTimeout(this, [this] {
        if (isVisible())
            refresh();
    });
}

QLayout *DocumentsPage::makeFilterRow()
{
    m_kind->setAccessibleName(tr("Show"));
    m_kind->addItems({tr("Documents"), tr("Records of feeds")}); // In the order of Kind.
    m_kind->setFixedWidth(170);
    QPushButton *upload = makeButton(tr("Upload a folder…"));
    upload->setEnabled(!m_console.workspace()->isReadOnly());
    connect(m_filter, &QLineEdit::textChanged, this,
            [this] { m_nextRead.start(Milliseconds(150)); });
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
        refresh();
    });
    connect(m_tree, &Tree::collapsed, this, [this](const QModelIndex &index) {
        if (m_shownSearch.empty())
            m_openFolders.erase(m_model.folderAt(index).value_or(""));
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) {
                if (!m_isUpdating)
                    m_details->showEntry(m_model.entryAt(current));
            });
}

void DocumentsPage::refresh()
{
    m_nextRead.stop();
    const readmodel::TreeRequest request{readmodel::Kind(m_kind->currentIndex()),
                                         {m_filter->text().trimmed().toStdString(), true},
                                         m_openFolders};
    const auto read = [workspace = m_console.workspace(), request](const std::stop_token &stop) {
        return workspace->readModelPath()
            .and_then(readmodel::Reader::open)
            .and_then(
                [&](const readmodel::Reader &reader) { return readTree(reader, request, stop); });
    };
    m_task.start(read, [this, request, start = SteadyClock::now()](const Result<Folder> &root) {
        showTree(request, root);
        // Following a large model must not take more than a tenth of a core from the engine.
        const auto took = std::chrono::duration_cast<Milliseconds>(SteadyClock::now() - start);
        if (!m_nextRead.isActive())
            m_nextRead.start(std::max(Milliseconds(1000), 10 * took));
        openFirstFolders(root.value_or(Folder()));
    });
}

void DocumentsPage::showEvent(QShowEvent *)
{
    refresh();
}

void DocumentsPage::showTree(const readmodel::TreeRequest &request, const Result<Folder> &result)
{
    const Folder root = result.value_or(Folder{.isOpen = true});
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
    m_details->showEntry(m_model.entryAt(m_tree->currentIndex()));

    const bool showsDocuments = request.kind == readmodel::Kind::Document;
    QString summary = countText(root.total, showsDocuments ? "document" : "record")
                      + (isSearch ? tr(" found") : "");
    if (root.invalid > 0)
        summary += tr(", %1 failed validation").arg(countText(root.invalid));
    m_summary->setText(result ? tr("%1, read at %2 %3").arg(summary, clockText(now()), zoneName())
                              : QString());
    setBanner(m_problem, problemText(result));
    m_tree->setEmptyText(
        !result    ? tr("The read model could not be read. F5 tries again.")
        : isSearch ? tr("Nothing has all the words of “%1”. Esc clears the search.")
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
    refresh();
}

// A consumer that has seen nothing yet is a step too, if it shares its topic with one that has.
std::vector<std::string> DocumentsPage::stepsFor(const Folder &root) const
{
    const std::vector<project::ConsumerSettings> &consumers =
        m_console.workspace()->project().consumers;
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
