#pragma once

#include "core/operations/doctor/doctor.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"

#include <QScrollArea>
#include <QTimer>

namespace weir::ui {

/// Shows the doctor's findings as they come.
class DoctorPanel : public QScrollArea
{
    Q_OBJECT

public:
    DoctorPanel();

    void examine(const std::shared_ptr<const workspace::Workspace> &workspace);
    void probe(const std::shared_ptr<const workspace::Workspace> &workspace);
    void clear();

private:
    using Findings = Guarded<std::vector<doctor::Finding>>;

    void start(const std::function<void(const doctor::Report &, const std::stop_token &)> &work);
    void showFindings();

    std::shared_ptr<Findings> m_findings;
    QTimer m_follower;
    BackgroundTask m_task;
};

} // namespace weir::ui
