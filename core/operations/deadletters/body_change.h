#pragma once

#include "core/support/result.h"

namespace weir::deadletters {

/// A change to a part of each body. All other bytes stay as they are.
struct BodyChange
{
    // The numbers are stored.
    enum class Kind { Patch = 0, Replace = 1 };

    Kind kind = Kind::Patch;
    std::string target; ///< A JSON pointer, or the text that is replaced.
    std::string value;  ///< JSON, or text.

    /// From POINTER=JSON.
    static Result<BodyChange> parsePatch(std::string_view assignment);

    /// Fails if it could apply to no body at all.
    Result<> check() const;
    /// To a decoded body. It fails if it does not fit, in the same words for all bodies of that
    /// kind.
    Result<> applyTo(std::string &body) const;
    std::string summary() const;
};

/// What has changed, in a line.
std::string changeText(std::string_view before, std::string_view after);

} // namespace weir::deadletters
