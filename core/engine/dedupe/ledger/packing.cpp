#include "core/engine/dedupe/ledger/packing.h"

#include "core/support/text.h"

#include <algorithm>

namespace weir::ledger {
namespace {

constexpr std::size_t longestKey = 4 << 10;
constexpr std::size_t longestValue = 1 << 10;
/// An entry that has grown so large gets only the names of further fields, and then no more.
constexpr std::size_t roomForValues = 32 << 10;
constexpr std::size_t roomForNames = 56 << 10;

void putNumber(std::string &bytes, std::uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        bytes += char(number | 0x80);
    bytes += char(number);
}

/// The length is one too high, since 0 stands for no text.
void putText(std::string &bytes, std::string_view text, std::size_t longest)
{
    std::string cut;
    if (text.size() > longest) {
        cut = shortened(text, longest);
        text = cut;
    }
    putNumber(bytes, text.size() + 1);
    bytes += text;
}

void putOptional(std::string &bytes, const std::string *text, std::size_t longest)
{
    text ? putText(bytes, *text, longest) : putNumber(bytes, 0);
}

struct Unpacker
{
    std::string_view &rest;
    bool isSound = true;

    /// Small enough for a time that can be shown, and for sums.
    std::int64_t number()
    {
        std::int64_t value = 0;
        for (int shift = 0; shift < 49 && !rest.empty(); shift += 7) {
            const auto byte = std::uint8_t(rest.front());
            rest.remove_prefix(1);
            value |= std::int64_t(byte & 0x7F) << shift;
            if (byte < 0x80)
                return value;
        }
        isSound = false;
        return 0;
    }

    std::optional<std::string> text()
    {
        const std::int64_t length = number() - 1;
        isSound = isSound && length <= std::ssize(rest);
        if (!isSound || length < 0)
            return std::nullopt;
        std::string value(rest.substr(0, length));
        rest.remove_prefix(length);
        return value;
    }
};

} // namespace

void packEntry(std::string &chunk, const EntryView &entry)
{
    const std::size_t start = chunk.size();
    putNumber(chunk, std::uint64_t(entry.change));
    putNumber(chunk, std::clamp<std::int64_t>(toUnixMs(entry.time), 0, INT64_MAX >> 16));
    putText(chunk, entry.key, longestKey);
    putOptional(chunk, entry.body, longestBody);
    for (const json::Difference &field : entry.fields) {
        if (chunk.size() - start > roomForNames)
            break;
        const std::size_t longest = chunk.size() - start > roomForValues ? 0 : longestValue;
        putText(chunk, field.pointer, longestPointer);
        putOptional(chunk, field.field == field.pointer ? nullptr : &field.field, longestPointer);
        putOptional(chunk, field.before ? &*field.before : nullptr, longest);
        putOptional(chunk, field.after ? &*field.after : nullptr, longest);
    }
    putNumber(chunk, 0);
}

std::optional<Entry> unpackEntry(std::string_view &chunk)
{
    Unpacker next{chunk};
    const std::int64_t change = next.number();
    if (change > std::int64_t(Change::Held))
        return std::nullopt;
    Entry entry{.change = Change(change)};
    entry.time = fromUnixMs(next.number());
    entry.key = next.text().value_or("");
    entry.body = next.text();
    while (std::optional<std::string> pointer = next.text()) {
        json::Difference &field = entry.fields.emplace_back();
        field.field = next.text().value_or(*pointer);
        field.pointer = std::move(*pointer);
        field.before = next.text();
        field.after = next.text();
    }
    return next.isSound ? std::optional(std::move(entry)) : std::nullopt;
}

std::string packFields(const std::vector<FieldCount> &fields)
{
    std::string bytes;
    for (const FieldCount &field : fields) {
        putText(bytes, field.pointer, SIZE_MAX);
        putNumber(bytes, field.records);
    }
    return bytes;
}

std::vector<FieldCount> unpackFields(std::string_view bytes)
{
    std::vector<FieldCount> fields;
    Unpacker next{bytes};
    while (std::optional<std::string> pointer = next.text())
        fields.push_back({std::move(*pointer), next.number()});
    return fields;
}

} // namespace weir::ledger
