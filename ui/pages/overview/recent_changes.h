#pragma once

#include "ui/live/console.h"
#include "ui/pages/overview/changes_model.h"
#include "ui/widgets/table.h"

class QCheckBox;

namespace weir::ui {

/// The live feed of new and changed keys.
class RecentChanges : public QWidget
{
    Q_OBJECT

public:
    explicit RecentChanges(const Console &console);

    /// For the heading's row, which takes it over.
    QWidget *liveSwitch() const;

signals:
    void keyWanted(const std::string &stage, const weir::dedupe::Key &key);

private:
    void refresh();

    const Console &m_console;
    ChangesModel m_model;
    Table *m_table;
    QCheckBox *m_live;
};

} // namespace weir::ui
