#pragma once

#include <optional>
#include <string>

namespace weir::bodies {

// The old .NET SDK wraps a string or a byte array in the binary XML of its serializer.

enum class LegacyKind { String, Bytes };

std::optional<LegacyKind> legacyKindOf(std::string_view bytes);
/// Text comes out as UTF-8. Empty if the wrapping is cut off or has a record that we do not know.
std::optional<std::string> unwrapLegacy(std::string_view bytes, LegacyKind kind);
std::string wrapLegacy(std::string_view content, LegacyKind kind);

} // namespace weir::bodies
