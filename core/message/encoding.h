#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Finds the boundaries of encoded AMQP values without decoding them.
///
/// Proton's codec cannot serve here: it stops at 65,535 values, and encoding what it decoded
/// changes widths. Working on slices keeps every value that we do not touch byte for byte.
namespace weir::encoding {

using Slices = std::vector<std::string_view>;

constexpr std::string_view null = "@"; // 0x40

/// The first whole value of `bytes`.
std::optional<std::string_view> firstValue(std::string_view bytes);
/// The items of a list, or the keys and values of a map in turn. Null has none.
std::optional<Slices> itemsOf(std::string_view compound);
/// The content of a whole string, symbol or binary.
std::optional<std::string_view> contentOf(std::string_view value);

struct Described
{
    std::string_view descriptor;
    std::string_view value;
};
std::optional<Described> describedOf(std::string_view value);

std::string list(const Slices &items);
std::string map(const Slices &keysAndValues);
std::string described(unsigned char code, std::string_view value);

} // namespace weir::encoding
