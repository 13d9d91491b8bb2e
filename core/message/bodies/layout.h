#pragma once

#include <string>

namespace weir::bodies {

enum class View { Json, Xml, Text, Hex };

/// The richest view that the bytes allow.
View bestViewOf(std::string_view bytes);

/// Text for people. JSON and XML get line breaks and indentation, and no token changes. It may end
/// early, but only after `enough` bytes.
std::string laidOut(std::string_view bytes, View view, std::size_t enough = std::string::npos);

} // namespace weir::bodies
