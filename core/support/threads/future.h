#pragma once

#include "core/support/result.h"

#include <atomic>
#include <memory>
#include <optional>

namespace weir {

/// A result that another thread or a bus has yet to give. Copies share it. One thread resolves it,
/// and any may read.
template<typename T = void>
class Future
{
public:
    static Future of(Result<T> result)
    {
        Future future;
        future.resolve(std::move(result));
        return future;
    }

    bool ready() const { return m_state->isReady != 0; }

    /// Waits for it without an event loop. For a bus's answer use `Connection::await`.
    const Result<T> &result() const
    {
        if (!ready())
            m_state->isReady.wait(0);
        return *m_state->result;
    }

    /// The first answer stands.
    void resolve(Result<T> result) const
    {
        if (ready())
            return;
        m_state->result.emplace(std::move(result));
        m_state->isReady = 1;
        m_state->isReady.notify_all();
    }

private:
    struct State
    {
        std::optional<Result<T>> result;
        std::atomic<int> isReady = 0; ///< The size that the system can wait on.
    };

    std::shared_ptr<State> m_state = std::make_shared<State>();
};

} // namespace weir
