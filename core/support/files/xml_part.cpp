#include "core/support/files/xml_part.h"

#include "core/support/error_text.h"
#include "core/support/text.h"

namespace weir::files {
namespace {

constexpr qint64 maxXmlToken = 4 << 20; // Excel's longest cell has 32,767 characters.
constexpr int maxXmlDepth = 32;

} // namespace

XmlPart::XmlPart(std::string path, std::unique_ptr<ByteSource> source)
    : m_path(std::move(path)), m_source(std::move(source))
{
    QIODevice::open(ReadOnly | Unbuffered);
    m_xml.setDevice(this);
}

qint64 XmlPart::readData(char *bytes, qint64 maxSize)
{
    if (m_tokenBytes > maxXmlToken)
        refuse("a value is longer than 4 MiB");
    if (!m_error && m_taken == m_piece.size()) {
        Result<std::string> piece = m_source->read();
        if (!piece)
            m_error = piece.error();
        m_piece = std::move(piece).value_or("");
        m_taken = 0;
    }
    if (m_error || m_piece.empty())
        return -1;
    const std::size_t size = m_piece.copy(bytes, maxSize, m_taken);
    m_taken += size;
    m_tokenBytes += qint64(size);
    return qint64(size);
}

bool XmlPart::step()
{
    if (m_error || m_xml.isEndDocument())
        return false;
    m_tokenBytes = 0;
    m_xml.readNext();
    m_depth += int(m_xml.isStartElement()) - int(m_xml.isEndElement());
    if (m_xml.hasError())
        refuse(fmt::format("its XML is not valid ({})", errorTextOf(m_xml)));
    else if (m_xml.isDTD() || m_depth > maxXmlDepth)
        refuse("its XML is not that of a spreadsheet");
    return !m_error;
}

bool XmlPart::nextInside(int depth)
{
    while (m_depth >= depth && step()) {
        if (m_xml.isStartElement()) {
            m_attributes = m_xml.attributes();
            return true;
        }
    }
    return false;
}

QString XmlPart::attribute(QStringView name) const
{
    for (const QXmlStreamAttribute &each : m_attributes) {
        if (each.name() == name)
            return each.value().toString();
    }
    return {};
}

void XmlPart::appendBounded(QString &text, QStringView more)
{
    text += more;
    if (text.size() > maxXmlToken)
        refuse("a value is longer than 4 MiB");
}

QString XmlPart::text()
{
    QString all;
    for (const int start = m_depth; m_depth >= start && step();) {
        if (m_xml.isCharacters())
            appendBounded(all, m_xml.text());
    }
    return all;
}

QString XmlPart::richText()
{
    QString all;
    for (const int start = m_depth; nextInside(start);) {
        if (is(u"t"))
            appendBounded(all, withoutCellEscapes(text()));
        else if (is(u"rPh"))
            text();
    }
    return all;
}

void XmlPart::refuse(std::string_view problem)
{
    if (!m_error)
        m_error = fail(ErrorKind::BadInput, "Cannot read the workbook {}: {}.", m_path,
                       oneLine(problem, 300))
                      .value();
}

Result<> XmlPart::finish()
{
    while (step()) {
    }
    if (m_error)
        return Failure(*m_error);
    return {};
}

QString withoutCellEscapes(const QString &text)
{
    constexpr qsizetype length = 7;
    if (!text.contains(u"_x"))
        return text;
    QString plain;
    for (qsizetype i = 0; i < text.size(); ++i) {
        const QStringView rest = QStringView(text).mid(i);
        bool isEscape = rest.size() >= length && rest.startsWith(u"_x") && rest[length - 1] == '_';
        const ushort unit = isEscape ? rest.mid(2, 4).toUShort(&isEscape, 16) : 0;
        plain += isEscape ? QChar(unit) : rest[0];
        i += isEscape ? length - 1 : 0;
    }
    return plain;
}

} // namespace weir::files
