#pragma once

#include "core/message/message.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/models/text_table_model.h"

#include <QDialog>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace weir::ui {

class Table;

/// The first messages of an entity. It consumes none of them.
class PeekDialog : public QDialog
{
    Q_OBJECT

public:
    PeekDialog(Console &console, const std::string &entity, QWidget *parent);

private:
    void load();
    void showMessages(const Result<std::vector<Message>> &messages);
    void showDetails(int row);
    void previewSetAside();

    Console &m_console;
    std::string m_entity;
    std::vector<Message> m_messages;
    TextTableModel m_listModel;
    TextTableModel m_propertyModel;
    Table *m_list;
    Table *m_properties;
    QPlainTextEdit *m_body;
    QLabel *m_summary;
    QLabel *m_problem;
    QPushButton *m_setAside; ///< It cancels a scheduled message, or recovers a deferred one.
    BackgroundTask m_task;
};

} // namespace weir::ui
