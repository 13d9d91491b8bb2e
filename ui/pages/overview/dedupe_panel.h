#pragma once

#include "ui/live/console.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace weir::ui {

class StageControls;
class StatusPill;

/// A row for each dedupe stage, with its figures, where it runs, and its Pause.
class DedupePanel : public QWidget
{
    Q_OBJECT

public:
    DedupePanel(const Console &console, StageControls &controls);

    void refresh();

private:
    struct Row
    {
        std::string name;
        StatusPill *state;
        QLabel *place;
        QLabel *rate;
        QLabel *duplicates;
        QPushButton *pause;
    };

    void build();
    QString placesOf(const std::string &stage) const;

    const Console &m_console;
    StageControls &m_controls;
    std::vector<Row> m_rows;
};

} // namespace weir::ui
