#pragma once

#include "ui/live/console.h"

#include <QWidget>

class QGridLayout;
class QLabel;
class QPushButton;
class QSpinBox;

namespace weir::ui {

class StatusPill;

/// A row for each consumer, with its figures and its controls.
class ConsumerPanel : public QWidget
{
    Q_OBJECT

public:
    explicit ConsumerPanel(Console &console);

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
        QPushButton *pause;
    };

    void addHeadings(QGridLayout &grid);
    void addRow(QGridLayout &grid, const project::ConsumerSettings &settings);
    void refresh(const Row &row);
    bool isHeld(const std::string &consumer) const;

    Console &m_console;
    std::vector<Row> m_rows;
};

} // namespace weir::ui
