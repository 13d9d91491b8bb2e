#include "core/message/message.h"

#include "core/support/digest.h"
#include "core/support/text.h"

#include <QtEndian>

#include <algorithm>

namespace weir {
namespace {

using encoding::Slices;

enum SectionCode { HeaderCode = 0x70, DataCode = 0x75, ValueCode = 0x77, FooterCode = 0x78 };

struct Section
{
    int code;
    std::string_view whole;
    std::string_view value;
};

std::optional<int> sectionCode(std::string_view descriptor)
{
    constexpr std::array<std::string_view, 9> names = {"amqp:header:list",
                                                       "amqp:delivery-annotations:map",
                                                       "amqp:message-annotations:map",
                                                       "amqp:properties:list",
                                                       "amqp:application-properties:map",
                                                       "amqp:data:binary",
                                                       "amqp:amqp-sequence:list",
                                                       "amqp:amqp-value:*",
                                                       "amqp:footer:map"};
    constexpr char smallUlongCode = 0x53;
    std::int64_t code = 0;
    if (descriptor.size() == 2 && descriptor.front() == smallUlongCode)
        code = std::uint8_t(descriptor.back());
    else if (const std::optional<std::string_view> name = encoding::contentOf(descriptor))
        code = HeaderCode + (std::ranges::find(names, *name) - names.begin());
    else
        code = Value::fromEncoded(descriptor).asInteger().value_or(0);
    return code >= HeaderCode && code <= FooterCode ? std::optional(int(code)) : std::nullopt;
}

std::optional<Section> takeSection(std::string_view &bytes)
{
    const std::optional<std::string_view> whole = encoding::firstValue(bytes);
    const auto described = whole ? encoding::describedOf(*whole) : std::nullopt;
    const auto code = described ? sectionCode(described->descriptor) : std::nullopt;
    if (!code)
        return std::nullopt;
    bytes.remove_prefix(whole->size());
    return Section{*code, *whole, described->value};
}

bool isBody(int code)
{
    return code >= DataCode && code <= ValueCode;
}

bool isWellFormed(const Section &section)
{
    if (section.code == DataCode)
        return section.value == encoding::null || encoding::contentOf(section.value);
    if (isBody(section.code))
        return true;
    encoding::Items items(section.value);
    while (items.next()) {
    }
    return items.left() == 0;
}

} // namespace

Result<Message> Message::parse(std::string_view bytes)
{
    Message message;
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t offset = bytes.size() - rest.size();
        const std::optional<Section> section = takeSection(rest);
        if (!section || !isWellFormed(*section))
            return fail(ErrorKind::BadInput, "The message has no valid section at byte {}.",
                        offset);
        const int slot = isBody(section->code)         ? int(BodySections)
                         : section->code == FooterCode ? int(Footer)
                                                       : section->code - HeaderCode;
        if (slot != BodySections && !message.m_sections[slot].empty())
            return fail(ErrorKind::BadInput, "The message repeats a section at byte {}.", offset);
        message.m_sections[slot] += section->whole;
    }
    return message;
}

Message Message::withBody(std::string_view bytes)
{
    Message message;
    message.setHeader(HeaderField::Durable, Value::boolean(true));
    message.setBody(bytes);
    return message;
}

std::string Message::encode() const
{
    std::string bytes;
    bytes.reserve(size());
    for (const std::string &section : m_sections)
        bytes += section;
    return bytes;
}

std::size_t Message::size() const
{
    std::size_t total = 0;
    for (const std::string &section : m_sections)
        total += section.size();
    return total;
}

Message::Body Message::body() const
{
    Body body;
    std::string_view rest = m_sections[BodySections];
    while (const std::optional<Section> section = takeSection(rest)) {
        const std::optional<std::string_view> content = encoding::contentOf(section->value);
        if (!content && section->value != encoding::null)
            return {m_sections[BodySections], true};
        body.bytes += content.value_or("");
    }
    return body;
}

std::uint64_t Message::fingerprint() const
{
    quint64 hash = 0;
    for (const Slot slot : {Fields, ApplicationProperties, BodySections})
        hash = qFromLittleEndian<quint64>(Digest::of(m_sections[slot], hash).bytes.data());
    return hash;
}

