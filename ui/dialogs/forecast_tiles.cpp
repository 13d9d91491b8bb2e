#include "ui/dialogs/forecast_tiles.h"

#include "ui/live/console.h"
#include "ui/live/crew_changes.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tile.h"

namespace weir::ui {

ForecastTiles::ForecastTiles()
    : m_added(new Tile(tr("Would be new"), Ink::Completed)),
      m_changed(new Tile(tr("Would change"), Ink::Accent)),
      m_unchanged(new Tile(tr("Unchanged"), Ink::Control)),
      m_gone(new Tile(tr("Would be gone"), Ink::Danger)), m_basis(makeShrinkingLabel("caption"))
{
    m_basis->setObjectName("forecastBasis");
    QBoxLayout *tiles =
        makeRow({{m_added, 1}, {m_changed, 1}, {m_unchanged, 1}, {m_gone, 1}}, {.spacing = 12});
    setLayout(makeColumn({tiles, m_basis}, {.margins = noMargins, .spacing = 4}));
    clear();
    hide();
}

void ForecastTiles::foresee(const Console &console, const feeds::CheckedFeed &checked,
                            const std::string &entity)
{
    clear();
    if (!checked.feed.isKeyed())
        return hide();
    m_basis->setText(tr("Comparing with the known keys…"));
    const auto work = [checked, entity, workspace = console.workspace(),
                       crew = crewOf(console)](const std::stop_token &stop) {
        return feeds::dryRun(
            checked, *workspace, crew, entity, [](std::int64_t, std::int64_t) {}, stop);
    };
    m_task.start(work, [this, isSnapshot = checked.feed.isSnapshot](
                           const Result<std::vector<feeds::Forecast>> &forecasts) {
        setVisible(!forecasts || !forecasts->empty());
        if (!forecasts)
            m_basis->setText(
                tr("It is not known what this would change. %1").arg(problemText(forecasts)));
        else if (!forecasts->empty())
            showForecast(forecasts->front(), isSnapshot);
    });
}

void ForecastTiles::clear()
{
    abandon();
    for (Tile *tile : {m_added, m_changed, m_unchanged, m_gone})
        tile->setFigure(missingFigure, {});
    m_basis->clear();
}

void ForecastTiles::abandon()
{
    if (m_task.isRunning())
        m_basis->clear();
    m_task.abandon();
}

void ForecastTiles::showForecast(const feeds::Forecast &forecast, bool isSnapshot)
{
    m_added->setFigure(countText(forecast.added), tr("keys not known yet"));
    m_changed->setFigure(
        countText(forecast.changed),
        forecast.fields.empty()
            ? QString()
            : tr("most often in %1").arg(cellText(forecast.fields.front().pointer)));
    m_unchanged->setFigure(countText(forecast.unchanged),
                           forecast.resent > 0
                               ? tr("%1 sent once more").arg(countText(forecast.resent))
                               : tr("as they were last sent"));
    if (!isSnapshot)
        m_gone->setFigure(missingFigure, tr("only a snapshot tells"));
    else
        m_gone->setFigure(countText(forecast.gone),
                          !forecast.stage.deletions ? tr("the stage sends no deletions")
                          : forecast.wouldBeHeld
                              ? tr("held until somebody approves")
                              : tr("of %1").arg(countText(forecast.keys, "key")));
    m_basis->setText((forecast.resent > 0 ? tr(
                          "The stage's comparison has changed, so each key goes out once more. ")
                                          : QString())
                     + tr("Compared with the keys of the stage %1, from %2.")
                           .arg(qt(forecast.stage.name), qt(forecast.origin)));
}

} // namespace weir::ui
