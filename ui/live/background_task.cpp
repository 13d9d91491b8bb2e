#include "ui/live/background_task.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace weir::ui {

void BackgroundTask::requestStop()
{
    if (m_current)
        m_current->stop.request_stop();
}

void BackgroundTask::abandon()
{
    requestStop();
    if (m_current)
        m_current->isWanted = false;
}

void BackgroundTask::launch(Task task)
{
    abandon();
    m_current = std::make_shared<Run>();

    // Jobs mostly wait, so a long one must not make a short one queue for a core.
    constexpr int threads = 16;
    QThreadPool::globalInstance()->setMaxThreadCount(threads);
    QThreadPool::globalInstance()->start([run = m_current, task = std::move(task)] {
        QMetaObject::invokeMethod(QCoreApplication::instance(),
                                  [run, report = task(run->stop.get_token())] {
                                      if (std::exchange(run->isWanted, false))
                                          report();
                                  });
    });
}

} // namespace weir::ui
