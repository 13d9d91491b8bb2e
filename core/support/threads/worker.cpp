#include "core/support/threads/worker.h"

#include <QThread>

#include <tuple>
#include <utility>

namespace weir {

Worker::Worker(const char *name, std::function<void(std::stop_token)> work)
{
    m_thread.reset(QThread::create([this, work = std::move(work)]() mutable {
        std::exchange(work, {})(m_stop.get_token());
        m_finished = true;
    }));
    m_thread->setObjectName(name);
    m_thread->start();
}

bool Worker::waitFor(std::chrono::milliseconds timeout) const
{
    return m_thread->wait(QDeadlineTimer(timeout)) && finished();
}

Worker::~Worker()
{
    requestStop();
    m_thread->wait();
    std::ignore = m_finished.load(); // ThreadSanitizer cannot see that Qt has waited.
}

} // namespace weir
