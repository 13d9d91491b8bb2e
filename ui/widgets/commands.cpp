#include "ui/widgets/commands.h"

#include "ui/theme/icons.h"
#include "ui/widgets/parts.h"

#include <QMenu>
#include <QToolButton>

namespace weir::ui {

QAction *makeAction(QObject *parent, const Command &command, const std::function<void()> &act)
{
    auto *action = new QAction(parent);
    action->setObjectName(command.name);
    setActionText(action, command.text);
    action->setIcon(command.icon);
    action->setShortcut(QKeySequence(command.keys));
    if (!action->shortcut().isEmpty())
        action->setToolTip(
            QObject::tr("Key: %1").arg(action->shortcut().toString(QKeySequence::NativeText)));
    QObject::connect(action, &QAction::triggered, parent, act);
    return action;
}

void setActionText(QAction *action, const QString &text)
{
    action->setText(text);
    action->setIconText(text);
}

QToolButton *makeFilesButton(const QList<QAction *> &actions)
{
    auto *files = new QAction(icon("folder"), QObject::tr("Files"));
    files->setObjectName("files");
    QToolButton *button = makeButton(files);
    files->setParent(button);
    button->setMenu(new QMenu(button));
    button->menu()->addActions(actions);
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

} // namespace weir::ui
