#include "ui/live/background_task.h"

#include <QCoreApplication>

#include <list>

namespace weir::ui {

namespace {

/// Abandoned work goes on until it notices, so its worker outlives its task.
std::list<std::shared_ptr<Worker>> &workers()
{
    static std::list<std::shared_ptr<Worker>> all;
    return all;
}

} // namespace

void BackgroundTask::waitForAll()
{
    workers().clear();
}

void BackgroundTask::requestStop()
{
    if (const std::shared_ptr<Worker> worker = m_worker.lock())
        worker->requestStop();
}

void BackgroundTask::abandon()
{
    requestStop();
    *m_isWanted = false;
}

void BackgroundTask::launch(Task task)
{
    abandon();
    workers().remove_if(std::mem_fn(&Worker::finished));
    m_isWanted = std::make_shared<bool>(true);
    m_worker = workers().emplace_back(std::make_shared<Worker>(
        "task", [isWanted = m_isWanted, task = std::move(task)](const std::stop_token &stop) {
            QMetaObject::invokeMethod(QCoreApplication::instance(),
                                      [isWanted, report = task(stop)] {
                                          if (std::exchange(*isWanted, false))
                                              report();
                                      });
        }));
}

} // namespace weir::ui
