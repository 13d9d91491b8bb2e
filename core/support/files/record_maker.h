#pragma once

#include "core/support/files/row_reader.h"
#include "core/support/files/table_notes.h"
#include "core/support/json/node.h"

namespace weir::files {

/// Gives a table's row its key and its body, or says why its cells do not fit the header.
class RecordMaker
{
public:
    /// `names` are those of the first header, which is in `headerLine`.
    RecordMaker(const TextReader &reader, Row names, std::int64_t headerLine,
                std::vector<std::size_t> keyColumns, TableNotes &notes);

    /// For the rows below a further header. `places` are where it has each column of the first.
    void follow(const Row &header, std::int64_t line, std::vector<std::size_t> places);
    /// Overwrites `record`, whose memory so serves again.
    Result<> make(const TableRow &row, Record &record);

    /// As the bodies have them.
    const Row &names() const { return m_names; }
    /// The rest is about the last header. This is the number of cells up to its last name.
    std::size_t width() const { return m_header.width; }
    const std::vector<std::size_t> &keyPlaces() const { return m_header.keyPlaces; }
    /// Of the first record below it; 0 until there is one.
    std::int64_t firstLine() const { return m_header.firstLine; }

private:
    struct Member
    {
        std::string opening; ///< The JSON between the value before and this one.
        std::size_t place = 0;
    };

    struct Header
    {
        std::int64_t line = 0;
        std::vector<std::size_t> places;
        std::size_t width = 0;
        std::size_t cells = 0;
        std::vector<std::size_t> keyPlaces;
        std::int64_t firstLine = 0;
        std::size_t firstCells = 0;
        std::vector<Member> members;
        std::vector<std::size_t> unnamedPlaces;
    };

    template<typename... Args>
    Failure error(const TableRow &row, fmt::format_string<Args...> format, Args &&...args) const
    {
        return errorAt(m_reader.path(), row.line, fmt::format(format, std::forward<Args>(args)...));
    }

    void beginWith(const TableRow &first);
    void judgeLabels(const std::string &firstLabel);
    Result<> checkWidth(const TableRow &row) const;
    Result<> checkUnnamedCells(const TableRow &row) const;
    Result<> checkErrorCells(const TableRow &row);
    Result<std::string> keyIn(const Row &cells);
    void writeBody(const Row &cells, std::string &body) const;

    const TextReader &m_reader;
    TableNotes &m_notes;
    Row m_names;
    std::vector<std::size_t> m_keyColumns;
    Row m_keyNames;
    json::Node m_keyCells = json::Node::object();
    Header m_header;
    bool m_hasBegun = false;
    bool m_hasRowNumbers = false;
};

} // namespace weir::files
