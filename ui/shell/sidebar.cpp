#include "ui/shell/sidebar.h"

#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QLabel>
#include <QToolButton>

namespace weir::ui {

Sidebar::Sidebar(const QList<QAction *> &pages, const QList<QAction *> &commands)
{
    setObjectName("sidebar");
    setFixedWidth(184);
    QLabel *logo = makeLabel();
    logo->setPixmap(icon("weir").pixmap(QSize(26, 26), devicePixelRatio()));
    QBoxLayout *brand =
        makeRow({logo, {makeLabel("brand", "Weir"), 1}}, {.margins = {6, 3, 0, 16}, .spacing = 9});

    auto *column = new QVBoxLayout(this);
    column->setContentsMargins(10, 10, 10, 12);
    column->setSpacing(2);
    column->addLayout(brand);
    const auto add = [column](const QList<QAction *> &actions) {
        for (QAction *action : actions) {
            QToolButton *button = makeButton(action);
            button->setIconSize({24, 18});
            button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
            column->addWidget(button);
        }
    };
    add(pages);
    column->addStretch();
    add(commands);
}

void Sidebar::setBadge(const QString &page, std::int64_t count)
{
    auto *button = findChild<QToolButton *>(page);
    auto *badge = button->findChild<QLabel *>();
    if (!badge) {
        badge = makeLabel("badge");
        badge->setObjectName("badge");
        auto *row = new QHBoxLayout(button);
        row->setContentsMargins(0, 0, 4, 0);
        row->addWidget(badge, 0, Qt::AlignRight | Qt::AlignVCenter);
    }
    setBanner(badge, count == 0       ? QString()
                     : count < 10'000 ? briefText(double(count))
                                      : briefText(double(count - count % 1000)));
}

} // namespace weir::ui
