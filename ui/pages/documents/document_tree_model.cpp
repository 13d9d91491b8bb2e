#include "ui/pages/documents/document_tree_model.h"

#include "ui/theme/figures.h"
#include "ui/theme/icons.h"

#include <QSet>

namespace weir::ui {
namespace {

using readmodel::StepState;

enum Role { IdentityRole = Qt::UserRole, SubjectRole, InkRole };

std::pair<QString, Ink> summaryOf(const readmodel::Folder &folder, const std::string &consumer)
{
    const auto found = folder.steps.find(consumer);
    const auto [done, retrying, failed] =
        found == folder.steps.end() ? std::array<std::int64_t, 3>() : found->second;
    QStringList parts;
    for (const auto &[count, words] :
         {std::pair(done, QObject::tr("%1 done")), std::pair(failed, QObject::tr("%1 failed")),
          std::pair(retrying, QObject::tr("%1 retrying")),
          std::pair(folder.total - done - retrying - failed, QObject::tr("%1 waiting"))}) {
        if (count > 0)
            parts << words.arg(countText(count));
    }
    return {parts.join(", "), failed > 0 ? Ink::Danger : Ink::Muted};
}

// With a sign, so that colour is not the only clue.
std::pair<QString, Ink> describeStep(StepState state)
{
    switch (state) {
    case StepState::Done:
        return {QObject::tr("✓ Done"), Ink::Completed};
    case StepState::Retrying:
        return {QObject::tr("↻ Retrying"), Ink::Retried};
    case StepState::Failed:
        return {QObject::tr("✕ Failed"), Ink::Danger};
    default:
        return {QObject::tr("… Waiting"), Ink::Muted};
    }
}

readmodel::Step stepOf(const readmodel::Entry &entry, const std::string &consumer)
{
    const auto found = std::ranges::find(entry.steps, consumer, &readmodel::Step::consumer);
    return found == entry.steps.end() ? readmodel::Step{consumer} : *found;
}

} // namespace

DocumentTreeModel::DocumentTreeModel()
{
    setHorizontalHeaderLabels({tr("Name"), tr("Total")});
    horizontalHeaderItem(1)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
}

void DocumentTreeModel::setTree(const readmodel::Folder &root,
                                const std::vector<std::string> &steps)
{
    if (std::exchange(m_steps, steps) != steps) {
        setRowCount(0);
        setColumnCount(2 + int(steps.size()));
        for (std::size_t i = 0; i < steps.size(); ++i)
            setHeaderData(2 + int(i), Qt::Horizontal, qt(steps[i]));
    }
    merge(*invisibleRootItem(), root, {});
}

std::vector<DocumentTreeModel::Row> DocumentTreeModel::rowsOf(const readmodel::Folder &folder,
                                                              const std::string &path) const
{
    std::vector<Row> rows;
    for (const auto &[name, inner] : folder.folders) {
        Row &row = rows.emplace_back(
            Row{"folder " + qt(name),
                {{cellText(name), Ink::Text}, {countText(inner->total), Ink::Muted}},
                QByteArray::fromStdString(path.empty() ? name : fmt::format("{}/{}", path, name)),
                inner.get()});
        for (const std::string &consumer : m_steps)
            row.cells.push_back(summaryOf(*inner, consumer));
    }
    for (const readmodel::Entry &entry : folder.entries) {
        Row &row =
            rows.emplace_back(Row{"entry " + QString::fromLatin1(entry.place.name),
                                  {{cellText(entry.place.name), Ink::Text}, {{}, Ink::Muted}},
                                  QVariant::fromValue(entry)});
        for (const std::string &consumer : m_steps)
            row.cells.push_back(describeStep(stepOf(entry, consumer).state));
    }
    if (!folder.isOpen) // So that the folder can be expanded.
        rows.push_back({"note", {{tr("Reading…"), Ink::Muted}}});
    else if (folder.leftOut > 0)
        rows.push_back(
            {"note",
             {{tr("%1 more; search to find them").arg(countText(folder.leftOut)), Ink::Muted}}});
    return rows;
}

void DocumentTreeModel::merge(QStandardItem &parent, const readmodel::Folder &folder,
                              const std::string &path)
{
    const std::vector<Row> rows = rowsOf(folder, path);
    QSet<QString> wanted;
    for (const Row &row : rows)
        wanted << row.identity;
    const auto identityAt = [&parent](int line) {
        return line < parent.rowCount() ? parent.child(line)->data(IdentityRole).toString()
                                        : QString();
    };
    for (int line = 0; line < std::ssize(rows); ++line) {
        const Row &row = rows[line];
        // The last row stays until the end: a folder without rows would collapse.
        while (line + 1 < parent.rowCount() && !wanted.contains(identityAt(line)))
            parent.removeRow(line);
        if (identityAt(line) != row.identity) {
            QList<QStandardItem *> items(columnCount());
            std::ranges::generate(items, [] { return new QStandardItem; });
            items.front()->setData(row.identity, IdentityRole);
            items.front()->setIcon(row.folder ? icon("folder") : QIcon());
            items[1]->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            parent.insertRow(line, items);
        }
        fill(parent, line, row);
    }
    parent.setRowCount(int(rows.size()));
}

void DocumentTreeModel::fill(QStandardItem &parent, int line, const Row &row)
{
    for (int column = 0; column < std::ssize(row.cells); ++column) {
        parent.child(line, column)->setText(row.cells[column].first);
        parent.child(line, column)->setData(int(row.cells[column].second), InkRole);
    }
    parent.child(line)->setData(row.subject, SubjectRole);
    if (row.folder)
        merge(*parent.child(line), *row.folder, row.subject.toByteArray().toStdString());
}

std::optional<std::string> DocumentTreeModel::folderAt(const QModelIndex &index) const
{
    const QVariant subject = index.siblingAtColumn(0).data(SubjectRole);
    return subject.typeId() == QMetaType::QByteArray
               ? std::optional(subject.toByteArray().toStdString())
               : std::nullopt;
}

std::optional<readmodel::Entry> DocumentTreeModel::entryAt(const QModelIndex &index) const
{
    const QVariant subject = index.siblingAtColumn(0).data(SubjectRole);
    return subject.canConvert<readmodel::Entry>() ? std::optional(subject.value<readmodel::Entry>())
                                                  : std::nullopt;
}

QVariant DocumentTreeModel::data(const QModelIndex &index, int role) const
{
    if (const QVariant ink = QStandardItemModel::data(index, InkRole);
        role == Qt::ForegroundRole && ink.isValid())
        return color(Ink(ink.toInt()));
    return QStandardItemModel::data(index, role);
}

} // namespace weir::ui
