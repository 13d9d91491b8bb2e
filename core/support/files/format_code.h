#pragma once

#include <string>
#include <vector>

namespace weir::files {

struct FormatToken
{
    enum Kind {
        Literal,
        Digit, ///< 0, # or ?
        Point,
        Comma,
        Percent,
        Exponent,
        Slash,
        General,
        Text,
        Year, ///< This and those after it make a section one for dates and times.
        Month,
        Day,
        Hour,
        Minute,
        Second,
        Elapsed, ///< [h], [m] or [s]
        HalfDay, ///< AM/PM or A/P
    };
    Kind kind;
    std::string text;
};

/// The part of a spreadsheet's number format between two semicolons.
struct FormatSection
{
    std::vector<FormatToken> tokens;
    std::string comparison; ///< As in [<=100]; empty without a condition.
    double limit = 0;

    bool has(FormatToken::Kind kind) const;
    bool isTime() const;
};

/// At least one section. Colours and the padding that aligns a column are left out.
std::vector<FormatSection> parseFormatCode(std::string_view code);
/// The code of a format that files give only by number. Dates that would follow the reader's
/// regional settings are in ISO order.
std::string_view builtInFormatCode(int id);

} // namespace weir::files
