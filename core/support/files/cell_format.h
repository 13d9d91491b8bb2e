#pragma once

#include "core/support/files/format_code.h"

namespace weir::files {

/// Shows a cell's value as a spreadsheet in English does, whatever the regional settings are here.
class CellFormat
{
public:
    explicit CellFormat(std::string_view code) : m_sections(parseFormatCode(code)) {}

    /// The number is finite. As a date it counts days from 1900, or from 1904.
    std::string shown(double number, bool from1904) const;
    bool isTime() const { return m_sections.front().isTime(); }

private:
    std::vector<FormatSection> m_sections;
};

} // namespace weir::files
