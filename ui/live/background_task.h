#pragma once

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

    bool isRunning() const { return m_current && m_current->isWanted; }
    /// Asks the work to end early. Its result still comes.
    void requestStop();
    void abandon();

private:
    using Task = std::function<std::function<void()>(const std::stop_token &)>;
    struct Run
    {
        std::stop_source stop;
        bool isWanted = true; ///< GUI thread only.
    };

    void launch(Task task);

    std::shared_ptr<Run> m_current;
};

} // namespace weir::ui
