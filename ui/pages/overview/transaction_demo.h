#pragma once

#include "ui/live/console.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QSlider;

namespace weir::ui {

class Tile;

/// Lets a presenter make completions fail, and shows what transactions are for. Demo only.
class TransactionDemo : public QWidget
{
    Q_OBJECT

public:
    explicit TransactionDemo(Console &console);

private:
    QLayout *makeControls();
    void apply();
    void refresh();

    Console &m_console;
    QCheckBox *m_fails;
    QSlider *m_share;
    QLabel *m_shareText;
    QCheckBox *m_transactions;
    Tile *m_without;
    Tile *m_with;
};

} // namespace weir::ui
