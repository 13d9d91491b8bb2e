#pragma once

#include "ui/pages/simulator/player.h"

#include <QFrame>

class QAction;
class QBoxLayout;
class QCheckBox;
class QComboBox;
class QLabel;

namespace weir::ui {

class ValueSlider;

/// What a presenter works: the preset, the clock, the mishaps and the sliders.
class ControlPanel : public QFrame
{
    Q_OBJECT

public:
    explicit ControlPanel(Player &player);

signals:
    void presetChosen(bool isAboutSteps);

protected:
    void changeEvent(QEvent *event) override;

private:
    QBoxLayout *makeCommands();
    QBoxLayout *makeSliders();
    QAction *addCommand(QBoxLayout &row, const char *name, const QString &text, const char *key,
                        const std::function<void()> &act);
    void applySliders();
    void showScenario();
    void showState();

    Player &m_player;
    QComboBox *m_presets;
    QLabel *m_story;
    QLabel *m_clock;
    QAction *m_pause = nullptr;
    QAction *m_outage = nullptr;
    QAction *m_replay = nullptr;
    ValueSlider *m_arrival;
    ValueSlider *m_syncWorkers;
    ValueSlider *m_consumers;
    ValueSlider *m_failure;
    ValueSlider *m_service;
    ValueSlider *m_deliveries;
    QCheckBox *m_retries;
    QCheckBox *m_isFixed;
};

} // namespace weir::ui
