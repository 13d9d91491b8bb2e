#include "ui/widgets/form_dialog.h"

#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace weir::ui {

FormDialog::FormDialog(const QString &title, const QString &explanation, const QString &verb,
                       QWidget *parent)
    : QDialog(parent), m_form(new QFormLayout), m_problem(makeBanner("problem")),
      m_proceed(makeButton(verb, "primary", "proceed"))
{
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    QLabel *heading = makeParagraph("title", {}, title);
    QLabel *text = makeParagraph("muted", "explanation", explanation);
    text->setMinimumWidth(520);
    QPushButton *cancel = makeButton(tr("Cancel"));
    cancel->setDefault(true);
    m_form->setHorizontalSpacing(14);
    m_form->setVerticalSpacing(8);

    QBoxLayout *buttons = makeRow({filler, cancel, m_proceed});
    setLayout(makeColumn({heading, text, {m_form, 1}, m_problem, buttons},
                         {.margins = {18, 16, 18, 14}, .spacing = 10}));
    layout()->setSizeConstraint(QLayout::SetMinimumSize);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_proceed, &QPushButton::clicked, this, &FormDialog::submitted);
}

void FormDialog::addRow(const QString &label, QWidget *field)
{
    if (!label.isEmpty())
        field->setAccessibleName(label);
    m_form->addRow(makeLabel("", label), field);
    if (m_form->rowCount() == 1)
        field->setFocus(); // Not before it is in the dialog, or Cancel would get the keys.
}

QLineEdit *FormDialog::addText(const QString &label, const QString &placeholder)
{
    QLineEdit *field = add(label, new QLineEdit);
    field->setPlaceholderText(placeholder);
    return field;
}

void FormDialog::setRowVisible(QWidget *field, bool isVisible)
{
    m_form->setRowVisible(field, isVisible);
}

void FormDialog::requireName(const QString &name, bool isProduction)
{
    m_requiredName = name.trimmed();
    if (!m_nameField) {
        m_nameField = makeNameField();
        add(m_nameField->accessibleName(), m_nameField);
        connect(m_nameField, &QLineEdit::textChanged, this, &FormDialog::updateButton);
    }
    m_nameField->setPlaceholderText(
        (isProduction ? tr("This is production. Type %1") : tr("Type %1"))
            .arg(name.isEmpty() ? tr("the name again") : name));
    makeVerbDefault(); // Enter does nothing until the name is right.
    updateButton();
}

QString FormDialog::typedName() const
{
    return m_nameField ? m_nameField->text().trimmed() : QString();
}

void FormDialog::makeVerbDefault()
{
    m_proceed->setDefault(true);
}

void FormDialog::showBusy()
{
    m_isBusy = true;
    setBanner(m_problem, {});
    updateButton();
}

void FormDialog::showProblem(const QString &text)
{
    m_isBusy = false;
    setBanner(m_problem, text);
    updateButton();
}

void FormDialog::updateButton()
{
    m_proceed->setEnabled(!m_isBusy
                          && typedName().compare(m_requiredName, Qt::CaseInsensitive) == 0);
}

QLineEdit *makeNameField()
{
    auto *field = new QLineEdit;
    field->setAccessibleName(FormDialog::tr("Confirm"));
    field->setProperty("role", "invalid");
    return field;
}

QLineEdit *makeNoteField()
{
    auto *field = new QLineEdit;
    field->setAccessibleName(FormDialog::tr("Note"));
    field->setPlaceholderText(FormDialog::tr("Why, for the history at every desk (optional)"));
    field->setMaxLength(500);
    return field;
}

void confirmByName(QWidget *parent, const QString &title, const QString &name, const QString &verb,
                   const std::function<void()> &proceed)
{
    auto *form = new FormDialog(
        title, FormDialog::tr("This changes a production bus. To go on, type %1 below.").arg(name),
        verb, parent);
    form->requireName(name);
    QObject::connect(form, &FormDialog::submitted, parent, [form, proceed] {
        form->accept();
        proceed();
    });
    form->open();
}

} // namespace weir::ui
