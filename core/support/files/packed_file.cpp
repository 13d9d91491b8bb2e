#include "core/support/files/packed_file.h"

#include "core/support/error_text.h"
#include "core/support/files/text_reader.h"
#include "core/support/os/files.h"
#include "core/support/text.h"

#include <QRegularExpression>
#include <archive.h>
#include <archive_entry.h>

#define ZLIB_CONST
#include <zlib.h>

namespace weir::files {
namespace {

Failure cannotUnpack(const std::string &path, const char *cause)
{
    return fail(ErrorKind::BadInput, "Cannot unpack {}, which may be damaged or cut short: {}.",
                path, oneLine(trimmed(cause ? cause : "it cannot be decoded"), 200));
}

class PlainSource : public ByteSource
{
public:
    Result<> open(const std::string &path)
    {
        m_file.setFileName(QString::fromStdString(path));
        return openForReading(m_file);
    }

    Result<std::string> read() override
    {
        std::string piece(pieceBytes, '\0');
        const qint64 size = m_file.read(piece.data(), pieceBytes);
        if (size < 0)
            return fail(ErrorKind::BadInput, "Cannot read {}: {}.", m_file.fileName().toStdString(),
                        errorTextOf(m_file));
        piece.resize(size);
        return piece;
    }

    std::int64_t bytesRead() const override { return m_file.pos(); }

private:
    QFile m_file;
};

/// Uses zlib, because libarchive checks neither the checksum nor the length of a gzip member.
class GzipSource : public ByteSource
{
public:
    GzipSource() = default;
    Q_DISABLE_COPY_MOVE(GzipSource)
    ~GzipSource() override { inflateEnd(&m_stream); }

    Result<> open(const std::string &path)
    {
        m_path = path;
        if (inflateInit2(&m_stream, MAX_WBITS + 16) != Z_OK)
            return cannotUnpack(path, m_stream.msg);
        return m_file.open(path);
    }

    Result<std::string> read() override
    {
        std::string piece(pieceBytes, '\0');
        m_stream.next_out = reinterpret_cast<Bytef *>(piece.data());
        m_stream.avail_out = uInt(piece.size());
        while (m_stream.avail_out > 0) {
            if (m_stream.avail_in == 0) {
                WEIR_ASSIGN(m_input, m_file.read());
                m_stream.next_in = reinterpret_cast<const Bytef *>(m_input.data());
                m_stream.avail_in = uInt(m_input.size());
            }
            if (m_stream.avail_in == 0 && m_betweenMembers)
                break;
            WEIR_TRY(inflateMore());
        }
        piece.resize(piece.size() - m_stream.avail_out);
        m_unpacked += std::ssize(piece);
        WEIR_TRY(checkInflation(m_path, bytesRead(), m_unpacked));
        return piece;
    }

    std::int64_t bytesRead() const override { return m_file.bytesRead() - m_stream.avail_in; }

private:
    /// Zeros after the last member are refused too: a download that reserved its space leaves them.
    Result<> inflateMore()
    {
        const int status = inflate(&m_stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return cannotUnpack(m_path, status == Z_BUF_ERROR ? "it ends too early" : m_stream.msg);
        m_betweenMembers = status == Z_STREAM_END;
        if (m_betweenMembers)
            inflateReset(&m_stream);
        return {};
    }

    std::string m_path;
    PlainSource m_file;
    std::string m_input;
    z_stream m_stream{};
    bool m_betweenMembers = false;
    std::int64_t m_unpacked = 0;
};

/// Gives the bytes of the entry that `nextEntry` last found.
class ArchiveSource : public ByteSource
{
public:
    Result<> open(const std::string &path, Packing packing)
    {
        m_path = path;
        m_file.setFileName(QString::fromStdString(path));
        WEIR_TRY(openForReading(m_file));
        archive *reader = m_archive.get();
        if (packing == Packing::Zip) {
            // This reader needs the directory at the end, which a file that was cut short lacks.
            archive_read_support_format_zip_seekable(reader);
            archive_read_set_seek_callback(reader, seekInFile);
        } else {
            archive_read_support_filter_xz(reader);
            archive_read_support_format_raw(reader);
        }
        archive_read_set_read_callback(reader, readFromFile);
        archive_read_set_callback_data(reader, this);
        if (archive_read_open1(reader) != ARCHIVE_OK)
            return cannotUnpack(path, "nothing can be found in it");
        return {};
    }

