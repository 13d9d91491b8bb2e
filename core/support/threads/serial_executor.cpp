#include "core/support/threads/serial_executor.h"

#include <QAbstractEventDispatcher>

#include <utility>

namespace weir {

SerialExecutor::SerialExecutor(const char *name)
    : m_worker(name, [this](const std::stop_token &stop) { serve(stop); })
{}

// On Windows, `wakeUp` is lost on a thread that is just about to wait. `interrupt` never is.
void SerialExecutor::post(std::function<void()> step)
{
    const std::scoped_lock lock(m_mutex);
    m_steps.push_back(std::move(step));
    if (m_events && m_steps.size() == 1)
        m_events->interrupt();
}

Future<> SerialExecutor::start(std::function<Result<>()> step)
{
    Future<> done;
    post([done, step = std::move(step), caller = QAbstractEventDispatcher::instance()] {
        done.resolve(step());
        caller->interrupt();
    });
    return done;
}

void SerialExecutor::call(const std::function<void()> &step)
{
    const Future<> done;
    post([done, &step] {
        step();
        done.resolve({});
    });
    done.result();
}

void SerialExecutor::serve(const std::stop_token &stop)
{
    QAbstractEventDispatcher *events = QAbstractEventDispatcher::instance();
    {
        const std::scoped_lock lock(m_mutex);
        m_events = events;
    }
    const std::stop_callback wake(stop, [events] { events->interrupt(); });
    for (runSteps(); !stop.stop_requested(); runSteps())
        events->processEvents(QEventLoop::WaitForMoreEvents);
    runSteps();
}

// A step may run an event loop of its own and so use up the wake-up meant for the next.
void SerialExecutor::runSteps()
{
    for (std::unique_lock lock(m_mutex); !m_steps.empty(); lock.lock()) {
        const std::function<void()> step = std::move(m_steps.front());
        m_steps.pop_front();
        lock.unlock();
        step();
    }
}

} // namespace weir
