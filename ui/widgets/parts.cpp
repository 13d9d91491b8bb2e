#include "ui/widgets/parts.h"

#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"

#include <QMessageBox>
#include <QShortcut>
#include <QStyle>
#include <QStylePainter>
#include <QWheelEvent>

namespace weir::ui {
namespace {

QMessageBox *makeMessageBox(QWidget *parent, const QString &text, QMessageBox::StandardButton way)
{
    auto *box = new QMessageBox(QMessageBox::NoIcon, "Weir", {}, way, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(text);
    return box;
}

class ElidingLabel : public QLabel
{
    void paintEvent(QPaintEvent *event) override
    {
        const QString fitting =
            fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
        if (wordWrap() || fitting == text())
            return QLabel::paintEvent(event);
        QStylePainter(this).drawItemText(contentsRect(), int(alignment()), palette(), isEnabled(),
                                         fitting, foregroundRole());
    }
};

template<typename Label>
QLabel *makePlain(const char *role, const QString &text)
{
    auto *label = new Label;
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    label->setText(text);
    return label;
}

} // namespace

void setRole(QWidget *widget, const char *role)
{
    if (widget->property("role") == role)
        return;
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QLabel *makeLabel(const char *role, const QString &text)
{
    return makePlain<QLabel>(role, text);
}

QLabel *makeShrinkingLabel(const char *role, const QString &text)
{
    QLabel *label = makePlain<ElidingLabel>(role, text);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

QLabel *makeParagraph(const char *role, const QString &objectName, const QString &text)
{
    QLabel *label = makeLabel(role, text);
    label->setObjectName(objectName);
    label->setWordWrap(true);
    return label;
}

QLabel *makeBanner(const char *role)
{
    QLabel *banner = makeParagraph(role, role);
    banner->setTextInteractionFlags(Qt::TextSelectableByMouse);
    banner->hide();
    return banner;
}

void setBanner(QLabel *banner, const QString &text)
{
    banner->setText(text);
    banner->setVisible(!text.isEmpty());
}

QString plainToolTip(const QString &text)
{
    return text.isEmpty() ? text : Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

QPushButton *makeButton(const QString &text, const char *role, const QString &objectName)
{
    auto *button = new QPushButton(text);
    button->setObjectName(objectName);
    button->setProperty("role", role);
    button->setAutoDefault(false);
    return button;
}

QToolButton *makeButton(QAction *action)
{
    auto *button = new QToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setIconSize({19, 16}); // The extra width parts the icon from its text.
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QCheckBox *makeCheckBox(const QString &text, const QString &objectName)
{
    auto *box = new QCheckBox(text);
    box->setObjectName(objectName);
    return box;
}

QWidget *makeButtonRow(const QList<QAction *> &actions)
{
    QBoxLayout *row = makeRow({filler});
    for (QAction *action : actions)
        row->addWidget(makeButton(action));
    return holderOf(row);
}

QSpinBox *makeSpinBox(int lowest, int highest, int value, const QString &suffix)
{
    class Steady : public QSpinBox
    {
        void wheelEvent(QWheelEvent *event) override
        {
            hasFocus() ? QSpinBox::wheelEvent(event) : event->ignore();
        }
    };
    auto *box = new Steady;
    box->setFocusPolicy(Qt::StrongFocus);
    box->setRange(lowest, highest);
    box->setValue(value);
    box->setSuffix(suffix);
    return box;
}

QPlainTextEdit *makeCodeView(const QString &accessibleName)
{
    auto *view = new QPlainTextEdit;
    view->setAccessibleName(accessibleName);
    view->setFont(monospaceFont());
    view->setReadOnly(true);
    view->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    view->setWordWrapMode(QTextOption::WrapAnywhere);
    return view;
}

QLineEdit *makeSearchField(const QString &accessibleName)
{
    auto *field = new QLineEdit;
    field->setAccessibleName(accessibleName);
    field->setPlaceholderText(QObject::tr("%1 (Ctrl+F)").arg(accessibleName));
    field->setClearButtonEnabled(true);
    field->addAction(icon("search"), QLineEdit::LeadingPosition);
    new QShortcut(Qt::Key_Escape, field, field, &QLineEdit::clear, Qt::WidgetShortcut);
    return field;
}

QSplitter *makeSplitter(const QList<QWidget *> &panes, const QList<int> &shares,
                        Qt::Orientation orientation)
{
    auto *splitter = new QSplitter(orientation);
    splitter->setHandleWidth(12);
    splitter->setChildrenCollapsible(false);
    for (QWidget *pane : panes)
        splitter->addWidget(pane);
    splitter->setSizes(shares);
    return splitter;
}

QDialog *inform(QWidget *parent, const QString &text)
{
    QMessageBox *box = makeMessageBox(parent, text, QMessageBox::Close);
    box->open();
    return box;
}

void confirm(QWidget *parent, const QString &question, const QString &consequence,
             const QString &verb, const std::function<void()> &proceed)
{
    QMessageBox *box = makeMessageBox(parent, question + "\n\n" + consequence, QMessageBox::Cancel);
    QPushButton *button = box->addButton(verb, QMessageBox::DestructiveRole);
    button->setObjectName("proceed");
    button->setProperty("role", "danger");
    box->setDefaultButton(QMessageBox::Cancel);
    QObject::connect(button, &QPushButton::clicked, parent, proceed);
    box->open();
}

} // namespace weir::ui
