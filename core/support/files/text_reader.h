#pragma once

#include "core/support/result.h"

#include <QFile>

#include <memory>

struct UConverter;

namespace weir::files {

/// Reads a text file piece by piece, as UTF-8 with every line end turned into a line feed.
class TextReader
{
public:
    /// A byte-order mark decides the encoding. Without one it is `encoding`, or else UTF-8.
    static Result<std::unique_ptr<TextReader>> open(const std::string &path,
                                                    const std::string &encoding = {});

    /// The next piece; empty at the end.
    Result<std::string> read();
    /// What `read` will give, up to at least `bytes` of it.
    Result<std::string_view> lookAhead(std::size_t bytes);

    const std::string &path() const { return m_path; }
    std::int64_t bytesRead() const { return m_file.pos(); }

private:
    using Converter = std::unique_ptr<UConverter, void (*)(UConverter *)>;

    explicit TextReader(const std::string &path);
    Result<> decodeMore();

    std::string m_path;
    QFile m_file;
    Converter m_converter;
    std::string m_encoding;
    QString m_heldBack;
    std::string m_decoded;
    std::int64_t m_line = 1;
};

/// An error in a user's file, in the form "PATH, line N: problem".
Failure errorAt(const std::string &path, std::int64_t line, std::string_view problem);

/// Fails unless the path names a regular file that can be read.
Result<> openForReading(QFile &file);

} // namespace weir::files
