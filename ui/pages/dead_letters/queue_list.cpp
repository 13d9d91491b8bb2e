#include "ui/pages/dead_letters/queue_list.h"

#include "core/message/frameworks.h"
#include "core/support/text.h"
#include "ui/theme/figures.h"
#include "ui/theme/theme.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QLineEdit>
#include <set>

namespace weir::ui {

using dialect::SubQueue;

QueueList::QueueList()
    : Card(tr("Queues")), m_table(new Table(tr("Dead-letter queues"), &m_model)),
      m_showsEmpty(makeCheckBox(tr("Empty ones too"), "showEmpty")), m_typed(new QLineEdit)
{
    m_table->setTextElideMode(Qt::ElideMiddle);
    QHeaderView *header = m_table->horizontalHeader();
    header->hide();
    m_table->stretchColumn(0);
    header->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    addAside(m_showsEmpty);
    addContent(m_table);
    m_typed->setAccessibleName(tr("Open by name"));
    m_typed->setPlaceholderText(tr("Type a name, and press Enter"));
    m_typed->hide();
    addContent(m_typed, 0);
    connect(m_typed, &QLineEdit::returnPressed, this, [this] {
        if (const auto address = dialect::Address::parse(m_typed->text().trimmed().toStdString());
            !address.entity.empty())
            emit chosen({address.entity, frameworks::isErrorQueueName(address.entity)
                                             ? address.subQueue
                                             : std::max(address.subQueue, SubQueue::DeadLetters)});
    });
    connect(m_showsEmpty, &QCheckBox::toggled, this, &QueueList::rebuild);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        const QModelIndexList rows = m_table->selectionModel()->selectedRows();
        if (!m_isUpdating && !rows.empty())
            emit chosen(dialect::Address(m_shown[rows.front().row()].address));
    });
}

std::vector<QueueList::Entry> QueueList::entriesOf(const metrics::BusSnapshot &bus)
{
    std::set<std::string> collectors;
    for (const dialect::EntityStatus &entity : bus.entities)
        collectors.insert(caseFolded(dialect::pathOf(entity.settings.forwardDeadLettersTo)));
    std::vector<Entry> entries;
    for (const auto &[settings, counts, isDisabled] : bus.entities) {
        if (settings.kind == dialect::EntityKind::Topic)
            continue;
        if (collectors.contains(caseFolded(settings.path))
            || bus.errorQueues.contains(settings.path))
            entries.push_back({{settings.path, SubQueue::Main}, counts.active});
        entries.push_back({{settings.path, SubQueue::DeadLetters}, counts.deadLetters});
        entries.push_back(
            {{settings.path, SubQueue::TransferDeadLetters}, counts.transferDeadLetters});
    }
    return entries;
}

QString QueueList::nameOf(const dialect::Address &address)
{
    QString name = qt(address.entity).replace("/Subscriptions/", " › ", Qt::CaseInsensitive);
    return address.subQueue == SubQueue::TransferDeadLetters ? tr("%1 (transfer)").arg(name) : name;
}

void QueueList::showCounts(const metrics::BusSnapshot &bus)
{
    m_all = entriesOf(bus);
    m_table->setEmptyText(bus.problem  ? tr("The queues could not be listed.")
                          : bus.readAt ? tr("No dead letters on this bus.")
                                       : tr("Connecting…"));
    rebuild();
}

void QueueList::offerTyping(bool isOffered)
{
    m_typed->setVisible(isOffered);
}

void QueueList::setCurrent(const dialect::Address &address)
{
    m_current = address;
    rebuild();
}

std::optional<std::int64_t> QueueList::countOf(const dialect::Address &address) const
{
    const auto entry = std::ranges::find(m_all, address, &Entry::address);
    return entry == m_all.end() ? std::nullopt : std::optional(entry->count);
}

std::optional<dialect::Address> QueueList::fullest() const
{
    const auto entry = std::ranges::max_element(m_all, {}, &Entry::count);
    return entry == m_all.end() || entry->count == 0 ? std::nullopt : std::optional(entry->address);
}

void QueueList::rebuild()
{
    m_isUpdating = true;
    m_shown = m_all;
    std::erase_if(m_shown, [this](const Entry &entry) {
        return entry.count == 0 && !m_showsEmpty->isChecked() && entry.address != m_current;
    });
    const bool isTyped = !m_current.entity.empty() && !countOf(m_current);
    if (isTyped)
        m_shown.push_back({m_current});
    m_model.setRowCount(int(m_shown.size()));
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const auto &[address, count] = m_shown[row];
        const bool followsItsQueue = address.subQueue == SubQueue::DeadLetters && row > 0
                                     && m_shown[row - 1].address.entity == address.entity;
        const QString about = address.subQueue == SubQueue::Main
                                  ? tr("\nIt holds messages that failed in other queues.")
                                  : QString();
        m_model.setItemData(
            m_model.index(row, 0),
            {{Qt::DisplayRole,
              followsItsQueue ? tr("%1 (its own)").arg(nameOf(address)) : nameOf(address)},
             {Qt::ToolTipRole, plainToolTip(qt(address.text()) + about)}});
        m_model.setItemData(
            m_model.index(row, 1),
            {{Qt::DisplayRole, isTyped && address == m_current ? missingFigure : countText(count)},
             {Qt::TextAlignmentRole, int(Qt::AlignRight | Qt::AlignVCenter)},
             {Qt::ForegroundRole, color(count > 0 ? Ink::Danger : Ink::Faint)}});
        if (address == m_current && !m_table->selectionModel()->isRowSelected(row))
            m_table->selectRow(row);
    }
    m_isUpdating = false;
}

} // namespace weir::ui
