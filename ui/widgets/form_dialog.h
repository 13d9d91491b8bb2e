#pragma once

#include <QDialog>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace weir::ui {

/// A question with a few fields. Cancel is the default, and the other button carries the verb.
class FormDialog : public QDialog
{
    Q_OBJECT

public:
    FormDialog(const QString &title, const QString &explanation, const QString &verb,
               QWidget *parent);

    /// The label is the field's accessible name too.
    template<typename Field>
    Field *add(const QString &label, Field *field)
    {
        addRow(label, field);
        return field;
    }
    QLineEdit *addText(const QString &label, const QString &placeholder = {});
    void setRowVisible(QWidget *field, bool isVisible);
    /// The button, and Enter, then wait for this name to be typed. A later call changes the name.
    void requireName(const QString &name, bool isProduction = true);
    QString typedName() const;
    /// For a question that can do no harm.
    void makeVerbDefault();

    /// While the work runs, and after it has failed.
    void showBusy();
    void showProblem(const QString &text);

signals:
    void submitted();

private:
    void addRow(const QString &label, QWidget *field);
    void updateButton();

    QFormLayout *m_form;
    QLabel *m_problem;
    QPushButton *m_proceed;
    QLineEdit *m_nameField = nullptr;
    QString m_requiredName;
    bool m_isBusy = false;
};

/// The field in which a production profile wants an entity's name.
QLineEdit *makeNameField();
/// The field for what an operator wants colleagues to know.
QLineEdit *makeNoteField();
/// What a production profile asks where there is no other form.
void confirmByName(QWidget *parent, const QString &title, const QString &name, const QString &verb,
                   const std::function<void()> &proceed);

} // namespace weir::ui
