#pragma once

#include "ui/live/console.h"
#include "ui/pages/page.h"

class QAction;
class QLabel;

namespace weir::ui {

class ConsumerPanel;
class EngineActions;
class EstateView;
class OverviewCharts;
class OverviewTiles;
class PipelineView;

/// The engine at work, from the general to the specific, or else the estate.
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
    void showEstate(bool isWanted);
    void redraw();
    QString problems() const;
    QString transactionMode() const;
    void peek(const dialect::Address &address);

    Console &m_console;
    const EngineActions &m_actions;
    QLabel *m_problem;
    QLabel *m_warnings;
    QLabel *m_mode;
    OverviewTiles *m_tiles;
    PipelineView *m_pipeline;
    OverviewCharts *m_charts;
    ConsumerPanel *m_consumers = nullptr;
    QAction *m_showsEstate;
    QWidget *m_engineView = nullptr;
    EstateView *m_estate = nullptr; ///< Made when it is first wanted.
};

} // namespace weir::ui
