#include "ui/pages/dead_letters/cause_list.h"

#include "ui/theme/figures.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QDateTime>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTimer>

namespace weir::ui {
namespace {

enum Role {
    ReasonRole = Qt::UserRole,
    PatternRole,
    CountRole,
    SpanRole,
    TimelineRole,
    NoteRole,
    BylineRole,
    FactsRole
};

constexpr int allHeight = 32;
constexpr int causeHeight = 90;
constexpr int noteLineHeight = 17;

QString spanText(const deadletters::Group &group)
{
    const QDateTime first = QDateTime::fromMSecsSinceEpoch(toUnixMs(group.first));
    const QDateTime last = QDateTime::fromMSecsSinceEpoch(toUnixMs(group.last));
    const bool isToday = first.date() == QDate::currentDate();
    return first.toString(isToday ? "HH:mm" : "MM-dd HH:mm") + " – "
           + last.toString(first.date() == last.date() ? "HH:mm " : "MM-dd HH:mm ")
           + zoneName(last);
}

class CauseDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter *painter, const QStyleOptionViewItem &option,
               const QModelIndex &index) const override
    {
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            paintPanel(*painter, option.rect.adjusted(0, 1, 0, -1), Ink::Selection, Ink::Selection,
                       6);
        else
            painter->fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0),
                              color(Ink::Grid));
        const QRect area = option.rect.adjusted(8, 6, -8, -7);
        const QRect heading(area.topLeft(), QSize(area.width(), 19));
        const int countWidth = paintText(*painter, heading, index.data(CountRole).toString(),
                                         {.isStrong = true, .alignment = Qt::AlignRight});
        paintText(*painter, heading.adjusted(0, 0, -countWidth - 8, 0),
                  index.data(ReasonRole).toString(), {.isStrong = true});
        QRect rest = area.adjusted(0, 21, 0, 0);
        if (const QString note = index.data(NoteRole).toString(); !note.isEmpty()) {
            const QRect line(rest.topLeft(), QSize(rest.width(), noteLineHeight));
            paintText(*painter, line, note, {Ink::Warning, 12, true});
            paintText(*painter, line.translated(0, noteLineHeight),
                      index.data(BylineRole).toString(), {Ink::Warning, 11});
            rest.adjust(0, 2 * noteLineHeight, 0, 0);
        }
        if (index.row() > 0)
            paintDetails(*painter, rest, index);
        painter->restore();
    }

private:
    static void paintDetails(QPainter &painter, const QRect &area, const QModelIndex &index)
    {
        constexpr int line = 17;
        constexpr int barStep = 4;
        const QString pattern = index.data(PatternRole).toString();
        paintText(painter, {}, {}, {.pixels = 12});
        const QString fitting =
            painter.fontMetrics().elidedText(pattern, Qt::ElideRight, area.width());
        const qsizetype space = fitting.lastIndexOf(' ');
        const qsizetype cut = fitting == pattern ? pattern.size()
                              : space > 0        ? space
                                                 : fitting.size() - 1;
        const QRect first(area.topLeft(), QSize(area.width(), line));
        paintText(painter, first, pattern.left(cut), {Ink::Muted, 12});
        paintText(painter, first.translated(0, line), pattern.mid(cut).trimmed(), {Ink::Muted, 12});

        if (index.data(SpanRole).toString().isEmpty())
            return;
        const auto counts = index.data(TimelineRole).value<QList<int>>();
        const QRect last(area.left(), area.bottom() - line + 1, area.width(), line);
        const int highest = std::max(1, std::ranges::max(counts));
        for (int i = 0; i < counts.size(); ++i) {
            const int height = counts[i] == 0 ? 1 : 2 + 12 * counts[i] / highest;
            painter.fillRect(last.left() + i * barStep, last.bottom() - height, barStep - 1, height,
                             color(counts[i] == 0 ? Ink::Control : Ink::DeadLettered));
        }
        paintText(painter, last.adjusted(int(counts.size()) * barStep + 6, 0, 0, 0),
                  index.data(SpanRole).toString(), {Ink::Muted, 11, false, Qt::AlignRight});
    }
};

QMap<int, QVariant> rolesOf(const deadletters::Group &group)
{
    const QString reason =
        group.cause.reason.empty() ? CauseList::tr("(no reason)") : qt(group.cause.reason);
    const QString pattern = qt(group.cause.pattern);
    const QString count = countText(std::ssize(group.sequences));
    const QString times = group.hasTimes() ? CauseList::tr("\nEnqueued from %1 to %2")
                                                 .arg(timeText(group.first), timeText(group.last))
                                           : QString();
    return {{Qt::DisplayRole, QString("%1 %2: %3").arg(count, reason, pattern)},
            {FactsRole, QString(reason + '\n' + pattern + times)},
            {ReasonRole, reason},
            {PatternRole, pattern},
            {CountRole, count},
            {SpanRole, group.hasTimes() ? spanText(group) : QString()},
            {TimelineRole,
             QVariant::fromValue(QList<int>(group.timeline.begin(), group.timeline.end()))}};
}

} // namespace

