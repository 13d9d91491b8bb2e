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
bool isListOrMap(std::string_view value);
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

/// Walks the items of a list or a map, where `itemsOf` would cost too much.
class Items
{
public:
    struct Entry
    {
        std::string_view name; ///< Empty if the key is no text.
        std::string_view value;
        std::string_view whole; ///< The key and the value.
    };

    explicit Items(std::string_view compound);

    /// Empty at the end, or at a malformed item, after which some are left.
    std::optional<std::string_view> next();
    /// Of a map.
    std::optional<Entry> nextEntry();
    std::size_t left() const { return m_left; }

private:
    std::string_view m_rest;
    std::size_t m_left = 0;
};

/// Writes a list or a map, always in its long form.
class Writer
{
public:
    enum class Kind { List = 0xD0, Map = 0xD1 };

    /// `prefix` comes before it. `room` is the expected size of the items.
    Writer(Kind kind, std::size_t room, std::string_view prefix = {});

    void add(std::string_view items, std::size_t count = 1);
    std::size_t count() const { return m_count; }
    std::string finish();

private:
    std::string m_bytes;
    std::size_t m_start;
    std::size_t m_count = 0;
};

} // namespace weir::encoding
