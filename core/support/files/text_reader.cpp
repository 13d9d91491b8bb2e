#include "core/support/files/text_reader.h"

#include "core/support/text.h"

#include <QFileInfo>
#include <unicode/ucnv.h>

namespace weir::files {

Failure errorAt(const std::string &path, std::int64_t line, std::string_view problem)
{
    return fail(ErrorKind::BadInput, "{}, line {}: {}", path, line, problem);
}

Result<> openForReading(QFile &file)
{
    const QFileInfo info(file);
    const std::string path = file.fileName().toStdString();
    if (!info.exists())
        return fail(ErrorKind::BadInput, "{}: there is no such file.", path);
    if (!info.isFile())
        return fail(ErrorKind::BadInput, "{} is not a regular file.", path);
    if (!file.open(QFile::ReadOnly))
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", path,
                    file.errorString().toStdString());
    return {};
}

TextReader::TextReader(const std::string &path)
    : m_path(path), m_file(QString::fromStdString(path)), m_converter(nullptr, ucnv_close)
{}

Result<std::unique_ptr<TextReader>> TextReader::open(const std::string &path,
                                                     const std::string &encoding)
{
    std::unique_ptr<TextReader> reader(new TextReader(path));
    WEIR_TRY(openForReading(reader->m_file));

    const ByteOrderMark mark = markOf(reader->m_file.peek(4).toStdString());
    reader->m_file.skip(qint64(mark.size));
    reader->m_encoding = mark.encoding ? mark.encoding : encoding.empty() ? "UTF-8" : encoding;
    UErrorCode status = U_ZERO_ERROR;
    reader->m_converter.reset(ucnv_open(reader->m_encoding.c_str(), &status));
    if (U_FAILURE(status))
        return fail(ErrorKind::BadInput,
                    "'{}' is not a known encoding. Usual ones are windows-1252, iso-8859-1 and "
                    "shift_jis.",
                    oneLine(encoding, 60));
    ucnv_setToUCallBack(reader->m_converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr,
                        nullptr, &status);
    return reader;
}

Result<std::string> TextReader::read()
{
    WEIR_TRY(lookAhead(1));
    return std::exchange(m_decoded, {});
}

Result<std::string_view> TextReader::lookAhead(std::size_t bytes)
{
    while (m_decoded.size() < bytes && !m_file.atEnd())
        WEIR_TRY(decodeMore());
    return m_decoded;
}

Result<> TextReader::decodeMore()
{
    constexpr qint64 pieceBytes = 64 << 10;
    const QByteArray bytes = m_file.read(pieceBytes);
    if (bytes.isEmpty())
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", m_path,
                    m_file.errorString().toStdString());
    std::u16string units(2 * bytes.size() + 8, u'\0');
    const char *source = bytes.begin();
    char16_t *target = units.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(m_converter.get(), &target, units.data() + units.size(), &source, bytes.end(),
                   nullptr, m_file.atEnd(), &status);

    QString text = std::exchange(m_heldBack, {}).append(QStringView(units.data(), target));
    if (!m_file.atEnd() && text.endsWith('\r')) { // Its line feed may start the next piece.
        text.chop(1);
        m_heldBack = '\r';
    }
    text.replace("\r\n", "\n").replace('\r', '\n');

    const qsizetype nul = text.indexOf(QChar::Null);
    m_line += QStringView(text).left(nul < 0 ? text.size() : nul).count('\n');
    if (nul >= 0 || (U_FAILURE(status) && m_encoding == "UTF-8" && bytes.contains('\0')))
        return errorAt(m_path, m_line,
                       "this is not text. Unpack an archive, and save a spreadsheet as CSV. For "
                       "UTF-16 without a byte-order mark, give --encoding utf-16le.");
    if (U_FAILURE(status))
        return errorAt(m_path, m_line,
                       fmt::format("this is not {} text. Save the file as UTF-8, or name its "
                                   "code page with --encoding, such as windows-1252.",
                                   m_encoding));
    m_decoded += text.toStdString();
    return {};
}

} // namespace weir::files
