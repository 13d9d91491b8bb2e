#include "ui/shell/sidebar.h"

#include "ui/theme/icons.h"
#include "ui/widgets/parts.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace weir::ui {

Sidebar::Sidebar(const QList<QAction *> &pages, const QList<QAction *> &commands)
{
    setObjectName("sidebar");
    setFixedWidth(168);
    QLabel *logo = makeLabel();
    logo->setPixmap(icon("weir").pixmap(QSize(26, 26), devicePixelRatio()));
    auto *brand = new QHBoxLayout;
    brand->setContentsMargins(6, 3, 0, 16);
    brand->setSpacing(9);
    brand->addWidget(logo);
    brand->addWidget(makeLabel("brand", "Weir"), 1);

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

} // namespace weir::ui
