#include "core/engine/consumer/readmodel/reader.h"

#include "core/engine/consumer/readmodel/model_file.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace weir::readmodel {
namespace {

using storage::Rows;

constexpr std::size_t maxQueryBytes = 2000;

/// Each word as a quoted phrase, so that FTS5 sees no operator.
std::string matchExpression(const Query &query)
{
    static const QRegularExpression space(R"([\s\x00]+)",
                                          QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression searchable(R"([\p{L}\p{N}])");
    QStringList phrases;
    for (QString word :
         QString::fromStdString(withWordBreaks(query.text)).split(space).filter(searchable))
        phrases << '"' + word.replace('"', "\"\"") + '"';
    return (phrases.join(' ') + (query.lastWordIsPrefix && !phrases.empty() ? "*" : ""))
        .toStdString();
}

/// The rows have an entry's id, kind, folder, name, time and excerpt.
void visitEntries(storage::Database &database, Rows &rows, const Reader::Visitor &visit)
{
    while (rows.next()) {
        Entry entry{{Kind(rows.integer(1)), rows.bytes(2), rows.bytes(3)},
                    fromUnixMs(rows.integer(4)),
                    {},
                    withoutWordBreaks(rows.bytes(5))};
        // A failed validation stands until the newer content has passed.
        for (Rows steps = database.query(
                 "SELECT consumer, validates, state, detail, steps.digest = entries.digest"
                 " OR (validates AND state = 2)"
                 " FROM steps JOIN entries ON id = entry WHERE entry = ?",
                 rows.integer(0));
             steps.next();) {
            const bool stands = steps.integer(4) != 0;
            entry.steps.push_back({steps.bytes(0), steps.integer(1) != 0,
                                   stands ? StepState(steps.integer(2)) : StepState::Waiting,
                                   stands ? steps.bytes(3) : ""});
        }
        if (!visit(entry))
            return;
    }
}

} // namespace

Result<Reader> Reader::open(const std::string &path)
{
    Reader reader;
    if (QFileInfo::exists(QString::fromStdString(path))) {
        WEIR_ASSIGN(reader.m_database, openModelFile(path, storage::Database::Check::HeaderOnly));
    }
    return reader;
}

Result<> Reader::list(const Place &from, const Visitor &visit) const
{
    if (!m_database)
        return {};
    return m_database->read([&] {
        Rows rows = m_database->query("SELECT id, kind, folder, name, enqueued, '' FROM entries"
                                      " WHERE kind = ? AND (folder, name) >= (?, ?)"
                                      " ORDER BY folder, name",
                                      int(from.kind), from.folder, from.name);
        visitEntries(*m_database, rows, visit);
    });
}

Result<> Reader::search(const Query &query, const Visitor &visit) const
{
    if (query.text.size() > maxQueryBytes)
        return fail(ErrorKind::BadInput, "A search may have at most {} bytes.", maxQueryBytes);
    const std::string expression = matchExpression(query);
    if (!m_database || expression.empty())
        return {};
    return m_database->read([&] {
        Rows rows = m_database->query(
            "SELECT id, kind, folder, name, enqueued, snippet(search, 1, '', '', '…', 16)"
            " FROM search JOIN entries ON id = search.rowid WHERE search MATCH ? ORDER BY rank",
            expression);
        visitEntries(*m_database, rows, visit);
    });
}

Result<std::optional<Entry>> Reader::find(const Place &place) const
{
    std::optional<Entry> found;
    WEIR_TRY(list(place, [&](Entry &entry) {
        if (entry.place.folder == place.folder && entry.place.name == place.name)
            found = std::move(entry);
        return false;
    }));
    return found;
}

Result<std::optional<Body>> Reader::bodyOf(const Place &place) const
{
    std::optional<Body> body;
    if (m_database)
        WEIR_TRY(m_database->attempt([&] {
            if (Rows row = m_database->query(
                    "SELECT contents.enqueued, body FROM contents JOIN entries ON id = entry"
                    " WHERE kind = ? AND folder = ? AND name = ?",
                    int(place.kind), place.folder, place.name);
                row.next())
                body = Body{fromUnixMs(row.integer(0)), row.bytes(1)};
        }));
    return body;
}

} // namespace weir::readmodel
