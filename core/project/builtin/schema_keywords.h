#pragma once

#include "core/support/json/node.h"

#include <functional>
#include <span>

// What Weir adds to Valijson's reading of a schema.
namespace weir::handlers {

/// Says what is wrong with a value, or nothing. Of an array or object it sees only the kind.
using ValueRule = std::function<std::string(const json::Node &value)>;

/// A keyword that we check ourselves, under a name that Valijson does not know.
struct OwnKeyword
{
    const char *name;
    ValueRule (*makeRule)(const json::Node &argument);

    std::string alias() const { return std::string("weir:") + name; }
};
std::span<const OwnKeyword> ownKeywords();

/// Renames those, and refuses keywords that would be ignored in silence.
Result<> prepareKeywords(json::Node &schema);

/// The keyword behind one of Valijson's messages, or one of ours.
std::string keywordBehind(std::string_view problem);

} // namespace weir::handlers
