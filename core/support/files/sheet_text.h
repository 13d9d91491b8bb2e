#pragma once

#include "core/support/files/cell_format.h"
#include "core/support/files/shared_strings.h"
#include "core/support/files/xml_part.h"

namespace weir::files {

/// What the cells of all sheets refer to.
struct CellTables
{
    SharedStrings strings;
    std::vector<std::shared_ptr<const CellFormat>> formats; ///< By the number of a cell's style.
    bool from1904 = false;
};

/// A sheet as comma-separated text in UTF-8: a line for each row, with every filled cell quoted.
/// A row with any value has as many fields as the widest row so far.
std::unique_ptr<ByteSource> sheetText(const std::string &path, std::unique_ptr<XmlPart> sheet,
                                      std::unique_ptr<CellTables> tables);

} // namespace weir::files
