#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/message/bodies/layout.h"
#include "ui/live/background_task.h"
#include "ui/live/letter_source.h"
#include "ui/models/text_table_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPlainTextEdit;

namespace weir::ui {

class Card;
class TabbedCard;
class Table;

/// One message: its properties and body, and of a dead letter why it failed and what supersedes it.
class LetterDetails : public QWidget
{
    Q_OBJECT

public:
    explicit LetterDetails(bool areActive);

    void showLetter(const LetterSource &source, std::int64_t sequence);
    void showNothing();
    /// After a scan, which may have found the message changed.
    void reread();
    const QStringList &offeredColumns() const { return m_offeredColumns; }

signals:
    /// The state is Active where no message is shown.
    void shown(std::int64_t sequence, weir::dialect::MessageState state);

private:
    struct Newer
    {
        QString text; ///< Empty unless the letter is superseded.
        QList<QStringList> differences;
        QString whyUnchecked;
    };

    struct Content
    {
        QString reason;
        QString description;
        QList<QStringList> properties;
        QString body;
        QString bodyLabel;
        QString bodyProblem;
        bodies::View view = bodies::View::Text;
        bodies::View bestView = bodies::View::Text;
        Newer newer;
        QString origin;
        QString stackTrace;
        QStringList offeredColumns;
        dialect::MessageState state = dialect::MessageState::Active;
    };

    static Result<Content> read(const LetterSource &source, std::int64_t sequence,
                                std::optional<bodies::View> view);
    static Newer newerThan(const Message &letter, deadletters::Supersession state);
    void load(std::optional<bodies::View> view);
    void showContent(const Content &content);
    void askEngine();
    void showNewer(const Newer &newer);

    LetterSource m_source;
    std::int64_t m_sequence = 0;
    std::optional<bodies::View> m_chosenView;
    QStringList m_offeredColumns;
    BackgroundTask m_task;
    BackgroundTask m_asking;
    bool m_hasAsked = false; ///< About this letter.
    TextTableModel m_propertyModel;
    TextTableModel m_differenceModel;
    Card *m_why;
    QLabel *m_description;
    Table *m_properties;
    TabbedCard *m_tabs;
    QLabel *m_bodyLabel;
    QLabel *m_bodyProblem;
    QComboBox *m_view;
    QPlainTextEdit *m_body;
    QWidget *m_newer;
    QLabel *m_superseded;
    Table *m_differences;
    QLabel *m_origin;
    QLabel *m_unchecked;
    QPlainTextEdit *m_stackTrace;
};

} // namespace weir::ui
