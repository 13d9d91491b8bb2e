#pragma once

#include <QIcon>

#include <functional>

class QAction;
class QToolButton;

namespace weir::ui {

struct Command
{
    QString name; ///< The action's object name.
    QString text;
    QIcon icon;
    const char *keys = "";
};

/// Its tooltip names its keys. They work while a widget that has the action is shown.
QAction *makeAction(QObject *parent, const Command &command, const std::function<void()> &act);
/// Keeps the ellipsis on the action's buttons, where Qt would drop it.
void setActionText(QAction *action, const QString &text);
/// A button that opens a menu of commands on files.
QToolButton *makeFilesButton(const QList<QAction *> &actions);

} // namespace weir::ui
