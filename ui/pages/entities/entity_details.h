#pragma once

#include "core/project/workspace/looking.h"
#include "ui/live/background_task.h"
#include "ui/models/text_table_model.h"

#include <QWidget>

class QPlainTextEdit;

namespace weir::ui {

class Card;
class Console;
class Table;

/// One entity's settings and rules, read afresh from the bus.
class EntityDetails : public QWidget
{
    Q_OBJECT

public:
    EntityDetails(const Console &console, const QList<QAction *> &entityActions,
                  const QList<QAction *> &ruleActions);

    /// An empty path shows nothing.
    void showEntity(const std::string &path);
    const dialect::Rule *currentRule() const;
    bool hasOneRule() const { return m_ruleList.size() == 1; }

signals:
    void changed();

private:
    void showDescription(const Result<workspace::Description> &description);

    const Console &m_console;
    std::vector<dialect::Rule> m_ruleList;
    TextTableModel m_settingsModel;
    TextTableModel m_rulesModel;
    Card *m_settingsCard;
    Card *m_rulesCard;
    Table *m_settings;
    Table *m_rules;
    QPlainTextEdit *m_filter;
    BackgroundTask m_task;
};

} // namespace weir::ui