void Message::setBody(std::string_view bytes)
{
    std::string_view old = m_sections[BodySections];
    const std::optional<Section> first = takeSection(old);
    const bool isValue = first && first->code == ValueCode && encoding::contentOf(first->value);
    const bool isText = isValue && Value::fromEncoded(first->value).kind() == Value::Kind::Text;
    m_sections[BodySections] =
        encoding::described(isValue ? ValueCode : DataCode,
                            (isText ? Value::text(bytes) : Value::binary(bytes)).encoded());
}

Slices Message::dataSections() const
{
    Slices contents;
    std::string_view rest = m_sections[BodySections];
    while (const std::optional<Section> section = takeSection(rest)) {
        if (section->code == DataCode)
            contents.push_back(encoding::contentOf(section->value).value_or(""));
    }
    return contents;
}

void Message::setAnnotation(std::string_view name, const Value &value)
{
    setEntry(Annotations, Value::symbol(name), value);
}

void Message::setProperty(std::string_view name, const Value &value)
{
    setEntry(ApplicationProperties, Value::text(name), value);
}

Properties Message::entries(Slot slot) const
{
    const auto section = encoding::describedOf(m_sections[slot]);
    return section ? propertiesOf(section->value) : Properties();
}

encoding::Items Message::items(Slot slot) const
{
    const std::optional<encoding::Described> section = encoding::describedOf(m_sections[slot]);
    return encoding::Items(section ? section->value : encoding::null);
}

encoding::Writer Message::writerFor(Slot slot, std::size_t moreBytes) const
{
    using Kind = encoding::Writer::Kind;
    return {slot == Header || slot == Fields ? Kind::List : Kind::Map,
            m_sections[slot].size() + moreBytes, encoding::described(HeaderCode + int(slot), {})};
}

Value Message::item(Slot slot, std::size_t index) const
{
    encoding::Items all = items(slot);
    if (index >= all.left())
        return {};
    for (; index > 0; --index)
        all.next();
    return Value::fromEncoded(all.next().value_or(encoding::null));
}

void Message::setItem(Slot slot, std::size_t index, const Value &value)
{
    encoding::Writer writer = writerFor(slot, index + value.encoded().size());
    encoding::Items all = items(slot);
    for (std::size_t i = 0, count = std::max(all.left(), index + 1); i < count; ++i) {
        const std::string_view old = all.next().value_or(encoding::null);
        writer.add(i == index ? std::string_view(value.encoded()) : old);
    }
    m_sections[slot] = writer.finish();
}

std::optional<Value> Message::entry(Slot slot, std::string_view name) const
{
    std::optional<std::string_view> inOtherCase;
    for (encoding::Items all = items(slot); const auto entry = all.nextEntry();) {
        if (entry->name == name)
            return Value::fromEncoded(entry->value);
        if (!inOtherCase && equalIgnoringCase(entry->name, name))
            inOtherCase = entry->value;
    }
    return inOtherCase ? std::optional(Value::fromEncoded(*inOtherCase)) : std::nullopt;
}

void Message::setEntry(Slot slot, const Value &key, const Value &value)
{
    const std::string_view name = encoding::contentOf(key.encoded()).value_or("");
    encoding::Writer writer = writerFor(slot, key.encoded().size() + value.encoded().size());
    for (encoding::Items all = items(slot); const auto entry = all.nextEntry();) {
        if (!equalIgnoringCase(entry->name, name))
            writer.add(entry->whole, 2);
    }
    writer.add(key.encoded());
    writer.add(value.encoded());
    m_sections[slot] = writer.finish();
}

void Message::removeEntries(Slot slot, const Slices &names)
{
    const auto isUnwanted = [&names](const encoding::Items::Entry &entry) {
        return std::ranges::find(names, entry.name) != names.end();
    };
    bool hasAny = false;
    for (encoding::Items all = items(slot); const auto entry = all.nextEntry();)
        hasAny = hasAny || isUnwanted(*entry);
    if (!hasAny)
        return;
    encoding::Writer writer = writerFor(slot, 0);
    for (encoding::Items all = items(slot); const auto entry = all.nextEntry();) {
        if (!isUnwanted(*entry))
            writer.add(entry->whole, 2);
    }
    m_sections[slot] = writer.count() > 0 ? writer.finish() : std::string();
}

} // namespace weir