CauseList::CauseList() : Card(tr("Causes")), m_table(new Table(tr("Causes"), &m_model))
{
    m_table->horizontalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(causeHeight);
    m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_table->setItemDelegate(new CauseDelegate(this));
    m_table->setEmptyText(tr("Dead letters that failed alike are grouped here."));
    addContent(m_table);
    connect(m_table, &Table::clicked, this,
            [this](const QModelIndex &index) { choose(index.row()); });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const QModelIndexList rows = m_table->selectionModel()->selectedRows();
            !m_isUpdating && !rows.empty())
            choose(rows.front().row());
    });
}

void CauseList::reset()
{
    m_current.reset();
    m_wanted.reset();
}

void CauseList::chooseOnceListed(const deadletters::Cause &cause)
{
    m_wanted = cause;
    chooseWanted();
}

void CauseList::chooseWanted()
{
    if (const auto wanted = std::ranges::find(m_causes, m_wanted); wanted != m_causes.end()) {
        m_table->clearSelection();
        m_table->selectRow(int(wanted - m_causes.begin()) + 1);
    }
}

void CauseList::choose(int row)
{
    m_wanted.reset();
    m_current = row == 0 ? std::nullopt : std::optional(m_causes[row - 1]);
    emit chosen();
}

void CauseList::chooseLargestOnceListed()
{
    m_wantsLargest = m_causes.empty();
    if (m_wantsLargest)
        return;
    // Later, so that it counts as the operator's choice and not as part of a new listing.
    QTimer::singleShot(0, this, [this] {
        m_table->clearSelection();
        m_table->selectRow(1);
    });
}

void CauseList::offer(QAction *action)
{
    addAside(makeButton(action));
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_table->addAction(action);
}

void CauseList::showNotes(const deadletters::TeamView &team, const dialect::Address &queue)
{
    int row = 0;
    for (const deadletters::Cause &cause : m_causes) {
        const QModelIndex index = m_model.index(++row, 0);
        const deadletters::CauseNote *note = team.noteOn(queue, cause);
        const QString facts = index.data(FactsRole).toString();
        const QString noted = note ? tr("Note: %1").arg(qt(note->summary())) : QString();
        const QString byline =
            note ? qt(note->who) + ", " + timeText(fromUnixMs(note->atMs), "MM-dd HH:mm t")
                 : QString();
        m_model.setData(index, note ? qt(note->text) : QString(), NoteRole);
        m_model.setData(index, note && note->isHereOnly ? tr("Only here: %1").arg(byline) : byline,
                        BylineRole);
        m_model.setData(index, noted, Qt::AccessibleDescriptionRole);
        m_model.setData(index, plainToolTip((facts + '\n' + noted).trimmed()), Qt::ToolTipRole);
        m_table->setRowHeight(row, causeHeight + (note ? 2 * noteLineHeight : 0));
    }
}

void CauseList::showListing(const deadletters::Listing &listing)
{
    constexpr std::size_t mostShown = 200;
    const std::span groups =
        std::span(listing.groups).first(std::min(listing.groups.size(), mostShown));
    setHeading(groups.size() < listing.groups.size()
                   ? tr("The largest %1 of %2")
                         .arg(mostShown)
                         .arg(countText(std::ssize(listing.groups), "cause"))
                   : tr("Causes"));
    m_isUpdating = true;
    m_causes.clear();
    m_model.setRowCount(groups.empty() ? 0 : int(groups.size()) + 1);
    for (const deadletters::Group &group : groups) {
        m_causes.push_back(group.cause);
        m_model.setItemData(m_model.index(int(m_causes.size()), 0), rolesOf(group));
    }
    const auto current = std::ranges::find(m_causes, m_current);
    if (current == m_causes.end())
        m_current.reset();
    if (!groups.empty()) {
        const QString count = countText(std::ssize(listing.sequences));
        m_model.setItemData(m_model.index(0, 0),
                            {{Qt::DisplayRole, tr("%1 of all causes").arg(count)},
                             {ReasonRole, tr("All causes")},
                             {CountRole, count}});
        m_table->setRowHeight(0, allHeight);
        if (const int row = m_current ? int(current - m_causes.begin()) + 1 : 0;
            !m_table->selectionModel()->isRowSelected(row))
            m_table->selectRow(row);
    }
    m_isUpdating = false;
    if (m_wantsLargest)
        chooseLargestOnceListed();
    if (m_wanted)
        QTimer::singleShot(0, this, &CauseList::chooseWanted);
}

} // namespace weir::ui
