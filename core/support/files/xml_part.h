#pragma once

#include "core/support/files/byte_source.h"

#include <QIODevice>
#include <QXmlStreamReader>

#include <optional>

namespace weir::files {

/// Walks through one XML file of a workbook in bounded memory. After an error every step gives
/// false, and `finish` tells why.
class XmlPart : private QIODevice
{
public:
    XmlPart(std::string path, std::unique_ptr<ByteSource> source);

    /// Moves to the start of the next element, however deep, inside the open element at `depth`.
    bool nextInside(int depth = 0);
    int depth() const { return m_depth; }
    bool is(QStringView name) const { return m_xml.name() == name; }
    /// By its name without a prefix.
    QString attribute(QStringView name) const;
    /// Reads to the end of the element.
    QString text();
    /// The same for a string that may be in several runs. Leaves out phonetic guides.
    QString richText();

    void refuse(std::string_view problem);
    /// Reads the rest, so that the checksum is verified.
    Result<> finish();
    std::int64_t bytesRead() const { return m_source->bytesRead(); }

private:
    bool isSequential() const override { return true; }
    qint64 readData(char *bytes, qint64 maxSize) override;
    qint64 writeData(const char *, qint64) override { return -1; }
    bool step();
    void appendBounded(QString &text, QStringView more);

    std::string m_path;
    std::unique_ptr<ByteSource> m_source;
    std::string m_piece;
    std::size_t m_taken = 0;
    qint64 m_tokenBytes = 0;
    std::optional<Error> m_error;
    QXmlStreamReader m_xml;
    QXmlStreamAttributes m_attributes;
    int m_depth = 0;
};

/// Turns each `_x000D_`, which stands for a character that XML cannot hold, back into it.
QString withoutCellEscapes(const QString &text);

} // namespace weir::files