    /// Null after the last.
    Result<archive_entry *> nextEntry()
    {
        archive_entry *entry = nullptr;
        // libarchive drops a name that the locale cannot spell.
        const int status =
            os::inUtf8Locale([&] { return archive_read_next_header(m_archive.get(), &entry); });
        if (status == ARCHIVE_EOF)
            return nullptr;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) // It warns of a name's encoding.
            return failure();
        m_declared = archive_entry_size_is_set(entry) ? archive_entry_size(entry) : -1;
        m_entryStart = archive_filter_bytes(m_archive.get(), -1);
        return entry;
    }

    Result<std::string> read() override
    {
        std::string piece(pieceBytes, '\0');
        const la_ssize_t size = archive_read_data(m_archive.get(), piece.data(), piece.size());
        if (size < 0)
            return failure();
        if (size == 0 && m_declared >= 0 && m_unpacked != m_declared)
            return cannotUnpack(m_path, "a file in it has the wrong length");
        piece.resize(size);
        m_unpacked += size;
        // A zip's entry is measured by its own bytes. An xz stream has been read into already.
        const std::int64_t packed = bytesRead() - (m_declared >= 0 ? m_entryStart : 0);
        WEIR_TRY(checkInflation(m_path, packed, m_unpacked));
        return piece;
    }

    std::int64_t bytesRead() const override { return archive_filter_bytes(m_archive.get(), -1); }
    Result<> checkDeclaredSize() const { return checkInflation(m_path, m_file.size(), m_declared); }

private:
    Failure failure() const { return cannotUnpack(m_path, archive_error_string(m_archive.get())); }

    static la_ssize_t readFromFile(archive *, void *source, const void **bytes)
    {
        auto &self = *static_cast<ArchiveSource *>(source);
        *bytes = self.m_input.data();
        return self.m_file.read(self.m_input.data(), std::ssize(self.m_input));
    }

    static la_int64_t seekInFile(archive *, void *source, la_int64_t offset, int whence)
    {
        QFile &file = static_cast<ArchiveSource *>(source)->m_file;
        const qint64 from = whence == SEEK_END ? file.size() : whence == SEEK_CUR ? file.pos() : 0;
        if (offset < -from || offset > file.size() - from || !file.seek(from + offset))
            return ARCHIVE_FATAL;
        return from + offset;
    }

