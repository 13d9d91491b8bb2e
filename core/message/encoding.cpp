#include "core/message/encoding.h"

#include <QtEndian>

#include <array>

namespace weir::encoding {
namespace {

constexpr unsigned char describedCode = 0x00;
constexpr unsigned char emptyListCode = 0x45;
constexpr unsigned char list32Code = 0xD0;
constexpr unsigned char map32Code = 0xD1;

// The high half of a type code says how long the value is (AMQP 1.0, section 1.2).
enum Category {
    Fixed0 = 0x4,
    Variable8 = 0xA,
    Variable32 = 0xB,
    Compound8 = 0xC,
    Compound32 = 0xD
};

unsigned char codeOf(std::string_view value)
{
    return value.empty() ? 0xFF : static_cast<unsigned char>(value.front());
}

int categoryOf(std::string_view value)
{
    return codeOf(value) >> 4;
}

std::size_t sizeFieldWidth(int category)
{
    return category % 2 == 0 ? 1 : 4;
}

std::size_t readSize(const char *field, std::size_t width)
{
    return width == 1 ? static_cast<unsigned char>(*field) : qFromBigEndian<quint32>(field);
}

std::optional<std::size_t> primitiveSize(std::string_view bytes)
{
    constexpr std::array<std::size_t, 6> fixedWidths = {0, 1, 2, 4, 8, 16};
    const int category = categoryOf(bytes);
    if (category < Fixed0)
        return std::nullopt;
    if (category < Variable8)
        return 1 + fixedWidths[category - Fixed0];
    const std::size_t width = sizeFieldWidth(category);
    if (bytes.size() <= width)
        return std::nullopt;
    return 1 + width + readSize(bytes.data() + 1, width);
}

std::string compound(unsigned char code, const Slices &items)
{
    constexpr std::size_t headerSize = 9;
    std::size_t size = headerSize;
    for (const std::string_view item : items)
        size += item.size();
    std::string bytes(headerSize, char(code));
    bytes.reserve(size);
    qToBigEndian(quint32(size - 5), &bytes[1]);
    qToBigEndian(quint32(items.size()), &bytes[5]);
    for (const std::string_view item : items)
        bytes += item;
    return bytes;
}

} // namespace

std::optional<std::string_view> firstValue(std::string_view bytes)
{
    std::size_t end = 0;
    for (std::size_t wanted = 1; wanted > 0;) {
        const std::string_view rest = bytes.substr(end);
        if (codeOf(rest) == describedCode) {
            ++wanted; // A descriptor comes first, then the value.
            ++end;
            continue;
        }
        const std::optional<std::size_t> size = primitiveSize(rest);
        if (!size || *size > rest.size())
            return std::nullopt;
        end += *size;
        --wanted;
    }
    return bytes.substr(0, end);
}

Items::Items(std::string_view compound)
{
    if (compound == null || codeOf(compound) == emptyListCode)
        return;
    const int category = categoryOf(compound);
    const std::size_t width = sizeFieldWidth(category);
    m_left = 1; // One that never comes.
    if ((category != Compound8 && category != Compound32) || compound.size() <= 2 * width)
        return;
    m_left = readSize(compound.data() + 1 + width, width);
    m_rest = compound.substr(1 + 2 * width);
}

std::optional<std::string_view> Items::next()
{
    const std::optional<std::string_view> item = m_left > 0 ? firstValue(m_rest) : std::nullopt;
    if (item) {
        m_rest.remove_prefix(item->size());
        --m_left;
    }
    return item;
}

std::optional<Slices> itemsOf(std::string_view compound)
{
    Items all(compound);
    Slices items;
    items.reserve(std::min(all.left(), compound.size()) + 2); // Callers often add an entry.
    while (const std::optional<std::string_view> item = all.next())
        items.push_back(*item);
    return all.left() == 0 ? std::optional(std::move(items)) : std::nullopt;
}

std::optional<std::string_view> contentOf(std::string_view value)
{
    const int category = categoryOf(value);
    if (category != Variable8 && category != Variable32)
        return std::nullopt;
    return value.substr(1 + sizeFieldWidth(category));
}

std::optional<Described> describedOf(std::string_view value)
{
    if (codeOf(value) != describedCode)
        return std::nullopt;
    const std::optional<std::string_view> descriptor = firstValue(value.substr(1));
    if (!descriptor)
        return std::nullopt;
    return Described{*descriptor, value.substr(1 + descriptor->size())};
}

std::string list(const Slices &items)
{
    return compound(list32Code, items);
}

std::string map(const Slices &keysAndValues)
{
    return compound(map32Code, keysAndValues);
}

std::string described(unsigned char code, std::string_view value)
{
    constexpr char smallUlongCode = 0x53;
    return std::string{char(describedCode), smallUlongCode, char(code)}.append(value);
}

} // namespace weir::encoding
