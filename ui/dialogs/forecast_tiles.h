#pragma once

#include "core/operations/feeds/dry_run.h"
#include "ui/live/background_task.h"

#include <QWidget>

class QLabel;

namespace weir::ui {

class Console;
class Tile;

/// What a feed would change. It hides itself where no dedupe stage would judge the feed.
class ForecastTiles : public QWidget
{
    Q_OBJECT

public:
    ForecastTiles();

    void foresee(const Console &console, const feeds::CheckedFeed &checked,
                 const std::string &entity);
    /// The figures no longer hold.
    void clear();
    /// Stops looking, and keeps what it shows.
    void abandon();

private:
    void showForecast(const feeds::Forecast &forecast, bool isSnapshot);

    Tile *m_added;
    Tile *m_changed;
    Tile *m_unchanged;
    Tile *m_gone;
    QLabel *m_basis;
    BackgroundTask m_task;
};

} // namespace weir::ui
