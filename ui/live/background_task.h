#pragma once

#include "core/support/threads/worker.h"
#include <functional>
#include <memory>
#include <stop_token>

namespace weir::ui {

/// Runs one piece of work at a time off the GUI thread, and reports its result back on it.
/// Starting another, or destroying the task, discards the answer of the last. It never waits.
class BackgroundTask
{
public:
    BackgroundTask() = default;
    BackgroundTask(const BackgroundTask &) = delete;
    BackgroundTask &operator=(const BackgroundTask &) = delete;
    ~BackgroundTask() { abandon(); }

    /// `work` must own all that it uses, since it may outlive the task.
    template<typename Work, typename Done>
    void start(Work work, Done done)
    {
        launch([work = std::move(work), done = std::move(done)](const std::stop_token &stop) {
            return std::function<void()>([done, result = work(stop)] { done(result); });
        });
    }

    bool isRunning() const { return *m_isWanted; }
    /// Asks the work to end early. Its result still comes.
    void requestStop();
    void abandon();
    /// Before the program ends.
    static void waitForAll();

private:
    using Task = std::function<std::function<void()>(const std::stop_token &)>;
    void launch(Task task);

    std::weak_ptr<Worker> m_worker;
    std::shared_ptr<bool> m_isWanted = std::make_shared<bool>(); ///< GUI thread only.
};

} // namespace weir::ui
