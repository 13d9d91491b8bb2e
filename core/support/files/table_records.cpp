#include "core/support/files/table_records.h"

#include "core/support/files/key_field.h"
#include "core/support/files/table_layout.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <algorithm>
#include <set>

namespace weir::files {
namespace {

bool isBlank(const std::string &cell)
{
    return trimmed(cell).empty();
}

class Table
{
public:
    Table(const TextReader &reader, TableLayout layout, std::size_t keyColumn,
          const RecordVisitor &visit)
        : m_reader(reader), m_layout(std::move(layout)), m_keyColumn(keyColumn), m_visit(visit),
          m_parser(m_layout.delimiter), m_namedWidth(m_layout.names.size()),
          m_rowLine(m_layout.headerLine)
    {
        while (m_layout.names[m_namedWidth - 1].empty())
            --m_namedWidth;
    }

    Result<> checkHeader() const
    {
        std::set<std::string_view> seen;
        for (const std::string &name : m_layout.names) {
            if (!name.empty() && !seen.insert(name).second)
                return error(
                    fmt::format("the header has two columns named '{}'.", oneLine(name, 60)));
        }
        return {};
    }

    Result<> add(std::string_view text)
    {
        while (!text.empty()) {
            const std::string_view piece =
                text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
            text.remove_prefix(piece.size());
            const bool isTitle = m_line < m_layout.headerLine;
            m_line += piece.ends_with('\n') ? 1 : 0;
            if (!isTitle)
                WEIR_TRY(addToRow(piece));
        }
        return {};
    }

    Result<> finish()
    {
        WEIR_TRY(add("\n"));
        if (m_rowBytes > 0)
            return error("a quote that opens in this row is never closed.");
        return {};
    }

private:
    Failure error(std::string_view problem) const
    {
        return errorAt(m_reader.path(), m_rowLine, problem);
    }

    Result<> addToRow(std::string_view piece)
    {
        m_rowBytes += piece.size();
        if (m_rowBytes > maxRawRecordBytes)
            return error(fmt::format("this row does not end within {} MiB. It is too large, or a "
                                     "quote is never closed.",
                                     maxRawRecordBytes >> 20));
        if (!m_parser.add(piece))
            return error(
                "text follows a closing quote in this row. Inside quotes, write a quote twice.");
        std::optional<Row> row = m_parser.takeRow();
        if (!row)
            return {};
        if (!std::ranges::all_of(*row, isBlank) && !isHeader(*row))
            WEIR_TRY(addRecord(*row));
        m_rowLine = m_line;
        m_rowBytes = 0;
        return {};
    }

    // Joined exports repeat their header. With one column that cannot be told from a value.
    bool isHeader(const Row &row) const
    {
        return m_rowLine == m_layout.headerLine
               || (m_namedWidth > 1 && std::ranges::equal(row, m_layout.names, {}, trimmed));
    }

    Result<> addRecord(Row &row) const
    {
        const Row &names = m_layout.names;
        if (row.size() < m_namedWidth || row.size() > names.size())
            return error(fmt::format("this row has {}, and the header has {}.",
                                     counted(std::int64_t(row.size()), "field"), m_namedWidth));
        if (isBlank(row[m_keyColumn]))
            return error(fmt::format("the key '{}' is empty.", names[m_keyColumn]));

        json::Node object = json::Node::object();
        object.children.reserve(row.size());
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (!names[column].empty())
                object.add(names[column], row[column]);
            else if (!isBlank(row[column]))
                return error(fmt::format(
                    "column {} has a value, but no name in the header. Name it, or remove it.",
                    column + 1));
        }
        Record record{m_rowLine, m_reader.bytesRead(), std::move(row[m_keyColumn]),
                      json::compact(object), m_layout.headerLine - 1};
        return m_visit(record);
    }

    const TextReader &m_reader;
    TableLayout m_layout;
    std::size_t m_keyColumn;
    const RecordVisitor &m_visit;
    RowParser m_parser;
    std::size_t m_namedWidth; ///< Without the empty columns that spreadsheets leave at the end.
    std::int64_t m_line = 1;
    std::int64_t m_rowLine;
    std::size_t m_rowBytes = 0;
};

} // namespace

Result<> readTableRecords(TextReader &reader, const std::string &keyField,
                          const RecordVisitor &visit)
{
    WEIR_ASSIGN(TableLayout layout, findTableLayout(reader, keyField));
    const std::size_t keyColumn = *findKeyField(layout.names, keyField);
    Table table(reader, std::move(layout), keyColumn, visit);
    WEIR_TRY(table.checkHeader());
    for (;;) {
        WEIR_ASSIGN(const std::string text, reader.read());
        if (text.empty())
            return table.finish();
        WEIR_TRY(table.add(text));
    }
}

} // namespace weir::files
