#pragma once

#include <mutex>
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

    template<typename Function>
    auto update(Function &&function)
    {
        const std::scoped_lock lock(m_mutex);
        return std::forward<Function>(function)(m_value);
    }

private:
    mutable std::mutex m_mutex;
    T m_value{};
};

} // namespace weir
