#pragma once

#include "core/support/threads/future.h"
#include "core/support/threads/worker.h"

#include <deque>
#include <mutex>

class QAbstractEventDispatcher;

namespace weir {

/// A worker that runs steps in order, and serves its Qt sockets and timers between them. Steps are
/// handed over through the standard library, whose locks ThreadSanitizer sees, unlike Qt's.
/// Destruction waits for all steps.
class SerialExecutor
{
public:
    explicit SerialExecutor(const char *name);

    /// Its end wakes the caller's event loop, which must outlive it.
    Future<> start(std::function<Result<>()> step);
    /// Returns when the step has run.
    void call(const std::function<void()> &step);
    void waitForAll()
    {
        call([] {});
    }

private:
    void post(std::function<void()> step);
    void serve(const std::stop_token &stop);
    void runSteps();

    std::mutex m_mutex;
    std::deque<std::function<void()>> m_steps;
    QAbstractEventDispatcher *m_events = nullptr;
    Worker m_worker;
};

} // namespace weir