    std::string m_path;
    QFile m_file;
    std::string m_input = std::string(pieceBytes, '\0');
    std::unique_ptr<archive, int (*)(archive *)> m_archive{archive_read_new(), archive_read_free};
    std::int64_t m_declared = -1;
    std::int64_t m_entryStart = 0;
    std::int64_t m_unpacked = 0;
};

std::string entryName(archive_entry *entry, std::size_t index)
{
    if (archive_entry_filetype(entry) != AE_IFREG)
        return {};
    const char *name = archive_entry_pathname_utf8(entry);
    if (!name)
        name = archive_entry_pathname(entry);
    return name ? QString::fromUtf8(name).left(1024).toStdString()
                : fmt::format("file {}", index + 1);
}

} // namespace

Packing packingOf(std::string_view firstBytes)
{
    using namespace std::string_view_literals;
    constexpr std::size_t tarMarkAt = 257;
    if (firstBytes.starts_with("\x1F\x8B"))
        return Packing::Gzip;
    if (firstBytes.starts_with("\3757zXZ\0"sv))
        return Packing::Xz;
    if (firstBytes.starts_with("PK\3\4") || firstBytes.starts_with("PK\5\6"))
        return Packing::Zip;
    if (firstBytes.starts_with("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"))
        return Packing::Compound;
    const std::string_view mark = firstBytes.substr(std::min(tarMarkAt, firstBytes.size()));
    return mark.starts_with("ustar\0"sv) || mark.starts_with("ustar  \0"sv) ? Packing::Tar
                                                                            : Packing::None;
}

Result<Packing> packingOfFile(const std::string &path)
{
    QFile file(QString::fromStdString(path));
    WEIR_TRY(openForReading(file));
    return packingOf(file.read(512).toStdString());
}

Result<std::unique_ptr<ByteSource>> openStream(const std::string &path, Packing packing)
{
    if (packing == Packing::Gzip) {
        auto source = std::make_unique<GzipSource>();
        WEIR_TRY(source->open(path));
        return source;
    }
    if (packing == Packing::Xz) {
        auto source = std::make_unique<ArchiveSource>();
        WEIR_TRY(source->open(path, packing));
        WEIR_TRY(source->nextEntry());
        return source;
    }
    auto source = std::make_unique<PlainSource>();
    WEIR_TRY(source->open(path));
    return source;
}

Result<std::vector<std::string>> zipEntries(const std::string &path)
{
    constexpr std::size_t maxEntries = 10'000;
    ArchiveSource source;
    WEIR_TRY(source.open(path, Packing::Zip));
    std::vector<std::string> names;
    while (names.size() <= maxEntries) {
        WEIR_ASSIGN(archive_entry *const entry, source.nextEntry());
        if (!entry)
            return names;
        names.push_back(entryName(entry, names.size()));
    }
    return fail(ErrorKind::BadInput, "{} holds more than {} files.", path, grouped(maxEntries));
}

Result<std::unique_ptr<ByteSource>> openZipEntry(const std::string &path, std::size_t index)
{
    auto source = std::make_unique<ArchiveSource>();
    WEIR_TRY(source->open(path, Packing::Zip));
    archive_entry *entry = nullptr;
    for (std::size_t i = 0; i <= index; ++i) {
        WEIR_ASSIGN(entry, source->nextEntry());
        if (!entry)
            return cannotUnpack(path, "it changed while it was being read");
    }
    if (archive_entry_is_encrypted(entry))
        return fail(ErrorKind::BadInput, "{} has a password. Unpack it first.", path);
    WEIR_TRY(source->checkDeclaredSize());
    return source;
}

Result<std::size_t> dataEntry(const std::string &path, const std::vector<std::string> &entries,
                              const std::string &wanted)
{
    const auto pattern = [](const char *text) {
        return QRegularExpression(text, QRegularExpression::CaseInsensitiveOption);
    };
    const auto litter = pattern(R"(^$|(^|/)(__MACOSX/|\.[^./]|thumbs\.db$|desktop\.ini$))");
    const auto notes = pattern(R"((^|/)(readme|licen[cs]e|_success|\w+sums)(\.txt)?$)"
                               R"(|\.(md|pdf|html?|docx?|md5|sha\d*|sig|asc)$)");
    std::vector<std::string> files;
    std::vector<std::string> data;
    for (const std::string &name : entries) {
        if (QString::fromStdString(name).contains(litter))
            continue;
        files.push_back(name);
        if (!QString::fromStdString(name).contains(notes))
            data.push_back(name);
    }
    if (data.empty())
        return fail(ErrorKind::BadInput, "{} holds no data file{}.", path,
                    files.empty() ? "" : ", only " + quotedNames(files));
    std::vector<std::string> chosen = data;
    if (data.size() > 1)
        std::erase_if(chosen, [&](const std::string &name) {
            return name != wanted && !name.ends_with('/' + wanted);
        });
    if (chosen.size() != 1)
        return fail(ErrorKind::BadInput,
                    "{} holds several files: {}. Name one of them with --sheet.", path,
                    quotedNames(data));
    return std::size_t(std::find(entries.begin(), entries.end(), chosen[0]) - entries.begin());
}

Result<> checkInflation(const std::string &path, std::int64_t packed, std::int64_t unpacked)
{
    constexpr std::int64_t alwaysAllowed = 64 << 20;
    constexpr std::int64_t maxRatio = 500;
    if (unpacked > alwaysAllowed && unpacked / maxRatio > packed)
        return fail(ErrorKind::BadInput,
                    "{} unpacks to more than {} times its size, which is the limit above {} MiB. "
                    "If you trust it, unpack it or save it as CSV first.",
                    path, maxRatio, alwaysAllowed >> 20);
    return {};
}

std::string quotedNames(const std::vector<std::string> &names)
{
    constexpr std::size_t maxShown = 20;
    std::vector<std::string> shown;
    shown.reserve(maxShown + 1);
    for (std::size_t i = 0; i < std::min(names.size(), maxShown); ++i)
        shown.push_back(fmt::format("'{}'", oneLine(names[i], 100)));
    if (names.size() > maxShown)
        shown.push_back(fmt::format("and {} more", names.size() - maxShown));
    return joined(shown, ", ");
}

} // namespace weir::files
