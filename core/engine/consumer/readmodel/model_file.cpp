#include "core/engine/consumer/readmodel/model_file.h"

#include <QRegularExpression>

#include <algorithm>

namespace weir::readmodel {
namespace {

// An entry's digest is that of the newest content that any step has seen.
constexpr storage::Format format{"read model", 0x5765526d, 1, R"(
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL,
        enqueued INTEGER NOT NULL, digest BLOB NOT NULL, UNIQUE (kind, folder, name));
    CREATE TABLE steps (
        entry INTEGER NOT NULL, consumer TEXT NOT NULL, validates INTEGER NOT NULL,
        state INTEGER NOT NULL, detail TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, digest BLOB NOT NULL,
        PRIMARY KEY (entry, consumer)) WITHOUT ROWID;
    CREATE TABLE contents (
        entry INTEGER PRIMARY KEY, enqueued INTEGER NOT NULL, sequence INTEGER NOT NULL,
        body BLOB NOT NULL);
    CREATE VIRTUAL TABLE search USING fts5(path, text, tokenize = 'unicode61 remove_diacritics 2');
)"};

constexpr QChar wordBreak(0x200B);

} // namespace

Result<std::unique_ptr<storage::Database>> openModelFile(const std::string &path,
                                                         storage::Database::Check check)
{
    return storage::Database::open(path, format, check);
}

std::string withWordBreaks(std::string_view text)
{
    // All such characters have three bytes or more.
    if (std::ranges::none_of(text, [](unsigned char byte) { return byte >= 0xE0; }))
        return std::string(text);
    static const QRegularExpression unspaced(
        R"(([\x{3040}-\x{30FF}\x{3400}-\x{9FFF}\x{0E00}-\x{0E7F}]))");
    return QString::fromUtf8(text)
        .replace(unspaced, wordBreak + QString("\\1") + wordBreak)
        .toStdString();
}

std::string withoutWordBreaks(std::string_view text)
{
    return QString::fromUtf8(text).remove(wordBreak).toStdString();
}

} // namespace weir::readmodel
