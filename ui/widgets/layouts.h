#pragma once

#include <QBoxLayout>
#include <QGridLayout>

namespace weir::ui {

/// A widget or a layout in a row or a column, with its share of the spare room.
struct BoxItem
{
    BoxItem(QWidget *item, int share = 0) : widget(item), stretch(share) {}
    BoxItem(QLayout *item, int share = 0) : layout(item), stretch(share) {}
    BoxItem() = default;

    QWidget *widget = nullptr;
    QLayout *layout = nullptr;
    int stretch = 0;
};

/// Empty room that pushes its neighbours apart.
inline const BoxItem filler;

constexpr QMargins noMargins;
constexpr QMargins pageMargins(16, 14, 16, 14);

/// What is -1 is left to the style, or to the layout around.
struct Gaps
{
    QMargins margins{-1, -1, -1, -1};
    int spacing = -1;
};

QBoxLayout *makeRow(std::initializer_list<BoxItem> items, const Gaps &gaps = {});
QBoxLayout *makeColumn(std::initializer_list<BoxItem> items, const Gaps &gaps = {});
QGridLayout *makeGrid(QWidget *owner, const QMargins &margins, int betweenColumns, int betweenRows);
/// A plain widget around the layout, without margins.
QWidget *holderOf(QLayout *layout);

} // namespace weir::ui
