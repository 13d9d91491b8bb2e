#pragma once

#include "ui/live/console.h"

#include <QFrame>

class QLabel;

namespace weir::ui {

class StatusPill;

/// Says on every page which bus this is, whether it answers, how fresh its counts are, and
/// whether the engine runs.
class Header : public QFrame
{
    Q_OBJECT

public:
    explicit Header(const Console &console);

    void addToolbar(QWidget *toolbar);
    void showToolbar(int index);
    QSize minimumSizeHint() const override;

private:
    bool hasStageIn(metrics::StageStatus::State state) const;
    void showEngineState();
    void refresh();

    const Console &m_console;
    StatusPill *m_connection;
    StatusPill *m_engineState;
    QLabel *m_age;
    QList<QWidget *> m_toolbars;
};

} // namespace weir::ui
