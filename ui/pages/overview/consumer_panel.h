#pragma once

#include "ui/live/console.h"

#include <QWidget>

class QGridLayout;
class QLabel;
class QPushButton;
class QSpinBox;

namespace weir::ui {

class StageControls;
class StatusPill;

/// A row for each consumer, with its figures and its controls.
class ConsumerPanel : public QWidget
{
    Q_OBJECT

public:
    ConsumerPanel(const Console &console, StageControls &controls);

    void refresh();
    void focusOn(const std::string &consumer);

signals:
    void messagesWanted(const weir::dialect::Address &address);

private:
    struct Row
    {
        const project::ConsumerSettings *settings;
        StatusPill *state;
        QLabel *rate;
        std::array<QLabel *, 3> latencies;
        QLabel *retries;
        QPushButton *deadLetters;
        QLabel *mode;
        QLabel *busy;
        QSpinBox *concurrency;
        QTimer *choosing; ///< Runs while more steps of the concurrency may follow.
        QPushButton *pause;
    };

    void build();
    void addHeadings(QGridLayout &grid);
    void addRow(QGridLayout &grid, const project::ConsumerSettings &settings);
    void refresh(const Row &row);

    const Console &m_console;
    StageControls &m_controls;
    std::vector<Row> m_rows;
};

} // namespace weir::ui
