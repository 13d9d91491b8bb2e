#pragma once

#include "core/base/result.h"

#include <memory>
#include <string_view>

namespace weir {
class Message;
}

namespace weir::filter {

struct Expression;

constexpr std::size_t maxLength = 4096;
constexpr int maxNesting = 64;

/// A Service Bus SQL filter. Immutable, so threads may share it.
class Filter
{
public:
    /// An error names the column at which the text stops making sense.
    static Result<Filter> parse(std::string_view text);

    /// Only true selects; unknown does not. Fails if the filter cannot be evaluated on this
    /// message.
    Result<bool> selects(const Message &message) const;

private:
    explicit Filter(std::shared_ptr<const Expression> root) : m_root(std::move(root)) {}

    std::shared_ptr<const Expression> m_root;
};

} // namespace weir::filter
