#pragma once

#include "ui/live/console.h"

#include <QWidget>

namespace weir::ui {

class Tile;

/// The five figures at the top of the Overview page.
class OverviewTiles : public QWidget
{
    Q_OBJECT

public:
    explicit OverviewTiles(const Console &console);

    void refresh();

signals:
    void messagesWanted(const weir::dialect::Address &address);

private:
    void refreshDepths();

    const Console &m_console;
    Tile *m_throughput;
    Tile *m_duplicates;
    Tile *m_forwarded;
    Tile *m_backlog;
    Tile *m_deadLetters;
    std::string m_deepestInput;
    std::string m_mostDeadLetters;
};

} // namespace weir::ui
