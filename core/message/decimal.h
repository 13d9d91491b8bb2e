#pragma once

#include "core/message/type_codes.h"

#include <optional>
#include <string_view>

// AMQP's decimal32, decimal64 and decimal128 are IEEE 754's, with a binary coefficient.
namespace weir::encoding {

/// With every digit that it keeps: "7.50", "1E3". Empty unless it is a finite decimal.
std::optional<std::string> decimalText(std::string_view encoded);
/// The reverse. Empty unless the type holds the number exactly.
std::optional<std::string> encodedDecimal(codes::Code code, std::string_view text);

} // namespace weir::encoding
