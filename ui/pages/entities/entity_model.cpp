#include "ui/pages/entities/entity_model.h"

#include "core/support/text.h"
#include "ui/theme/figures.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <map>

namespace weir::ui {
namespace {

using dialect::EntityKind;
using dialect::EntityStatus;

const std::string &pathOfEntity(const EntityStatus &entity)
{
    return entity.settings.path;
}

QString kindText(const dialect::EntitySettings &settings)
{
    QStringList words{QStringList{EntityModel::tr("Queue"), EntityModel::tr("Topic"),
                                  EntityModel::tr("Subscription")}[int(settings.kind)]};
    if (settings.availability != dialect::Availability::Active)
        words << EntityModel::tr("disabled");
    else if (!settings.forwardTo.empty())
        words << EntityModel::tr("forwards");
    else if (settings.requiresSession)
        words << EntityModel::tr("sessions");
    return words.join(", ");
}

} // namespace

bool EntityModel::setEntities(const std::vector<EntityStatus> &entities, bool hasCounts)
{
    m_hasCounts = hasCounts;
    if (std::ranges::equal(entities, m_entities, {}, pathOfEntity, pathOfEntity)) {
        const std::vector<EntityStatus> old = std::exchange(m_entities, entities);
        for (std::size_t id = 0; id < old.size(); ++id) {
            if (old[id].counts == entities[id].counts && old[id].settings == entities[id].settings)
                continue;
            for (int node = int(id); node >= 0; node = m_nodes[node].parent)
                emit dataChanged(createIndex(m_nodes[node].row, Kind, node),
                                 createIndex(m_nodes[node].row, Scheduled, node));
        }
        return true;
    }
    beginResetModel();
    m_entities = entities;
    m_nodes.assign(entities.size(), {});
    m_top.clear();
    std::map<std::string, int> topics;
    for (int id = 0; id < std::ssize(entities); ++id) {
        if (entities[id].settings.kind == EntityKind::Topic)
            topics[caseFolded(pathOfEntity(entities[id]))] = id;
    }
    for (int id = 0; id < std::ssize(entities); ++id) {
        const auto topic =
            entities[id].settings.kind == EntityKind::Subscription
                ? topics.find(caseFolded(dialect::topLevelEntity(pathOfEntity(entities[id]))))
                : topics.end();
        std::vector<int> &siblings =
            topic == topics.end() ? m_top : m_nodes[topic->second].children;
        m_nodes[id].parent = topic == topics.end() ? -1 : topic->second;
        m_nodes[id].row = int(siblings.size());
        siblings.push_back(id);
    }
    endResetModel();
    return false;
}

const EntityStatus *EntityModel::entityAt(const QModelIndex &index) const
{
    return index.isValid() ? &m_entities[index.internalId()] : nullptr;
}

QModelIndex EntityModel::indexOf(const std::string &path) const
{
    const auto id =
        std::size_t(std::ranges::find(m_entities, path, pathOfEntity) - m_entities.begin());
    return id < m_nodes.size() ? createIndex(m_nodes[id].row, 0, id) : QModelIndex();
}

QModelIndex EntityModel::index(int row, int column, const QModelIndex &parent) const
{
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column,
                       (parent.isValid() ? m_nodes[parent.internalId()].children : m_top)[row]);
}

QModelIndex EntityModel::parent(const QModelIndex &index) const
{
    const int id = index.isValid() ? m_nodes[index.internalId()].parent : -1;
    return id < 0 ? QModelIndex() : createIndex(m_nodes[id].row, 0, id);
}

int EntityModel::rowCount(const QModelIndex &parent) const
{
    return parent.column() > 0
               ? 0
               : int((parent.isValid() ? m_nodes[parent.internalId()].children : m_top).size());
}

// A topic shows the sum of its subscriptions, so that a folded one hides nothing.
std::optional<std::int64_t> EntityModel::countAt(const QModelIndex &index) const
{
    if (!m_hasCounts
        || (index.column() == DeadLetters
            && !m_entities[index.internalId()].counts.knowsDeadLetters))
        return std::nullopt;
    const auto countOf = [&](std::size_t id) {
        const dialect::EntityCounts &counts = m_entities[id].counts;
        return index.column() == Active      ? counts.active
               : index.column() == Scheduled ? counts.scheduled
                                             : counts.deadLetters + counts.transferDeadLetters;
    };
    std::int64_t sum = countOf(index.internalId());
    for (const int child : m_nodes[index.internalId()].children)
        sum += countOf(child);
    return sum;
}

QVariant EntityModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const dialect::EntitySettings &settings = entityAt(index)->settings;
    const bool isCount = index.column() >= Active;
    if (role == PathRole)
        return qt(settings.path);
    if (role == Qt::TextAlignmentRole && isCount)
        return int(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ForegroundRole && index.column() == Kind)
        return color(settings.availability == dialect::Availability::Active ? Ink::Muted
                                                                            : Ink::Danger);
    if (role == Qt::ForegroundRole && isCount)
        return color(countAt(index).value_or(0) == 0 ? Ink::Faint
                     : index.column() == DeadLetters ? Ink::Danger
                                                     : Ink::Text);
    if (role != Qt::DisplayRole && role != SortRole)
        return {};
    if (isCount)
        return role == SortRole ? QVariant(qlonglong(countAt(index).value_or(0)))
                                : countText(countAt(index));
    if (index.column() == Kind)
        return kindText(settings);
    return index.parent().isValid() ? qt(settings.path).section('/', -1) : qt(settings.path);
}

QVariant EntityModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return int((section >= Active ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Name"), tr("Kind"), tr("Active"), tr("Dead letters"), tr("Scheduled")}
        .value(section);
}

} // namespace weir::ui
