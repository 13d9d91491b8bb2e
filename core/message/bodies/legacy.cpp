#include "core/message/bodies/legacy.h"

#include <QStringDecoder>
#include <QtEndian>

namespace weir::bodies {
namespace {

// The odd code after each of these is the same record, and also ends the element. The first three
// are each followed by their forms with a length of two and of four bytes.
enum Record : unsigned char {
    EndElement = 0x01,
    Zero = 0x80,
    One = 0x82,
    False = 0x84,
    True = 0x86,
    Utf8 = 0x98,
    Bytes = 0x9E,
    Empty = 0xA8,
    Utf16 = 0xB6,
};

const std::string &prefixOf(LegacyKind kind)
{
    static const std::string space = "\x08\x33http://schemas.microsoft.com/2003/10/Serialization/";
    static const std::string string = "@\x06string" + space;
    static const std::string bytes = std::string("@\x0C") + "base64Binary" + space;
    return kind == LegacyKind::String ? string : bytes;
}

std::optional<std::string> takeSized(std::string_view &rest, int code, Record family)
{
    const std::size_t width = std::size_t(1) << ((code - family) / 2);
    std::array<char, 4> field{};
    rest.copy(field.data(), width);
    const std::size_t size = qFromLittleEndian<quint32>(field.data());
    if (rest.size() < width + size)
        return std::nullopt;
    const std::string_view content = rest.substr(width, size);
    rest.remove_prefix(width + size);
    if (family != Utf16)
        return std::string(content);
    return QString(QStringDecoder(QStringDecoder::Utf16LE).decode(content)).toStdString();
}

std::optional<std::string> takeContent(std::string_view &rest, int code)
{
    for (const Record family : {Utf8, Bytes, Utf16}) {
        if (code >= family && code < family + 6)
            return takeSized(rest, code, family);
    }
    for (const auto &[record, text] :
         {std::pair(Zero, "0"), std::pair(One, "1"), std::pair(False, "false"),
          std::pair(True, "true"), std::pair(Empty, "")}) {
        if ((code & ~1) == record)
            return text;
    }
    return code == EndElement ? std::optional("") : std::nullopt;
}

} // namespace

std::optional<LegacyKind> legacyKindOf(std::string_view bytes)
{
    for (const LegacyKind kind : {LegacyKind::String, LegacyKind::Bytes}) {
        if (bytes.starts_with(prefixOf(kind)))
            return kind;
    }
    return std::nullopt;
}

std::optional<std::string> unwrapLegacy(std::string_view bytes, LegacyKind kind)
{
    std::string content;
    for (std::string_view rest = bytes.substr(prefixOf(kind).size()); !rest.empty();) {
        const int code = static_cast<unsigned char>(rest.front());
        rest.remove_prefix(1);
        const std::optional<std::string> part = takeContent(rest, code);
        if (!part)
            break;
        content += *part;
        if (code % 2 == 1)
            return content;
    }
    return std::nullopt;
}

std::string wrapLegacy(std::string_view content, LegacyKind kind)
{
    std::string record(5, char((kind == LegacyKind::String ? Utf8 : Bytes) + 5));
    qToLittleEndian(quint32(content.size()), &record[1]);
    return prefixOf(kind) + record.append(content);
}

} // namespace weir::bodies
