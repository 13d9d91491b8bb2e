#include "ui/charts/day_bars.h"

#include "ui/theme/figures.h"
#include "ui/widgets/painting.h"

#include <QHelpEvent>
#include <QToolTip>

#include <algorithm>

namespace weir::ui {
namespace {

constexpr int laneNamesWidth = 52;
constexpr int figureHeight = 16;
constexpr int rowsLaneHeight = 14;
constexpr int datesHeight = 20;
constexpr int leastPart = 3;
constexpr TextStyle dayCaption{.ink = Ink::Muted, .pixels = 11, .alignment = Qt::AlignHCenter};

QRect barWithin(const QRect &column, int top, int height)
{
    const int width = std::clamp(column.width() * 2 / 3, 2, 26);
    return {column.left() + (column.width() - width) / 2, top, width, height};
}

} // namespace

DayBars::DayBars()
{
    setAccessibleName(tr("Days"));
}

void DayBars::setDays(std::map<QDate, Day> days, QDate today)
{
    constexpr qint64 fewest = 14;
    constexpr qint64 most = 92;
    m_days = std::move(days);
    // An engine's clock may be past midnight before ours is.
    const QDate last = m_days.contains(today.addDays(1)) ? today.addDays(1) : today;
    m_count =
        int(std::clamp(m_days.empty() ? 0 : m_days.begin()->first.daysTo(last) + 1, fewest, most));
    m_first = last.addDays(1 - m_count);
    std::erase_if(m_days, [&](const auto &day) { return day.first < m_first || day.first > last; });
    update();
}

void DayBars::setSelected(QDate date)
{
    m_selected = date;
    update();
}

QRect DayBars::columnOf(QDate date) const
{
    const auto edge = [this](qint64 index) {
        return laneNamesWidth + int(index * (width() - laneNamesWidth) / std::max(m_count, 1));
    };
    const qint64 index = m_first.daysTo(date);
    return {edge(index), 0, edge(index + 1) - edge(index), height() - datesHeight + 3};
}

QDate DayBars::dateAt(QPoint point) const
{
    for (int index = 0; index < m_count; ++index) {
        if (columnOf(m_first.addDays(index)).adjusted(0, 0, 0, datesHeight).contains(point))
            return m_first.addDays(index);
    }
    return {};
}

QString DayBars::describe(QDate date) const
{
    const QString name = date.toString("ddd d MMM");
    const auto found = m_days.find(date);
    if (found == m_days.end())
        return tr("%1: nothing arrived").arg(name);
    const auto &[changes, rows] = found->second;
    return tr("%1: %2\n%3 new, %4 changed, %5 deleted")
        .arg(name, countText(rows, "row"), countText(changes[0]), countText(changes[1]),
             countText(changes[2]));
}

int DayBars::baseline() const
{
    return height() - datesHeight - rowsLaneHeight - 6;
}

// On the first day every row is new. Such a day is cut off, or it would flatten all the others.
std::int64_t DayBars::fullHeightCount() const
{
    std::vector<std::int64_t> totals;
    for (const auto &[date, day] : m_days) {
        if (day.total() > 0)
            totals.push_back(day.total());
    }
    if (totals.empty())
        return 1;
    std::ranges::sort(totals);
    const std::int64_t usual = totals[(totals.size() - 1) / 2];
    const auto beyond = std::ranges::upper_bound(totals, 5 * usual);
    return beyond == totals.end() ? totals.back() : *std::prev(beyond) * 4 / 3 + 1;
}

void DayBars::paintChanges(QPainter &painter, const QRect &column, const Day &day,
                           std::int64_t full) const
{
    const int room = baseline() - figureHeight - 2 * leastPart - 2;
    const double scale = room / double(std::max(full, day.total()));
    int top = baseline();
    for (std::size_t part = 0; part < inks.size(); ++part) {
        if (day.changes[part] <= 0)
            continue;
        const int height = std::max(leastPart, int(double(day.changes[part]) * scale));
        top -= height;
        painter.fillRect(barWithin(column, top, height), color(inks[part]));
    }
    if (day.total() > full) {
        for (const int below : {10, 15})
            painter.fillRect(barWithin(column, top + below, 2), color(Ink::Surface));
    }
    const QString figure = briefText(double(day.total()));
    const int wide = fontMetrics().horizontalAdvance(figure);
    const int left = std::min(column.center().x() + 1 - wide / 2, width() - wide);
    if (column.width() >= 22 || day.total() > full)
        paintText(painter, {left, top - figureHeight, wide, figureHeight}, figure, dayCaption);
}

void DayBars::paintEvent(QPaintEvent *)
{
    if (m_count == 0)
        return;
    QPainter painter(this);
    if (m_days.contains(m_selected))
        paintPanel(painter, columnOf(m_selected), Ink::Selection, Ink::Selection, 4);
    const int floor = height() - datesHeight;
    painter.fillRect(laneNamesWidth, baseline(), width(), 1, color(Ink::Border));
    const TextStyle laneName{.ink = Ink::Muted, .pixels = 11};
    paintText(painter, {0, baseline() - 16, laneNamesWidth, 16}, tr("Changes"), laneName);
    paintText(painter, {0, floor - 15, laneNamesWidth, 16}, tr("Rows"), laneName);

    const std::int64_t full = fullHeightCount();
    std::int64_t mostRows = 1;
    for (const auto &[date, day] : m_days)
        mostRows = std::max(mostRows, day.rows);
    for (const auto &[date, day] : m_days) {
        paintChanges(painter, columnOf(date), day, full);
        const int height = std::max(2, int(rowsLaneHeight * double(day.rows) / double(mostRows)));
        painter.fillRect(barWithin(columnOf(date), floor - height, height), color(Ink::Control));
    }

    constexpr int dateWidth = 44;
    const int step = 1 + (dateWidth + 16) * m_count / std::max(1, width() - laneNamesWidth);
    for (int index = m_count - 1; index >= 0; index -= step) {
        const QDate date = m_first.addDays(index);
        const int left = std::min(columnOf(date).center().x() - dateWidth / 2, width() - dateWidth);
        paintText(painter, {left, floor + 4, dateWidth, 16}, date.toString("d MMM"), dayCaption);
    }
}

void DayBars::mousePressEvent(QMouseEvent *event)
{
    if (const QDate date = dateAt(event->pos()); m_days.contains(date))
        emit dayChosen(date);
}

bool DayBars::event(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    const QDate date = dateAt(help->pos());
    QToolTip::showText(help->globalPos(), date.isValid() ? describe(date) : QString(), this);
    return true;
}

} // namespace weir::ui
