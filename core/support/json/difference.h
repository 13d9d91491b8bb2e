#pragma once

#include "core/support/json/node.h"

#include <optional>

namespace weir::json {

struct Difference
{
    std::string pointer;
    std::optional<std::string> before; ///< Compact JSON; empty if the value was added.
    std::optional<std::string> after;  ///< Compact JSON; empty if the value was removed.
    std::string field;                 ///< The pointer with `*` for each place in an array.

    bool operator==(const Difference &other) const
    {
        return pointer == other.pointer && before == other.before && after == other.after;
    }
};

/// The innermost values that differ. The order of members does not count.
std::vector<Difference> differences(const Node &before, const Node &after);

/// Their fields, each once and sorted.
std::vector<std::string> fieldsOf(const std::vector<Difference> &differences);
/// The same, of all the innermost values.
std::vector<std::string> fieldsIn(const Node &node);

/// In one line: `price: 4 → 5, note: added "x"`.
std::string summary(const std::vector<Difference> &differences);

} // namespace weir::json
