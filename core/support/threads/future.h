#pragma once

#include "core/support/result.h"

#include <memory>
#include <optional>

namespace weir {

/// An answer that the bus has yet to give. Copies share it; all stay on the connection's thread.
template<typename T = void>
class Pending
{
public:
    static Pending of(Result<T> result)
    {
        Pending pending;
        pending.resolve(std::move(result));
        return pending;
    }

    bool ready() const { return m_result->has_value(); }
    const Result<T> &result() const { return **m_result; }

    /// The first answer stands.
    void resolve(Result<T> result) const
    {
        if (!ready())
            m_result->emplace(std::move(result));
    }

private:
    std::shared_ptr<std::optional<Result<T>>> m_result =
        std::make_shared<std::optional<Result<T>>>();
};

} // namespace weir
