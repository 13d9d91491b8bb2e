#include "core/support/files/shared_strings.h"

#include "core/support/error_text.h"

namespace weir::files {
namespace {

Failure spoolFailure(const QFile &file)
{
    return fail(ErrorKind::Storage, "Cannot keep a workbook's texts in a temporary file: {}.",
                errorTextOf(file));
}

} // namespace

SharedStrings::SharedStrings(std::size_t memoryBytes)
{
    m_texts.memoryBytes = memoryBytes;
    m_ends.memoryBytes = memoryBytes;
}

Result<> SharedStrings::add(std::string_view text)
{
    WEIR_TRY(m_texts.append(text));
    return m_ends.append({reinterpret_cast<const char *>(&m_texts.size), sizeof m_texts.size});
}

Result<std::string> SharedStrings::at(std::size_t index)
{
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    if (index > 0)
        WEIR_TRY(
            m_ends.read((index - 1) * sizeof end, reinterpret_cast<char *>(&begin), sizeof end));
    WEIR_TRY(m_ends.read(index * sizeof end, reinterpret_cast<char *>(&end), sizeof end));
    std::string text(end - begin, '\0');
    WEIR_TRY(m_texts.read(begin, text.data(), text.size()));
    return text;
}

Result<> SharedStrings::Spool::append(std::string_view bytes)
{
    size += bytes.size();
    if (size <= memoryBytes)
        start += bytes;
    else if ((!rest.isOpen() && !rest.open())
             || rest.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
        return spoolFailure(rest);
    return {};
}

Result<> SharedStrings::Spool::read(std::uint64_t offset, char *bytes, std::size_t count)
{
    if (offset + count <= start.size())
        start.copy(bytes, count, offset);
    else if (!rest.seek(qint64(offset - start.size()))
             || rest.read(bytes, qint64(count)) != qint64(count))
        return spoolFailure(rest);
    return {};
}

} // namespace weir::files
