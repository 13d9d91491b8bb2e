#pragma once

#include "core/message/value.h"
#include "core/support/json/node.h"

namespace weir::bodies {

/// For reading: what JSON has no type for becomes text.
json::Node toJson(const Value &value);
/// The same, and lists and maps become arrays and objects.
json::Node treeOf(std::string_view encodedValue, int depth = 0);

} // namespace weir::bodies
