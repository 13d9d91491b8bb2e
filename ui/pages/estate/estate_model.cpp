#include "ui/pages/estate/estate_model.h"

#include "core/support/text.h"
#include "ui/pages/dead_letters/queue_list.h"
#include "ui/theme/figures.h"
#include "ui/theme/theme.h"
#include "ui/widgets/parts.h"

#include <algorithm>

namespace weir::ui {
namespace {

QVariant estateAlignmentOf(int column)
{
    const bool isFigure = column >= EstateModel::Waiting && column <= EstateModel::Oldest;
    return int(Qt::AlignVCenter | (isFigure ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace

std::vector<EstateModel::Row> EstateModel::rowsOf(const metrics::BusSnapshot &bus) const
{
    std::vector<Row> rows;
    std::map<std::string_view, std::size_t> placeOf;
    for (const dialect::EntityStatus &entity : bus.entities) {
        placeOf[entity.settings.path] = rows.size();
        const bool isTopic = entity.settings.kind == dialect::EntityKind::Topic;
        rows.push_back({.settings = entity.settings,
                        .waiting = isTopic ? 0 : entity.counts.active,
                        .deadLetters = {entity.settings.path, dialect::SubQueue::DeadLetters},
                        .knowsDead = entity.counts.knowsDeadLetters});
    }
    for (const QueueList::Entry &queue : QueueList::entriesOf(bus)) {
        const auto place = placeOf.find(queue.address.entity);
        if (place == placeOf.end())
            continue;
        Row &row = rows[place->second];
        if (queue.address.subQueue == dialect::SubQueue::Main)
            row.waiting = 0;
        if (queue.count > row.dead)
            row.deadLetters = queue.address;
        row.dead += queue.count;
    }
    for (const Row &before : m_rows) {
        // A queue that has just been found to be an error queue has not failed just now.
        const auto place = placeOf.find(before.settings.path);
        if (place != placeOf.end()
            && !(before.waiting > 0
                 && rows[place->second].deadLetters.subQueue == dialect::SubQueue::Main))
            rows[place->second].trend = before.trend;
    }
    return rows;
}

void EstateModel::observe(const metrics::BusSnapshot &bus)
{
    if (bus.problem && m_readAt && !std::exchange(m_isInGap, true)) {
        m_total.trend.add({*m_readAt});
        for (Row &row : m_rows)
            row.trend.add({*m_readAt});
        announceFigures();
    }
    if (bus.problem || !bus.readAt
        || (bus.readAt == m_readAt && bus.errorQueues.size() == m_errorQueueCount))
        return;
    if (m_readAt && bus.errorQueues.size() != m_errorQueueCount)
        m_total.trend.add({*m_readAt}); // Messages that are counted anew have not left.
    m_isInGap = false;
    m_readAt = bus.readAt;
    m_errorQueueCount = bus.errorQueues.size();

    std::vector<Row> rows = rowsOf(bus);
    m_total.waiting = m_total.dead = 0;
    for (Row &row : rows) {
        row.trend.add({*m_readAt, double(row.waiting), double(row.dead)});
        m_total.waiting += row.waiting;
        m_total.dead += row.dead;
    }
    m_total.trend.add({*m_readAt, double(m_total.waiting), double(m_total.dead)});

    if (std::ranges::equal(rows, m_rows, [](const Row &one, const Row &other) {
            return one.settings.path == other.settings.path;
        })) {
        m_rows = std::move(rows);
        return announceFigures();
    }
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

void EstateModel::setOldest(engine::OldestMessages oldest)
{
    if (oldest == m_oldest)
        return;
    m_oldest = std::move(oldest);
    announceFigures();
}

void EstateModel::announceFigures()
{
    if (!m_rows.empty())
        emit dataChanged(index(0, State), index(rowCount() - 1, Forwarding));
}

std::optional<Milliseconds> EstateModel::ageOf(const Row &row) const
{
    const auto oldest = m_oldest.find(row.settings.path);
    return row.waiting == 0 || oldest == m_oldest.end() ? std::nullopt : oldest->second.age;
}

QString EstateModel::routeOf(const Row &row) const
{
    constexpr qsizetype mostNames = 5;
    const std::string &path = row.settings.path;
    QStringList sources;
    QStringList targets;
    const auto link = [&path](const std::string &from, const std::string &to, const QString &form,
                              QStringList &into, QStringList &outOf) {
        if (to.empty() || from == to)
            return;
        if (equalIgnoringCase(dialect::pathOf(to), path))
            into << form.arg(nameOf(from));
        if (from == path)
            outOf << form.arg(nameOf(dialect::pathOf(to)));
    };
    const QString asDeadLetters = tr("%1 (dead letters)");
    for (const Row &other : m_rows) {
        const dialect::EntitySettings &entity = other.settings;
        if (entity.kind == dialect::EntityKind::Subscription)
            link(dialect::topLevelEntity(entity.path), entity.path, "%1", sources, targets);
        link(entity.path, entity.forwardTo, "%1", sources, targets);
        link(entity.path, entity.forwardDeadLettersTo, asDeadLetters, sources, targets);
    }
    const auto listed = [](const QStringList &names) {
        const QString first = names.mid(0, mostNames).join(", ");
        return names.size() <= mostNames
                   ? first
                   : tr("%1 and %2 more").arg(first, countText(names.size() - mostNames));
    };
    QStringList sentences;
    if (!sources.empty())
        sentences << tr("Gets messages from %1.").arg(listed(sources));
    if (!targets.empty())
        sentences << tr("Passes messages to %1.").arg(listed(targets));
    return sentences.empty() ? tr("Nothing is forwarded to it or from it.") : sentences.join(' ');
}

QString EstateModel::freshnessAt(Timestamp time) const
{
    if (!m_readAt)
        return {};
    const auto age = std::chrono::duration_cast<Milliseconds>(time - *m_readAt);
    return age < std::chrono::seconds(10) ? tr("Read just now")
                                          : tr("Read %1 ago. F5 reads again.").arg(ageText(age));
}

QString EstateModel::nameOf(const std::string &path)
{
    return QueueList::nameOf({path, dialect::SubQueue::DeadLetters});
}

QString EstateModel::ageText(std::optional<Milliseconds> age)
{
    if (!age)
        return tr("unknown");
    const qint64 seconds = age->count() / 1000;
    if (seconds < 120)
        return tr("%1 s").arg(seconds);
    if (seconds < 2 * 3600)
        return tr("%1 min").arg(seconds / 60);
    return seconds < 2 * 86400 ? tr("%1 h").arg(seconds / 3600)
                               : tr("%1 days").arg(seconds / 86400);
}

QString EstateModel::growthText(const Row &row)
{
    const std::optional<std::int64_t> growth = row.trend.growthOf(&Trend::Reading::waiting);
    if (!growth)
        return missingFigure;
    const QString sign = *growth > 0 ? "+" : *growth < 0 ? "−" : "";
    return tr("%1/min").arg(sign + countText(std::abs(*growth)));
}

EstateModel::Health EstateModel::healthOf(const Row &row) const
{
    if (row.dead > 0)
        return row.trend.growthOf(&Trend::Reading::dead).value_or(0) > 0 ? Health::Failing
                                                                         : Health::DeadLetters;
    if (row.waiting == 0)
        return Health::Empty;
    if (ageOf(row).value_or(Milliseconds(0)) >= std::chrono::hours(1))
        return Health::WaitingLong;
    return row.trend.growthOf(&Trend::Reading::waiting).value_or(0) > 0 ? Health::Growing
                                                                        : Health::Waiting;
}

QString EstateModel::textOf(const Row &row, int column) const
{
    const dialect::EntitySettings &entity = row.settings;
    if (column == Name)
        return nameOf(entity.path);
    if (entity.kind == dialect::EntityKind::Topic)
        return column == State ? tr("Topic") : QString();
    switch (column) {
    case State:
        return QStringList{tr("Empty"),        tr("Waiting"),      tr("Growing"),
                           tr("Waiting long"), tr("Dead letters"), tr("Failing now")}
            .at(int(healthOf(row)));
    case Waiting:
        return countText(row.waiting);
    case Dead:
        return row.knowsDead ? countText(row.dead) : tr("unknown");
    case Growth:
        return growthText(row);
    case Oldest: // A peek answers for one partition, and another may hold an older message.
        if (row.waiting == 0)
            return {};
        return QString(entity.isPartitioned && ageOf(row) ? "≥ " : "") + ageText(ageOf(row));
    default:
        break;
    }
    QStringList targets;
    if (!entity.forwardTo.empty())
        targets << "→ " + nameOf(dialect::pathOf(entity.forwardTo));
    if (!entity.forwardDeadLettersTo.empty())
        targets << tr("dead → %1").arg(nameOf(dialect::pathOf(entity.forwardDeadLettersTo)));
    return targets.join(", ");
}

QVariant EstateModel::sortKeyOf(const Row &row, int column) const
{
    switch (column) {
    case State:
        return (qint64(healthOf(row)) << 48) + qint64(row.dead > 0 ? row.dead : row.waiting);
    case Waiting:
        return qint64(row.waiting);
    case Dead:
        return qint64(row.dead);
    case Growth:
        return qint64(row.trend.growthOf(&Trend::Reading::waiting).value_or(0));
    case Oldest:
        return qint64(ageOf(row).value_or(Milliseconds(-1)).count());
    case Name:
        return QString::fromStdString(row.settings.path);
    default:
        return textOf(row, column);
    }
}

int EstateModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_rows.size());
}

int EstateModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(ColumnCount);
}

QVariant EstateModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const Row &row = m_rows[index.row()];
    const int column = index.column();
    if (role == Qt::DisplayRole)
        return textOf(row, column);
    if (role == sortRole)
        return sortKeyOf(row, column);
    if (role == Qt::TextAlignmentRole)
        return estateAlignmentOf(column);
    if (role == Qt::ToolTipRole && (column == Name || column == Forwarding))
        return plainToolTip(textOf(row, column));
    if (role == Qt::ToolTipRole && column == Oldest && ageOf(row))
        return tr("As seen at %1").arg(timeText(m_oldest.at(row.settings.path).lookedAt));
    if (role != Qt::ForegroundRole)
        return {};
    const Health health = healthOf(row);
    if (health == Health::Empty)
        return color(Ink::Muted);
    if (health >= Health::DeadLetters && (column == State || column == Dead))
        return color(Ink::Danger);
    return health > Health::Waiting && column == State ? QVariant(color(Ink::Warning)) : QVariant();
}

QVariant EstateModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return estateAlignmentOf(section);
    if (role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Entity"), tr("State"),  tr("Waiting"),   tr("Dead letters"),
                       tr("Growth"), tr("Oldest"), tr("Forwarding")}
        .value(section);
}

} // namespace weir::ui
