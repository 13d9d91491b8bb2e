#include "core/message/encoding.h"

#include <QtEndian>

#include <array>

namespace weir::encoding {
namespace {

constexpr unsigned char describedCode = 0x00;
constexpr unsigned char emptyListCode = 0x45;
constexpr std::size_t longHeaderBytes = 9;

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

/// With its type code. 0 if it is described, or not all there.
inline std::size_t primitiveSize(std::string_view bytes)
{
    static constexpr std::array<std::size_t, 6> fixedWidths = {0, 1, 2, 4, 8, 16};
    const int category = categoryOf(bytes);
    const std::size_t width = sizeFieldWidth(category);
    std::size_t size = 0;
    if (category >= Variable8 && bytes.size() > width)
        size = 1 + width + readSize(bytes.data() + 1, width);
    else if (category >= Fixed0 && category < Variable8)
        size = 1 + fixedWidths[category - Fixed0];
    return size <= bytes.size() ? size : 0;
}

std::size_t describedSize(std::string_view bytes)
{
    std::size_t end = 0;
    for (std::size_t wanted = 1; wanted > 0;) {
        const std::string_view rest = bytes.substr(end);
        if (codeOf(rest) == describedCode) {
            ++wanted; // A descriptor comes first, then the value.
            ++end;
            continue;
        }
        const std::size_t size = primitiveSize(rest);
        if (size == 0)
            return 0;
        end += size;
        --wanted;
    }
    return end;
}

inline std::size_t firstSize(std::string_view bytes)
{
    return codeOf(bytes) == describedCode ? describedSize(bytes) : primitiveSize(bytes);
}

std::string compound(Writer::Kind kind, const Slices &items)
{
    std::size_t size = 0;
    for (const std::string_view item : items)
        size += item.size();
    Writer writer(kind, size);
    for (const std::string_view item : items)
        writer.add(item);
    return writer.finish();
}

} // namespace

std::optional<std::string_view> firstValue(std::string_view bytes)
{
    const std::size_t size = firstSize(bytes);
    return size > 0 ? std::optional(std::string_view(bytes.data(), size)) : std::nullopt;
}

bool isListOrMap(std::string_view value)
{
    const int category = categoryOf(value);
    return category == Compound8 || category == Compound32 || codeOf(value) == emptyListCode;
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
    const std::size_t size = m_left > 0 ? firstSize(m_rest) : 0;
    if (size == 0)
        return std::nullopt;
    const std::string_view item(m_rest.data(), size);
    m_rest.remove_prefix(size);
    --m_left;
    return item;
}

std::optional<Items::Entry> Items::nextEntry()
{
    const char *start = m_rest.data();
    const std::size_t keySize = m_left > 1 ? firstSize(m_rest) : 0;
    const std::size_t valueSize =
        keySize > 0 ? firstSize({start + keySize, m_rest.size() - keySize}) : 0;
    if (valueSize == 0)
        return std::nullopt;
    m_rest.remove_prefix(keySize + valueSize);
    m_left -= 2;
    return Entry{contentOf({start, keySize}).value_or(std::string_view()),
                 {start + keySize, valueSize},
                 {start, keySize + valueSize}};
}

Writer::Writer(Kind kind, std::size_t room, std::string_view prefix) : m_start(prefix.size())
{
    m_bytes.reserve(prefix.size() + longHeaderBytes + room);
    m_bytes.append(prefix).append(longHeaderBytes, char(kind));
}

void Writer::add(std::string_view items, std::size_t count)
{
    m_bytes += items;
    m_count += count;
}

std::string Writer::finish()
{
    qToBigEndian(quint32(m_bytes.size() - m_start - 5), &m_bytes[m_start + 1]);
    qToBigEndian(quint32(m_count), &m_bytes[m_start + 5]);
    return std::move(m_bytes);
}

std::optional<Slices> itemsOf(std::string_view compound)
{
    if (compound != null && !isListOrMap(compound))
        return std::nullopt;
    Items all(compound);
    Slices items;
    items.reserve(std::min(all.left(), compound.size()));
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
    value.remove_prefix(1);
    const std::size_t size = firstSize(value);
    if (size == 0)
        return std::nullopt;
    return Described{{value.data(), size}, {value.data() + size, value.size() - size}};
}

std::string list(const Slices &items)
{
    return compound(Writer::Kind::List, items);
}

std::string map(const Slices &keysAndValues)
{
    return compound(Writer::Kind::Map, keysAndValues);
}

std::string described(unsigned char code, std::string_view value)
{
    constexpr char smallUlongCode = 0x53;
    return std::string{char(describedCode), smallUlongCode, char(code)}.append(value);
}

} // namespace weir::encoding
