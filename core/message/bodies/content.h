#pragma once

#include "core/message/message.h"

namespace weir::bodies {

/// What a body says, once it is out of whatever it was packed in.
struct Content
{
    enum class Wrapping { LegacyString, LegacyBytes, Gzip, Utf16, Utf16BigEndian };

    std::string bytes;
    std::vector<Wrapping> wrappings; ///< The outermost first.
    bool isRendering = false;        ///< The body is an AMQP list or map, and this is it as JSON.
    std::string problem;             ///< Why it is still packed.

    static Content of(const Message &message);
    /// For people: "gzip, decoded". Empty for a plain body.
    std::string label() const;
    /// Other content, packed as this was, so that its receiver can still read it.
    std::string pack(std::string_view replacement) const;
};

} // namespace weir::bodies
