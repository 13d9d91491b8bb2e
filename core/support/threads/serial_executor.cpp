#include "core/support/threads/serial_executor.h"

#include <QAbstractEventDispatcher>

namespace weir {

SerialExecutor::Ticket SerialExecutor::start(std::function<Result<>()> work)
{
    const auto task = std::make_shared<std::packaged_task<Result<>()>>(std::move(work));
    Ticket ticket;
    ticket.m_result = task->get_future();
    m_thread.post([task, caller = QAbstractEventDispatcher::instance()] {
        (*task)();
        caller->wakeUp();
    });
    return ticket;
}

void SerialExecutor::waitForAll()
{
    m_thread.call([] {});
}

} // namespace weir
