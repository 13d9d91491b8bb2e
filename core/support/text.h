#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// All text in the core is UTF-8.
namespace weir {

std::string_view trimmed(std::string_view text);
std::string caseFolded(std::string_view text);
bool equalIgnoringCase(std::string_view a, std::string_view b);
bool isUtf8(std::string_view bytes);

struct ByteOrderMark
{
    const char *encoding = nullptr; ///< Such as "UTF-16LE"; null without a mark.
    std::size_t size = 0;
};
ByteOrderMark markOf(std::string_view bytes);
/// By its byte-order mark, or else as UTF-8. Empty if it is not valid.
std::optional<std::string> decodedText(std::string_view bytes);

/// At most `maxBytes` of the text and an ellipsis, cut between characters.
std::string shortened(std::string_view text, std::size_t maxBytes);
/// Shortened, and with control characters replaced, so that it cannot steer a terminal.
std::string oneLine(std::string_view text, std::size_t maxBytes);
std::string joined(const std::vector<std::string> &parts, std::string_view separator);

/// "48,176"
std::string grouped(std::int64_t number);
/// "1 key", "2,000 keys"
std::string counted(std::int64_t number, std::string_view noun);

std::string toHex(std::string_view bytes);
std::string toBase64(std::string_view bytes);
std::optional<std::string> fromBase64(std::string_view text);

/// Whether all of the text matches a regular expression.
bool matches(std::string_view text, const char *pattern);

} // namespace weir
