#pragma once

#include "core/support/result.h"

#include <string_view>
#include <vector>

namespace weir::filter {

struct Token
{
    enum class Kind { Word, QuotedName, String, Number, Sign, End };

    Kind kind;
    std::string text; ///< Without quotes.
    std::size_t column;
};

/// The last token is always End.
Result<std::vector<Token>> tokenize(std::string_view text);

Failure errorAt(std::size_t column, std::string_view problem);

} // namespace weir::filter
