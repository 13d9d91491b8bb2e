#include "core/support/files/text_reader.h"

#include "core/support/error_text.h"
#include "core/support/files/packed_file.h"
#include "core/support/files/workbook.h"
#include "core/support/text.h"

#include <QFileInfo>
#include <unicode/ucnv.h>

#include <cstring>

namespace weir::files {
namespace {

/// Where the last character starts, if it is of several bytes. Otherwise the text's size.
std::size_t startOfWideEnding(std::string_view utf8)
{
    for (std::size_t back = 1; back <= std::min<std::size_t>(3, utf8.size()); ++back) {
        const int kind = utf8[utf8.size() - back] & 0xC0;
        if (kind != 0x80)
            return utf8.size() - (kind == 0xC0 ? back : 0);
    }
    return utf8.size();
}

void unifyLineEnds(std::string &text)
{
    std::size_t from = text.find('\r');
    if (from == std::string::npos)
        return;
    std::size_t to = from;
    while (from < text.size()) {
        if (text[from + 1] == '\n')
            ++from;
        text[from] = '\n';
        const std::size_t size = std::min(text.find('\r', from), text.size()) - from;
        std::memmove(&text[to], &text[from], size);
        from += size;
        to += size;
    }
    text.resize(to);
}

// std::count takes ten times as long.
std::int64_t lineFeedsIn(std::string_view text)
{
    std::int64_t count = 0;
    for (std::size_t at = text.find('\n'); at != std::string_view::npos;
         at = text.find('\n', at + 1))
        ++count;
    return count;
}

} // namespace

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
        return fail(
            ErrorKind::BadInput,
            "{} is not a regular file. To send from a pipe, pipe it in and give - as the path.",
            path);
    if (!file.open(QFile::ReadOnly))
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", path, errorTextOf(file));
    return {};
}

TextReader::TextReader(const std::string &path) : m_path(path), m_converter(nullptr, ucnv_close) {}

Result<> TextReader::openSource(const std::string &sheet)
{
    WEIR_ASSIGN(const Packing packing, packingOfFile(m_path));
    if (packing == Packing::Compound)
        return fail(ErrorKind::BadInput,
                    "{} is an old .xls workbook, or an office document with a password. Save it as "
                    ".xlsx without a password, or as CSV.",
                    m_path);
    const QFileInfo file(QString::fromStdString(m_path));
    if (packing != Packing::Zip) {
        const bool hasPackedSuffix = matches(file.suffix().toLower().toStdString(), "gz|gzip|xz");
        m_name = (hasPackedSuffix ? file.completeBaseName() : file.fileName()).toStdString();
        WEIR_ASSIGN(m_source, openStream(m_path, packing));
        return {};
    }
    WEIR_ASSIGN(const std::vector<std::string> entries, zipEntries(m_path));
    m_isSheet = isOfficeDocument(entries);
    if (m_isSheet) {
        m_name = file.completeBaseName().toStdString() + ".csv";
        WEIR_ASSIGN(m_source, openSheet(m_path, entries, sheet));
        return {};
    }
    WEIR_ASSIGN(const std::size_t index, dataEntry(m_path, entries, sheet));
    m_name = entries[index].substr(entries[index].rfind('/') + 1);
    WEIR_ASSIGN(m_source, openZipEntry(m_path, index));
    return {};
}

Result<std::unique_ptr<TextReader>> TextReader::open(const std::string &path,
                                                     const RecordOptions &options)
{
    std::unique_ptr<TextReader> reader(new TextReader(path));
    WEIR_TRY(reader->openSource(options.sheet));
    WEIR_ASSIGN(reader->m_firstPiece, reader->m_source->read());
    if (const Packing inner = packingOf(reader->m_firstPiece); inner != Packing::None)
        return fail(ErrorKind::BadInput, "{} {}. Unpack it first.", path,
                    inner == Packing::Tar ? "is a tar archive"
                                          : "holds another archive or a workbook");

    const ByteOrderMark mark = markOf(reader->m_firstPiece);
    reader->m_firstPiece.erase(0, mark.size);
    const std::string encoding = reader->m_isSheet ? "" : options.encoding;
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
    while (m_decoded.size() < bytes && !m_atEnd && !m_error) {
        if (const Result<> outcome = decodeMore(); !outcome)
            m_error = outcome.error();
    }
    if (m_error)
        return Failure(*m_error);
    return m_decoded;
}

bool TextReader::decode(std::string &piece)
{
    const bool isMeantAsUtf8 = ucnv_getType(m_converter.get()) == UCNV_UTF8;
    if (isMeantAsUtf8) {
        piece.insert(0, m_heldBack);
        const std::size_t size = m_atEnd ? piece.size() : startOfWideEnding(piece);
        m_heldBack = piece.substr(size);
        piece.resize(size);
        if (isUtf8(piece))
            return true;
    }
    std::u16string units(2 * piece.size() + 8, u'\0');
    const char *source = piece.data();
    char16_t *target = units.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(m_converter.get(), &target, units.data() + units.size(), &source,
                   source + piece.size(), nullptr, m_atEnd || isMeantAsUtf8, &status);
    piece = QStringView(units.data(), target).toUtf8().toStdString();
    return U_SUCCESS(status);
}

Result<> TextReader::decodeMore()
{
    std::string text = std::exchange(m_firstPiece, {});
    if (text.empty()) {
        WEIR_ASSIGN(text, m_source->read());
    }
    m_atEnd = text.empty();
    const bool isBinary = m_encoding == "UTF-8" && text.find('\0') != std::string::npos;
    const bool isSound = decode(text);
    // A return and its line feed may lie in two pieces.
    if (!text.empty() && std::exchange(m_followsReturn, text.ends_with('\r'))
        && text.starts_with('\n'))
        text.erase(0, 1);
    unifyLineEnds(text);

    const std::size_t nul = text.find('\0');
    m_line += lineFeedsIn(std::string_view(text).substr(0, nul));
    if (nul != std::string::npos || isBinary)
        return errorAt(m_path, m_line,
                       "this is not text, nor a .gz, .xz, .zip or .xlsx file. For "
                       "UTF-16 without a byte-order mark, give --encoding utf-16le.");
    if (!isSound)
        return errorAt(m_path, m_line,
                       fmt::format("this is not {} text. Save the file as UTF-8, or name its "
                                   "code page with --encoding, such as windows-1252.",
                                   m_encoding));
    m_decoded = m_decoded.empty() ? std::move(text) : std::move(m_decoded) + text;
    return {};
}

} // namespace weir::files
