#pragma once

#include "core/message/message.h"

namespace weir::readmodel {

// A file's place in the hierarchy, as properties of its message.
constexpr const char *agencyProperty = "Agency";
constexpr const char *policyProperty = "Policy";
constexpr const char *documentProperty = "Document";

/// Stored as numbers.
enum class Kind { Document = 0, Record = 1 };

/// Where a message stands in the read model. A newer one for the same place replaces it.
struct Place
{
    Kind kind = Kind::Document;
    std::string folder; ///< "agency/policy", or a record's process.
    std::string name;

    std::string path() const { return folder.empty() ? name : folder + '/' + name; }
};

/// Empty unless the message is a file.
std::optional<Place> documentPlaceOf(const Message &message);

} // namespace weir::readmodel
