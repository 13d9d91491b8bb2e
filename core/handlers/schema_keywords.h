#pragma once

#include "core/json/node.h"

#include <functional>

// What Weir adds to Valijson's reading of a schema.
namespace weir::handlers {

/// Valijson would check `pattern` and `format` with std::regex, which knows no Unicode and
/// overflows the stack on a long text. So they go under these names, and are checked by us.
constexpr const char *ownPattern = "weir:pattern";
constexpr const char *ownFormat = "weir:format";

/// Renames those two, and refuses keywords that would be ignored in silence.
Result<> prepareKeywords(json::Node &schema);

/// Says what is wrong with a text, or nothing.
using TextRule = std::function<std::string(std::string_view text)>;
TextRule patternRule(const std::string &pattern);
TextRule formatRule(const std::string &format);

/// The keyword behind one of Valijson's messages, or one of ours.
std::string keywordBehind(std::string_view problem);

} // namespace weir::handlers
