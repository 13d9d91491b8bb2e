#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

class QThread;

namespace weir {

/// Runs one function on a thread that can own Qt sockets. Destruction asks it to stop and waits.
class Worker
{
public:
    Worker(const char *name, std::function<void(std::stop_token)> work);
    ~Worker();

    void requestStop() { m_stop.request_stop(); }
    bool finished() const { return m_finished; }
    /// Gives whether it has finished.
    bool waitFor(std::chrono::milliseconds timeout) const;

private:
    std::stop_source m_stop;
    std::atomic<bool> m_finished = false;
    std::unique_ptr<QThread> m_thread;
};

} // namespace weir
