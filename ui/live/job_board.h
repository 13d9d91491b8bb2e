#pragma once

#include "core/operations/deadletters/run/runner.h"
#include "core/support/threads/worker.h"
#include "ui/live/background_task.h"

#include <QTimer>
#include <list>

namespace weir::ui {

/// The dead-letter jobs that want attention: those that this window runs or ran, and those that
/// were interrupted. GUI thread only; nothing but the destructor waits.
class JobBoard : public QObject
{
    Q_OBJECT

public:
    struct Entry
    {
        int ticket = 0;
        deadletters::JobStatus status;
        std::optional<Error> problem;
        bool isRunning = false;
        bool isPaused = false;
        bool isCancelled = false;
    };

    explicit JobBoard(std::shared_ptr<const workspace::Workspace> workspace);
    ~JobBoard() override;

    std::vector<Entry> entries() const;
    bool isBusy() const;

    void start(const std::shared_ptr<deadletters::Preview> &preview);
    /// At the pace that the record has.
    void resume(const deadletters::JobRecord &job);
    void resumeWithoutTrial(deadletters::JobRecord job);
    void setPaused(int ticket, bool isPaused);
    void cancel(int ticket);
    void dismiss(int ticket);
    /// Ends the running jobs so that the next start offers to resume them.
    void interruptAll();

signals:
    void changed();
    void jobEnded(const weir::deadletters::JobRecord &job);

private:
    using Work = std::function<Result<>(deadletters::JobControl &, const std::stop_token &)>;

    struct Slot
    {
        Entry entry;
        deadletters::JobControl control;
        Result<> outcome; ///< The worker's until it has finished.
        std::unique_ptr<Worker> worker;
    };

    Slot &add(const deadletters::JobRecord &job);
    Slot *find(int ticket);
    void launch(const deadletters::JobRecord &job, const Work &work);
    void poll();

    std::shared_ptr<const workspace::Workspace> m_workspace;
    std::list<Slot> m_slots;
    int m_lastTicket = 0;
    QTimer m_timer;
    BackgroundTask m_lookup;
};

} // namespace weir::ui
