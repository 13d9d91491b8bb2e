#pragma once

#include "core/operations/deadletters/history/team_view.h"
#include "ui/live/background_task.h"

#include <QObject>

namespace weir::ui {

/// The team's notes on causes, and the form that changes one. GUI thread only; nothing waits.
class CauseNotes : public QObject
{
    Q_OBJECT

public:
    CauseNotes(std::shared_ptr<const workspace::Workspace> workspace, QWidget *page);

    const deadletters::TeamView &view() const { return m_view; }
    /// It costs credits, so it is never on a timer.
    void read();
    void edit(const dialect::Address &queue, const deadletters::Cause &cause);

signals:
    void changed();
    void saved(const QString &notice);

private:
    std::shared_ptr<const workspace::Workspace> m_workspace;
    QWidget *m_page;
    deadletters::TeamView m_view;
    BackgroundTask m_reader;
};

} // namespace weir::ui
