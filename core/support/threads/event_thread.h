#pragma once

#include "core/support/threads/worker.h"

#include <deque>
#include <mutex>

class QAbstractEventDispatcher;

namespace weir {

/// A thread that runs steps in order and serves its Qt sockets and timers between them. Steps are
/// handed over through the standard library, whose locks ThreadSanitizer sees, unlike Qt's.
/// Destruction waits for all steps.
class EventThread
{
public:
    explicit EventThread(const char *name);

    void post(std::function<void()> step);
    /// Returns when the step has run.
    void call(const std::function<void()> &step);

private:
    void serve(const std::stop_token &stop);
    void runSteps();

    std::mutex m_mutex;
    std::deque<std::function<void()>> m_steps;
    QAbstractEventDispatcher *m_events = nullptr;
    Worker m_worker;
};

} // namespace weir
