#pragma once

#include "core/operations/deadletters/edit.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/dead_letters/sample_card.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QPlainTextEdit;
class QPushButton;
class QTableWidget;

namespace weir::ui {

class BodyChangesCard;
class Table;

/// Makes the edit for a replay, and shows what it changes. It sends nothing.
class EditDialog : public QDialog
{
    Q_OBJECT

public:
    /// What there is to edit. Making it may take a while, so do that off the GUI thread.
    struct Subject
    {
        qsizetype count = 1;
        QList<QStringList> properties; ///< Of a single message: name, type, value.
        std::optional<std::string> body;
        QString bodyNote;
        SampleBody sample; ///< Of one among several.

        static Subject of(const Message &letter);
    };

    EditDialog(Subject subject, QWidget *parent);

signals:
    /// The dialog stays open, so that a preview that is cancelled costs no work.
    void edited(const weir::deadletters::Edit &edit);

private:
    QWidget *makeEditors();
    QWidget *makeProperties();
    QWidget *makeBody();
    void addRow(const QStringList &cells);
    std::string editedBody() const;
    Result<deadletters::Edit> currentEdit(QList<QStringList> &differences) const;
    void review();

    Subject m_subject;
    TextTableModel m_differenceModel;
    QTableWidget *m_properties;
    QPlainTextEdit *m_body;
    BodyChangesCard *m_bodyChanges;
    Table *m_differences;
    QLabel *m_problem;
    QLabel *m_notice;
    QPushButton *m_proceed;
    QTimer m_nextReview;
};

} // namespace weir::ui
