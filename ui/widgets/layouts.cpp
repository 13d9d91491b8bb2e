#include "ui/widgets/layouts.h"

namespace weir::ui {
namespace {

QBoxLayout *filled(QBoxLayout *box, std::initializer_list<BoxItem> items, const Gaps &gaps)
{
    box->setContentsMargins(gaps.margins);
    box->setSpacing(gaps.spacing);
    for (const BoxItem &item : items) {
        if (item.widget)
            box->addWidget(item.widget, item.stretch);
        else if (item.layout)
            box->addLayout(item.layout, item.stretch);
        else
            box->addStretch();
    }
    return box;
}

} // namespace

QBoxLayout *makeRow(std::initializer_list<BoxItem> items, const Gaps &gaps)
{
    return filled(new QHBoxLayout, items, gaps);
}

QBoxLayout *makeColumn(std::initializer_list<BoxItem> items, const Gaps &gaps)
{
    return filled(new QVBoxLayout, items, gaps);
}

QGridLayout *makeGrid(QWidget *owner, const QMargins &margins, int betweenColumns, int betweenRows)
{
    auto *grid = new QGridLayout(owner);
    grid->setContentsMargins(margins);
    grid->setHorizontalSpacing(betweenColumns);
    grid->setVerticalSpacing(betweenRows);
    return grid;
}

QWidget *holderOf(QLayout *layout)
{
    auto *holder = new QWidget;
    layout->setContentsMargins({});
    holder->setLayout(layout);
    return holder;
}

} // namespace weir::ui
