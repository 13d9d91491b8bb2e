#pragma once

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>

#include <functional>

class QDialog;

// Stock widgets, set up the same way everywhere. A role is a selector of resources/style.qss.
namespace weir::ui {

void setRole(QWidget *widget, const char *role);

/// Never reads its text as markup.
QLabel *makeLabel(const char *role = "", const QString &text = {});
/// A label that may be cut off rather than widen its layout.
QLabel *makeShrinkingLabel(const char *role = "", const QString &text = {});
/// A label that wraps.
QLabel *makeParagraph(const char *role, const QString &objectName = {}, const QString &text = {});
/// A wrapping label for the role "problem" or "notice". It starts hidden.
QLabel *makeBanner(const char *role);
/// Hides the banner if the text is empty.
void setBanner(QLabel *banner, const QString &text);
/// Tooltips are markup, so users' text must come this way.
QString plainToolTip(const QString &text);

QPushButton *makeButton(const QString &text, const char *role = "", const QString &objectName = {});
QToolButton *makeButton(QAction *action);
QCheckBox *makeCheckBox(const QString &text, const QString &objectName);
/// For the header, at its right end.
QWidget *makeButtonRow(const QList<QAction *> &actions);
/// The wheel turns it only while it has the focus, so that scrolling a page changes nothing.
QSpinBox *makeSpinBox(int lowest, int highest, int value, const QString &suffix = {});
QPlainTextEdit *makeCodeView(const QString &accessibleName);
/// Esc clears it.
QLineEdit *makeSearchField(const QString &accessibleName);
QSplitter *makeSplitter(const QList<QWidget *> &panes, const QList<int> &shares,
                        Qt::Orientation orientation = Qt::Horizontal);

/// Says something without blocking. The dialog deletes itself.
QDialog *inform(QWidget *parent, const QString &text);
/// Asks without blocking. Cancel is the default, and the other button carries the verb.
void confirm(QWidget *parent, const QString &question, const QString &consequence,
             const QString &verb, const std::function<void()> &proceed);

} // namespace weir::ui
