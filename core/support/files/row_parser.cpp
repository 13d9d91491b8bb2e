#include "core/support/files/row_parser.h"

#include <csv.h>

#include <utility>

namespace weir::files {
namespace {

constexpr unsigned char everyLineEnd = CSV_REPALL_NL;
constexpr unsigned char strictly = CSV_STRICT | everyLineEnd;

} // namespace

RowParser::RowParser(char delimiter) : m_parser(std::make_unique<csv_parser>())
{
    csv_init(m_parser.get(), strictly);
    csv_set_delim(m_parser.get(), delimiter);
    csv_set_blk_size(m_parser.get(), 64 << 10);
    csv_set_space_func(m_parser.get(), [](unsigned char) { return 0; });
}

RowParser::~RowParser()
{
    csv_free(m_parser.get());
}

bool RowParser::add(std::string_view text)
{
    const auto addCell = [](void *bytes, std::size_t size, void *self) {
        static_cast<RowParser *>(self)->m_cells.emplace_back(
            std::string_view(static_cast<const char *>(bytes), size));
    };
    const auto endRow = [](int, void *self) { static_cast<RowParser *>(self)->m_complete = true; };
    const auto parse = [&](std::size_t count, unsigned char options) {
        csv_set_opts(m_parser.get(), options);
        text.remove_prefix(csv_parse(m_parser.get(), text.data(), count, addCell, endRow, this));
    };

    for (parse(text.size(), strictly); !text.empty(); parse(text.size(), strictly)) {
        if (m_parser->quoted)
            return false;
        parse(1, everyLineEnd); // A quote inside an unquoted cell, as in 6" nail, is only text.
    }
    return true;
}

std::optional<Row> RowParser::takeRow()
{
    if (!std::exchange(m_complete, false))
        return std::nullopt;
    return std::exchange(m_cells, {});
}

} // namespace weir::files
