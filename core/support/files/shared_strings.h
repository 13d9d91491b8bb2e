#pragma once

#include "core/support/result.h"

#include <QTemporaryFile>

namespace weir::files {

/// The texts that a workbook's cells refer to by number. Those that do not fit in a fixed amount
/// of memory go to temporary files. All are added before the first is read.
class SharedStrings
{
public:
    explicit SharedStrings(std::size_t memoryBytes = 16 << 20);

    Result<> add(std::string_view text);
    std::size_t size() const { return m_ends.size / sizeof(std::uint64_t); }
    Result<std::string> at(std::size_t index);

private:
    struct Spool
    {
        Result<> append(std::string_view bytes);
        Result<> read(std::uint64_t offset, char *bytes, std::size_t count);

        std::size_t memoryBytes = 0;
        std::uint64_t size = 0;
        std::string start;
        QTemporaryFile rest;
    };

    Spool m_texts;
    Spool m_ends;
};

} // namespace weir::files
