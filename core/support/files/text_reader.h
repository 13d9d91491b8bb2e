#pragma once

#include "core/support/files/byte_source.h"
#include "core/support/files/record_options.h"

#include <QFile>

#include <optional>

struct UConverter;

namespace weir::files {

/// Reads a text file piece by piece, as UTF-8 with every line end turned into a line feed.
/// A packed file, known by its first bytes, gives the file in it, and a workbook gives a sheet as
/// comma-separated text. Only a caller that reads to the end learns of a wrong checksum.
class TextReader
{
public:
    /// A byte-order mark decides the encoding. Without one it is the options', or else UTF-8.
    static Result<std::unique_ptr<TextReader>> open(const std::string &path,
                                                    const RecordOptions &options = {});

    /// The next piece; empty at the end.
    Result<std::string> read();
    /// What `read` will give, up to at least `bytes` of it.
    Result<std::string_view> lookAhead(std::size_t bytes);

    const std::string &path() const { return m_path; }
    /// The name of the file inside: "x.csv" for "x.csv.gz". A sheet's ends in ".csv".
    const std::string &name() const { return m_name; }
    /// Its separator is then the comma, whatever the options say.
    bool isSheet() const { return m_isSheet; }
    /// Of the file on disk.
    std::int64_t bytesRead() const { return m_source->bytesRead(); }

private:
    using Converter = std::unique_ptr<UConverter, void (*)(UConverter *)>;

    explicit TextReader(const std::string &path);
    Result<> openSource(const std::string &sheet);
    Result<> decodeMore();
    /// Turns a piece into UTF-8. False if it has a mistake, before which it then ends.
    bool decode(std::string &piece);

    std::string m_path;
    std::string m_name;
    bool m_isSheet = false;
    std::unique_ptr<ByteSource> m_source;
    std::string m_firstPiece;
    bool m_atEnd = false;
    std::optional<Error> m_error; ///< Repeated, so that it is never taken for the end.
    Converter m_converter;
    std::string m_encoding;
    std::string m_heldBack; ///< The start of a UTF-8 character that may go on in the next piece.
    bool m_followsReturn = false;
    std::string m_decoded;
    std::int64_t m_line = 1;
};

/// An error in a user's file, in the form "PATH, line N: problem".
Failure errorAt(const std::string &path, std::int64_t line, std::string_view problem);

/// Fails unless the path names a regular file that can be read.
Result<> openForReading(QFile &file);

} // namespace weir::files
