#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/message/message.h"

namespace weir::deadletters {

/// Perhaps a stand-in. All zero for a message that no bus or scan has numbered.
dialect::Position positionOf(const Message &letter);
/// The bus's, or the type of the exception that a framework has noted.
std::string reasonOf(const Message &letter);
/// Its key, or else its subject; may be empty.
std::string labelOf(const Message &letter);
/// What went wrong. The bus's own words for too many deliveries give way to the handler's.
std::string descriptionOf(const Message &letter);

/// The text with `#` in place of each id, number, time and address.
std::string masked(std::string_view text);

/// What dead letters that failed in the same way have in common.
struct Cause
{
    std::string reason;
    std::string pattern;

    static Cause of(const Message &letter);
    auto operator<=>(const Cause &) const = default;
};

/// What a search looks in: the decoded body, the ids and the properties, case-folded. Text with
/// JSON's escapes is there both as it is spelt and as it reads.
std::string searchTextOf(const Message &letter);

} // namespace weir::deadletters
