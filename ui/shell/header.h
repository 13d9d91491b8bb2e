#pragma once

#include "ui/live/console.h"
#include "ui/theme/theme.h"

#include <QFrame>

class QLabel;

namespace weir::ui {

class StatusPill;

/// Says on every page which bus this is, whether it answers, how fresh its counts are, and
/// where the engine runs.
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
    using Words = std::pair<QString, Ink>;
    /// Empty while the window's own engine is simply running or stopped.
    std::optional<Words> ownTrouble() const;
    /// Empty if there is nothing to say of other engines.
    std::optional<Words> teamState() const;
    Words runningState() const;
    /// Who is silent, after where the others run.
    Words silenceState(const std::vector<const team::EngineReport *> &missed) const;
    Words stoppedState() const;
    void showEngineState();
    void refresh();

    const Console &m_console;
    StatusPill *m_connection;
    StatusPill *m_engineState;
    QLabel *m_age;
    QList<QWidget *> m_toolbars;
};

} // namespace weir::ui
