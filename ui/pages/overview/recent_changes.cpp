#include "ui/pages/overview/recent_changes.h"

#include "ui/widgets/layouts.h"

#include <QCheckBox>

namespace weir::ui {

RecentChanges::RecentChanges(const Console &console)
    : m_console(console), m_table(new Table(tr("Recent changes"), &m_model)),
      m_live(new QCheckBox(tr("Live")))
{
    m_live->setChecked(true);
    m_live->setToolTip(tr("At high rates this is a sample. Selecting a row holds the list still."));
    m_table->setColumnWidths({110, 130, 150, 90});
    m_table->setMinimumHeight(110);
    setLayout(makeColumn({m_table}, {.margins = noMargins}));

    connect(&console, &Console::updated, this, &RecentChanges::refresh);
    connect(&console, &Console::engineStarted, &m_model, &ChangesModel::engineRestarted);
    // Rows must not move under someone who is reading them.
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_live->setChecked(!m_table->selectionModel()->hasSelection()); });
    connect(m_live, &QCheckBox::clicked, this, [this](bool isLive) {
        if (!isLive)
            return;
        m_table->selectionModel()->clear();
        m_table->scrollToTop();
    });
    connect(m_table, &Table::activated, this, [this](const QModelIndex &index) {
        const metrics::Change change = m_model.change(index.row());
        emit keyWanted(change.stage, change.key);
    });
    refresh();
}

QWidget *RecentChanges::liveSwitch() const
{
    return m_live;
}

void RecentChanges::refresh()
{
    m_table->setEmptyText(m_console.teamFigures().running().empty()
                              ? tr("New and changed keys appear here while the engine runs.\n"
                                   "Drop a CSV or JSON file on this window to send it.")
                              : tr("Only this window's own engine lists its changes here.\n"
                                   "Look up the keys of the other engines on the Keys page."));
    if (m_live->isChecked() && m_table->rowAt(0) <= 0)
        m_model.addFrom(m_console.engine());
}

} // namespace weir::ui
