#include "core/engine/errands.h"

#include <QAbstractEventDispatcher>
#include <QThreadPool>

namespace weir::engine {

Errands::Errands() : m_thread(std::make_unique<QThreadPool>())
{
    m_thread->setObjectName("errands");
    m_thread->setMaxThreadCount(1);
}

Errands::~Errands() = default;

Errands::Ticket Errands::start(std::function<Result<>()> work)
{
    const auto task = std::make_shared<std::packaged_task<Result<>()>>(std::move(work));
    Ticket ticket;
    ticket.m_result = task->get_future();
    m_thread->start([task, caller = QAbstractEventDispatcher::instance()] {
        (*task)();
        caller->wakeUp();
    });
    return ticket;
}

void Errands::waitForAll()
{
    m_thread->waitForDone();
}

} // namespace weir::engine
