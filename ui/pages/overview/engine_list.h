#pragma once

#include "ui/live/console.h"
#include "ui/models/text_table_model.h"

#include <QComboBox>

namespace weir::ui {

class Table;

/// A row for each engine on the bus, the window's own first.
class EngineList : public QWidget
{
    Q_OBJECT

public:
    enum Column { Host, Version, State, LastHeard, Folder, Stages };

    explicit EngineList(const Console &console);

    void refresh();

private:
    const Console &m_console;
    TextTableModel m_model;
    Table *m_table;
    QList<QStringList> m_rows;
};

/// Chooses whose figures Overview shows. It hides itself while there is nothing to choose.
class EngineChooser : public QComboBox
{
    Q_OBJECT

public:
    explicit EngineChooser(Console &console);

    void refresh();

private:
    Console &m_console;
    QStringList m_names;
    std::vector<Console::Scope> m_scopes;
};

} // namespace weir::ui
