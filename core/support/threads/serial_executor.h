#pragma once

#include "core/support/result.h"
#include "core/support/threads/event_thread.h"

#include <functional>
#include <future>

namespace weir {

/// Runs work beside a stage's thread, one piece at a time and in order, so that the stage need not
/// wait for the disk. Finishing a piece wakes the stage's event loop.
class SerialExecutor
{
public:
    class Ticket
    {
    public:
        bool ready() const
        {
            return m_result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        }
        const Result<> &result() const { return m_result.get(); }

    private:
        friend class SerialExecutor;
        std::shared_future<Result<>> m_result;
    };

    Ticket start(std::function<Result<>()> work);
    void waitForAll();

private:
    EventThread m_thread{"executor"};
};

} // namespace weir
