#include "core/base/worker.h"

#include <QThread>

namespace weir {

Worker::Worker(const char *name, std::function<void(std::stop_token)> work)
    : m_thread(QThread::create(std::move(work), m_stop.get_token()))
{
    m_thread->setObjectName(name);
    m_thread->start();
}

Worker::~Worker()
{
    requestStop();
    m_thread->wait();
}

bool Worker::finished() const
{
    return m_thread->isFinished();
}

} // namespace weir
