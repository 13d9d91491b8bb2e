#pragma once

#include "ui/live/console.h"
#include "ui/pages/page.h"

class QAction;
class QLabel;

namespace weir::ui {

class ConsumerPanel;
class DedupePanel;
class EngineActions;
class EngineChooser;
class EngineList;
class EstateView;
class OverviewCharts;
class OverviewTiles;
class PipelineView;
class TabbedCard;

/// The engines at work, from the general to the specific, or else the estate.
class OverviewPage : public Page
{
    Q_OBJECT

public:
    OverviewPage(Console &console, const EngineActions &actions);

    QWidget *makeToolbar() override;
    void refresh() override;
    QLineEdit *filterField() const override;

signals:
    void keyWanted(const std::string &stage, const weir::dedupe::Key &key);
    void deadLettersWanted(const weir::dialect::Address &queue);

protected:
    void showEvent(QShowEvent *event) override;
    void changeEvent(QEvent *event) override;

private:
    QWidget *makeDetails();
    void turnToEngines();
    void showDetailTabs();
    void showEstate(bool isWanted);
    void redraw();
    QString problems() const;
    QString blindSpot() const;
    QString transactionMode() const;
    void peek(const dialect::Address &address);

    Console &m_console;
    const EngineActions &m_actions;
    QLabel *m_problem;
    QLabel *m_warnings;
    QLabel *m_blindSpot;
    QLabel *m_mode;
    EngineChooser *m_chooser;
    OverviewTiles *m_tiles;
    PipelineView *m_pipeline;
    OverviewCharts *m_charts;
    TabbedCard *m_details;
    ConsumerPanel *m_consumers;
    DedupePanel *m_dedupeStages;
    EngineList *m_engines;
    QAction *m_showsEstate;
    bool m_turnsToEngines = true; ///< When they appear, unless the user has chosen a view.
    QWidget *m_engineView = nullptr;
    EstateView *m_estate = nullptr; ///< Made when it is first wanted.
};

} // namespace weir::ui
