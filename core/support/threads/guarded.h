#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

namespace weir {

/// A value that workers update and the window copies. A stalled reader builds no backlog.
template<typename T>
class Guarded
{
public:
    T copy() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_value;
    }

    /// Others see the change only once it has returned.
    template<typename Function>
    auto update(Function &&function)
    {
        const std::scoped_lock lock(m_mutex);
        m_changed.notify_all();
        return std::forward<Function>(function)(m_value);
    }

    void set(T value)
    {
        update([&value](T &own) { own = std::move(value); });
    }

    /// Or until a stop or the timeout. Gives whether the condition holds for the value.
    template<typename Condition>
    bool waitUntil(Condition condition, const std::stop_token &stop,
                   std::chrono::milliseconds timeout = std::chrono::hours(24))
    {
        std::unique_lock lock(m_mutex);
        return m_changed.wait_for(lock, stop, timeout, [&] { return condition(m_value); });
    }

private:
    mutable std::mutex m_mutex;
    std::condition_variable_any m_changed;
    T m_value{};
};

} // namespace weir
