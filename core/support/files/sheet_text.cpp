#include "core/support/files/sheet_text.h"

#include "core/support/files/packed_file.h"
#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QFileInfo>

#include <cmath>

namespace weir::files {
namespace {

constexpr int maxSheetColumns = 16'384; // Excel's own limit.
constexpr int maxSheetGap = 1 << 24;
constexpr std::size_t maxSheetRowBytes = 64 << 20;

/// "AB12" is in column 28. Gives 0 without letters.
int columnOfCell(const QString &reference)
{
    int column = 0;
    for (const QChar character : reference) {
        const char16_t letter = character.toUpper().unicode();
        if (letter >= 'A' && letter <= 'Z' && column <= maxSheetColumns)
            column = 26 * column + letter - 'A' + 1;
    }
    return column;
}

class SheetSource : public ByteSource
{
public:
    SheetSource(const std::string &path, std::unique_ptr<XmlPart> sheet,
                std::unique_ptr<CellTables> tables)
        : m_path(path), m_fileBytes(QFileInfo(QString::fromStdString(path)).size()),
          m_sheet(std::move(sheet)), m_tables(std::move(tables))
    {}

    Result<std::string> read() override
    {
        std::string text;
        while (text.size() < pieceBytes) {
            if (!m_sheet->nextInside()) {
                WEIR_TRY(m_sheet->finish());
                break;
            }
            // Deeper ones are not the sheet's: they anchor a drawing, for instance.
            if (m_sheet->is(u"row") && m_sheet->depth() == 3)
                WEIR_TRY(appendRow(text));
        }
        // A small sheet can refer to a long text many times.
        m_textBytes += std::ssize(text);
        WEIR_TRY(checkInflation(m_path, m_fileBytes, m_textBytes));
        return text;
    }

    std::int64_t bytesRead() const override { return m_sheet->bytesRead(); }

private:
    Result<> appendRow(std::string &text)
    {
        const std::int64_t gap =
            std::clamp<std::int64_t>(m_sheet->attribute(u"r").toInt() - m_row - 1, 0, maxSheetGap);
        text.append(gap, '\n');
        m_row += gap + 1;
        WEIR_ASSIGN(const std::vector<std::string> cells, readRow());
        m_width = std::max(m_width, cells.size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (i > 0)
                text += ',';
            if (cells[i].empty())
                continue;
            text += '"';
            for (const char byte : cells[i])
                text.append(byte == '"' ? 2 : 1, byte);
            text += '"';
        }
        text.append(cells.empty() ? 0 : m_width - cells.size(), ',');
        text += '\n';
        return {};
    }

    /// Up to the last cell that shows something.
    Result<std::vector<std::string>> readRow()
    {
        std::vector<std::string> cells;
        std::size_t rowBytes = 0;
        int column = 0;
        for (const int depth = m_sheet->depth(); m_sheet->nextInside(depth);) {
            if (!m_sheet->is(u"c"))
                continue;
            const int named = columnOfCell(m_sheet->attribute(u"r"));
            column = named > 0 ? named : column + 1;
            if (column > maxSheetColumns)
                return errorAt(m_path, m_row, "this row has more than 16,384 columns.");
            WEIR_ASSIGN(std::string value, readCell(column));
            rowBytes += value.size();
            if (rowBytes > maxSheetRowBytes)
                return errorAt(m_path, m_row, "this row holds more than 64 MiB.");
            if (value.empty())
                continue;
            cells.resize(std::max<std::size_t>(cells.size(), column));
            cells[column - 1] = std::move(value);
        }
        if (m_sheet->depth() >= 3) // It stopped inside the row.
            WEIR_TRY(m_sheet->finish());
        return cells;
    }

    Result<std::string> readCell(int column)
    {
        const QString type = m_sheet->attribute(u"t");
        const std::size_t style = m_sheet->attribute(u"s").toUInt();
        const int depth = m_sheet->depth();
        QString value;
        bool hasFormula = false;
        while (m_sheet->nextInside(depth)) {
            hasFormula |= m_sheet->is(u"f");
            if (m_sheet->is(u"v"))
                value = withoutCellEscapes(m_sheet->text());
            else if (m_sheet->is(u"is"))
                value = m_sheet->richText();
        }
        if (m_sheet->depth() >= depth)
            WEIR_TRY(m_sheet->finish());
        if (type == u"str" || type == u"inlineStr")
            return value.toStdString();
        if (value.isEmpty() && hasFormula)
            return errorAt(m_path, m_row,
                           fmt::format("the formula in column {} has never been calculated. Open "
                                       "the workbook in a spreadsheet program and save it.",
                                       column));
        if (value.isEmpty() || type == u"e")
            return value.toStdString();
        if (type == u"b")
            return value == u"0" || value == u"false" ? "FALSE" : "TRUE";

        const CellFormat &format =
            style < m_tables->formats.size() ? *m_tables->formats[style] : m_general;
        if (type == u"d")
            return shownIsoDate(value, format);
        bool isValid = false;
        if (type == u"s") {
            if (const uint index = value.toUInt(&isValid);
                isValid && index < m_tables->strings.size())
                return m_tables->strings.at(index);
        } else if (const double number = value.toDouble(&isValid);
                   isValid && std::isfinite(number)) {
            std::string shown = format.shown(number, m_tables->from1904);
            // A program may have stored more digits than a double holds.
            if (std::abs(number) >= 1e15 && matches(value.toStdString(), "-?[0-9]+")
                && shown == m_general.shown(number, false))
                return value.toStdString();
            return shown;
        }
        return errorAt(m_path, m_row,
                       fmt::format("the cell in column {} is damaged: its value is '{}'.", column,
                                   oneLine(value.toStdString(), 60)));
    }

    /// Strict workbooks spell their dates out.
    static std::string shownIsoDate(const QString &value, const CellFormat &format)
    {
        const QDate date = QDate::fromString(value.left(10), Qt::ISODate);
        if (!format.isTime() || !date.isValid() || date < QDate(1900, 3, 1))
            return value.toStdString();
        const QTime time = QTime::fromString(value.mid(11).remove('Z'), Qt::ISODateWithMs);
        return format.shown(double(QDate(1899, 12, 30).daysTo(date))
                                + time.msecsSinceStartOfDay() / 86'400'000.0,
                            false);
    }

    std::string m_path;
    std::int64_t m_fileBytes;
    std::unique_ptr<XmlPart> m_sheet;
    std::unique_ptr<CellTables> m_tables;
    CellFormat m_general{"General"};
    std::int64_t m_row = 0;
    std::size_t m_width = 0;
    std::int64_t m_textBytes = 0;
};

} // namespace

std::unique_ptr<ByteSource> sheetText(const std::string &path, std::unique_ptr<XmlPart> sheet,
                                      std::unique_ptr<CellTables> tables)
{
    return std::make_unique<SheetSource>(path, std::move(sheet), std::move(tables));
}

} // namespace weir::files
