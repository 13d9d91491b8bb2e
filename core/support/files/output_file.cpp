#include "core/support/files/output_file.h"

#include "core/support/error_text.h"
#include "core/support/escapes.h"
#include "core/support/text.h"

#include <QRegularExpression>

namespace weir::files {
namespace {

std::string cellOf(std::string_view text)
{
    constexpr std::size_t longest = 32'000; // Excel spills more than 32,767 into the next row.
    // Also after a separator of another locale, where such a spreadsheet would start a cell.
    static const QRegularExpression formula(R"((^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠]))");
    static const QRegularExpression number(R"(\A-?\d+(\.\d+)?\z)");
    QString cell = QString::fromStdString(shortened(withHiddenEscaped(text), longest));
    if (!number.match(cell).hasMatch())
        cell.replace(formula, "\\1'");
    return '"' + cell.replace("\"", "\"\"").toStdString() + '"';
}

} // namespace

Result<std::unique_ptr<OutputFile>> OutputFile::create(const std::string &path)
{
    std::unique_ptr<OutputFile> file(new OutputFile(path));
    if (!file->m_file.open(QSaveFile::WriteOnly))
        return file->failure();
    if (file->isTable())
        file->write("\xEF\xBB\xBF"); // Without it Excel reads a legacy code page.
    return file;
}

bool OutputFile::isTable() const
{
    return m_file.path().endsWith(".csv", Qt::CaseInsensitive);
}

void OutputFile::write(std::string_view bytes)
{
    m_file.write(bytes.data(), qint64(bytes.size()));
}

void OutputFile::writeRow(const std::vector<std::string> &cells)
{
    std::vector<std::string> quoted(cells.size());
    std::ranges::transform(cells, quoted.begin(), cellOf);
    write(joined(quoted, ",") + "\r\n");
}

Result<> OutputFile::finish()
{
    return m_file.replace() ? Result<>() : failure();
}

Failure OutputFile::failure() const
{
    return fail(ErrorKind::Storage, "Cannot write {}: {}.", m_file.path().toStdString(),
                errorTextOf(m_file));
}

} // namespace weir::files
