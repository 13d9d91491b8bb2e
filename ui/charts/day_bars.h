#pragma once

#include "ui/theme/theme.h"

#include <QDate>
#include <QWidget>

#include <array>
#include <map>

namespace weir::ui {

/// A bar of changes for each day, above a lane with the rows that arrived. Each has a scale of its
/// own, since the changes are often a hundredth of the rows.
class DayBars : public QWidget
{
    Q_OBJECT

public:
    struct Day
    {
        std::array<std::int64_t, 3> changes{}; ///< New, changed, deleted.
        std::int64_t rows = 0;

        std::int64_t total() const { return changes[0] + changes[1] + changes[2]; }
    };
    static constexpr std::array inks{Ink::Completed, Ink::Received, Ink::DeadLettered};

    DayBars();

    /// A day that is missing is a gap.
    void setDays(std::map<QDate, Day> days, QDate today);
    void setSelected(QDate date);
    QRect columnOf(QDate date) const;
    QSize minimumSizeHint() const override { return {280, 96}; }

signals:
    void dayChosen(QDate date);

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;

private:
    QDate dateAt(QPoint point) const;
    QString describe(QDate date) const;
    std::int64_t fullHeightCount() const;
    void paintChanges(QPainter &painter, const QRect &column, const Day &day,
                      std::int64_t full) const;
    int baseline() const;

    std::map<QDate, Day> m_days;
    QDate m_first;
    int m_count = 0;
    QDate m_selected;
};

} // namespace weir::ui
