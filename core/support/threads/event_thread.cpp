#include "core/support/threads/event_thread.h"

#include <QAbstractEventDispatcher>

#include <future>
#include <utility>

namespace weir {

EventThread::EventThread(const char *name)
    : m_worker(name, [this](const std::stop_token &stop) { serve(stop); })
{}

void EventThread::post(std::function<void()> step)
{
    const std::scoped_lock lock(m_mutex);
    m_steps.push_back(std::move(step));
    if (m_events && m_steps.size() == 1)
        m_events->wakeUp();
}

void EventThread::call(const std::function<void()> &step)
{
    const auto task = std::make_shared<std::packaged_task<void()>>(std::cref(step));
    std::future<void> done = task->get_future();
    post([task] { (*task)(); });
    done.get();
}

void EventThread::serve(const std::stop_token &stop)
{
    QAbstractEventDispatcher *events = QAbstractEventDispatcher::instance();
    {
        const std::scoped_lock lock(m_mutex);
        m_events = events;
    }
    const std::stop_callback wake(stop, [events] { events->wakeUp(); });
    for (runSteps(); !stop.stop_requested(); runSteps())
        events->processEvents(QEventLoop::WaitForMoreEvents);
    runSteps();
}

// A step may run an event loop of its own and so use up the wake-up meant for the next.
void EventThread::runSteps()
{
    for (std::unique_lock lock(m_mutex); !m_steps.empty(); lock.lock()) {
        const std::function<void()> step = std::move(m_steps.front());
        m_steps.pop_front();
        lock.unlock();
        step();
    }
}

} // namespace weir
