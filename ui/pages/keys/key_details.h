#pragma once

#include "ui/live/background_task.h"
#include "ui/live/key_lookup.h"
#include "ui/models/text_table_model.h"
#include "ui/widgets/card.h"

class QPlainTextEdit;
class QPushButton;

namespace weir::ui {

class Table;

/// One key's last content and what changed in it.
class KeyDetails : public Card
{
    Q_OBJECT

public:
    KeyDetails();

    void showKey(const KeyLookup &lookup, const dedupe::Key &key);
    void showNothing();

signals:
    void forgetWanted(const weir::dedupe::Key &key);

private:
    struct Content
    {
        QString facts;
        QList<QStringList> differences;
        QString whyNoDifferences;
        QString body;
    };

    static Result<Content> read(const KeyLookup &lookup, const dedupe::Key &key,
                                const std::stop_token &stop);
    void showContent(const Content &content);

    dedupe::Key m_key;
    TextTableModel m_differenceModel;
    QLabel *m_facts;
    Table *m_differences;
    QPlainTextEdit *m_body;
    QPushButton *m_forget;
    BackgroundTask m_task;
};

} // namespace weir::ui
