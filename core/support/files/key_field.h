#pragma once

#include "core/support/json/node.h"

#include <optional>
#include <string>
#include <vector>

namespace weir::files {

/// Which of the names is the key: the exact one, or else the first in another letter case.
std::optional<std::size_t> findKeyField(const std::vector<std::string> &names,
                                        const std::string &keyField);

/// The member of that name, or else what the field names as a JSON pointer, in any letter case.
/// Null if there is none.
const json::Node *findKeyValue(const json::Node &record, const std::string &keyField);

/// The key of a record, from the fields that `RecordOptions::keyFields` names. Each part is
/// trimmed, and two different lists of parts never give one key. An error says what is wrong with
/// the record.
Result<std::string> keyOf(const json::Node &record, const std::vector<std::string> &keyFields);

/// The members of a record, then the text and numbers in its inner objects as pointers.
std::vector<std::string> fieldNamesOf(const json::Node &record);

/// "'id', 'name' and 3 more", for an error message.
std::string listOfNames(const std::vector<std::string> &names);

} // namespace weir::files
