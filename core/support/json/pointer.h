#pragma once

#include "core/support/json/node.h"

#include <optional>
#include <span>

namespace weir::json {

/// The steps of a JSON pointer (RFC 6901), unescaped.
using Pointer = std::vector<std::string>;

/// Refuses the empty pointer too: it names the whole document.
std::optional<Pointer> parsePointer(std::string_view text);
std::string pointerStep(std::string_view name);

/// Removes what the pointer names, and gives whether there was any. The step `*` stands for every
/// item or member. An array item becomes null, so that the items after it keep their places.
bool erase(Node &node, std::span<const std::string> steps);

/// The part of a valid text that spells the value. Empty if the pointer leads nowhere. Of two
/// members with one name it is the last, which most readers take.
std::optional<std::string_view> spellingAt(std::string_view validJson, const Pointer &pointer);

/// Null if the text is no pointer, or leads nowhere.
const Node *valueAt(const Node &root, std::string_view pointer);

} // namespace weir::json
