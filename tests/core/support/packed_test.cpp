#include "core/support/files/cell_format.h"
#include "core/support/files/records.h"
#include "core/support/files/shared_strings.h"
#include "core/support/files/text_reader.h"
#include "core/support/files/workbook.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <archive.h>
#include <archive_entry.h>

namespace weir::testing {
namespace {

using PackedFiles = std::vector<std::pair<std::string, std::string>>;

/// `kind` is "gzip", "xz", "zip" or "ustar".
std::string packedAs(const std::string &kind, const PackedFiles &contents)
{
    std::string bytes(1 << 20, '\0');
    std::size_t size = 0;
    auto *writer = archive_write_new();
    const bool isStream = kind == "gzip" || kind == "xz";
    archive_write_set_format_by_name(writer, isStream ? "raw" : kind.c_str());
    if (isStream)
        archive_write_add_filter_by_name(writer, kind.c_str());
    archive_write_set_bytes_in_last_block(writer, 1);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
    for (const auto &[name, content] : contents) {
        archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
        archive_entry_set_size(entry, std::ssize(content));
        archive_write_header(writer, entry);
        archive_write_data(writer, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes.substr(0, size);
}

Result<std::string> unpackedText(const std::string &bytes, const std::string &sheet = {})
{
    const Scratch folder;
    WEIR_ASSIGN(const auto reader,
                files::TextReader::open(folder.write("input", bytes), {.sheet = sheet}));
    WEIR_ASSIGN(const std::string_view text, reader->lookAhead(std::string::npos));
    return std::string(text);
}

Result<> readPackedRecords(const std::string &bytes, const std::string &records = {})
{
    const Scratch folder;
    return files::readRecords(folder.write("input", bytes),
                              {.keyFields = {"id"}, .records = records},
                              [](files::Record &) { return Result<>(); });
}

struct TestSheet
{
    std::string name;
    std::string rows;
    std::string state = "visible";
};

/// Style 1 is the built-in date, and style 2 is `000`.
std::string workbookWith(const std::vector<TestSheet> &sheets, bool from1904 = false)
{
    PackedFiles parts = {
        {"xl/styles.xml", "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='000'/></numFmts>"
                          "<cellStyleXfs><xf numFmtId='9'/></cellStyleXfs><cellXfs><xf/>"
                          "<xf numFmtId='14'/><xf numFmtId='164'/></cellXfs></styleSheet>"},
        {"xl/strings.xml", "<sst><si><t>id</t></si><si><r><t>a \"</t></r><r><t>b_x0009_</t></r>"
                           "<rPh><t>guide</t></rPh></si></sst>"}};
    std::string links = "<Relationship Id='a' Type='x/styles' Target='/xl/styles.xml'/>"
                        "<Relationship Id='b' Type='x/sharedStrings' Target='strings.xml'/>";
    std::string list;
    for (const TestSheet &sheet : sheets) {
        links +=
            fmt::format("<Relationship Id='{0}' Type='x/worksheet' Target='{0}.xml'/>", sheet.name);
        list += fmt::format("<sheet name='{0}' state='{1}' r:id='{0}'/>", sheet.name, sheet.state);
        parts.emplace_back("xl/" + sheet.name + ".xml",
                           "<worksheet><sheetData>" + sheet.rows + "</sheetData></worksheet>");
    }
    parts.emplace_back("xl/_rels/workbook.xml.rels", "<Links>" + links + "</Links>");
    parts.emplace_back("xl/workbook.xml",
                       fmt::format("<workbook xmlns:r='r'><workbookPr date1904='{}'/>"
                                   "<sheets>{}</sheets></workbook>",
                                   from1904, list));
    return packedAs("zip", parts);
}

std::string rowOfOneCell(const std::string &cell)
{
    return "<row><c>" + cell + "</c></row>";
}

const std::string packedTable = "id,name\n1,Bolt\n2,Nut\n";

} // namespace

class PackedTest : public QObject
{
    Q_OBJECT

private slots:
    void aPackedFileGivesItsTextAndName()
    {
        const Scratch folder;
        std::string table;
        for (int i = 0; i < 30'000; ++i)
            table += fmt::format("{},ë\n", i);
        for (const auto &[kind, name] :
             PackedFiles{{"gzip", "a.csv.gz"}, {"xz", "a.csv.XZ"}, {"zip", "b.zip"}}) {
            const std::string bytes = packedAs(kind, {{"day/a.csv", "\xEF\xBB\xBF" + table}});
            const auto reader = must(files::TextReader::open(folder.write(name, bytes)));
            QCOMPARE(reader->name(), std::string("a.csv"));
            QVERIFY(must(reader->lookAhead(std::string::npos)) == table);
            QVERIFY(reader->bytesRead() > 0 && reader->bytesRead() <= std::ssize(bytes));
        }
    }

    void joinedStreamsAreAllRead()
    {
        for (const char *kind : {"gzip", "xz"}) {
            const std::string bytes = packedAs(kind, {{"a", packedTable}});
            QCOMPARE(must(unpackedText(bytes + bytes)), packedTable + packedTable);
            QVERIFY(!unpackedText(bytes + bytes.substr(0, 1)));
        }
    }

    void damageIsNeverAShortRead()
    {
        constexpr std::size_t markBytes = 6;
        for (const char *kind : {"gzip", "xz", "zip"}) {
            const std::string bytes = packedAs(kind, {{"a.csv", packedTable}});
            for (std::size_t i = markBytes; i < bytes.size(); ++i) {
                WEIR_CONTAINS(problemOf(unpackedText(bytes.substr(0, i))), "cut short");
                std::string changed = bytes;
                changed[i] ^= 4;
                QCOMPARE(unpackedText(changed).value_or(packedTable), packedTable);
            }
        }
        for (const std::size_t fromEnd : {8, 4}) { // The checksum and the length.
            std::string bytes = packedAs("gzip", {{"a", packedTable}});
            bytes[bytes.size() - fromEnd] ^= 1;
            WEIR_CONTAINS(problemOf(unpackedText(bytes)), "damaged");
        }
    }

    void theChecksumCountsWhereverTheRecordsEnd()
    {
        const std::string gap(600'000, '\n'); // More than is read ahead.
        const std::string wrapper = "{\"items\":[{\"id\":1}]}";
        const std::string endsEarly = packedTable + "\x1A" + gap;
        const std::string endsLate = packedTable + gap + "\x1A";
        for (const auto &[text, records] : PackedFiles{
                 {endsLate, ""}, {endsEarly, ""}, {wrapper + gap, ""}, {wrapper + gap, "/items"}}) {
            std::string bytes = packedAs("gzip", {{"a", text}});
            must(readPackedRecords(bytes, records));
            bytes[bytes.size() - 8] ^= 1;
            WEIR_CONTAINS(problemOf(readPackedRecords(bytes, records)), "damaged");
        }
    }

    void aKeyInASheetIsNeverMadeUp()
    {
        const std::string rows =
            "<row><c t='s'><v>0</v></c></row>" + rowOfOneCell("<v>1234567890123456789</v>");
        WEIR_CONTAINS(must(unpackedText(workbookWith({{"A", rows}}))), "1234567890123456789");
        WEIR_CONTAINS(problemOf(readPackedRecords(
                          workbookWith({{"A", rows + "<row><c t='e'><v>#N/A</v></c></row>"}}))),
                      "line 3: the key 'id' is the error #N/A");
    }

    void aZipHasOneDataFileOrANamedOne()
    {
        PackedFiles contents = {{"day/", ""},
                                {"__MACOSX/day/._a.csv", "x"},
                                {"day/.DS_Store", "x"},
                                {"README.txt", "x"},
                                {"day/a.csv", packedTable}};
        QCOMPARE(must(unpackedText(packedAs("zip", contents))), packedTable);
        contents.emplace_back("day/b.txt", "id\n");
        WEIR_CONTAINS(problemOf(unpackedText(packedAs("zip", contents))),
                      "several files: 'day/a.csv', 'day/b.txt'");
        QCOMPARE(must(unpackedText(packedAs("zip", contents), "b.txt")), std::string("id\n"));
    }

    void whatCannotBeReadIsNamed()
    {
        const auto problem = [](const std::string &bytes) {
            return problemOf(unpackedText(bytes));
        };
        const auto sheet = [](const std::string &rows) { return workbookWith({{"A", rows}}); };
        WEIR_CONTAINS(problem("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), "old .xls");
        WEIR_CONTAINS(problem(packedAs("gzip", {{"a", packedAs("ustar", {{"a.csv", "id"}})}})),
                      "tar archive");
        WEIR_CONTAINS(problem(packedAs("zip", {{"a.xlsx", sheet("")}})), "another archive");
        WEIR_CONTAINS(problem(packedAs("zip", {{"mimetype", ""}, {"content.xml", ""}})),
                      "not an .xlsx workbook");
        WEIR_CONTAINS(problem(sheet(rowOfOneCell("<v>1</v>") + "<row>")), "XML is not valid");
        WEIR_CONTAINS(problem(sheet(rowOfOneCell("<f>1+1</f><v/>"))), "never been calculated");
        WEIR_CONTAINS(problem(sheet("<row r='3'><c t='s'><v>2</v></c></row>")),
                      "line 3: the cell in column 1 is damaged");
        WEIR_CONTAINS(problem(packedAs("zip", {{"a.csv", std::string(65 << 20, 'x')}})),
                      "more than 500 times its size");
    }

    void aSheetIsATableWithALineForEachRow()
    {
        const std::string rows =
            "<row r='2'><c r='A2' t='s'><v>0</v></c><c r='C2' t='s'><v>1</v></c></row>"
            "<row><c s='2'><v>7</v></c><c s='1'><v>45000</v></c><c t='b'><v>1</v></c></row>"
            "<row r='5'><c r='B5' t='inlineStr'><is><t>007</t></is></c><c r='F5' s='1'/></row>"
            "<row><c><f>A3/2</f><v>3.5</v></c><c t='e'><v>#N/A</v></c>"
            "<c t='d' s='1'><v>2024-02-29T10:00:00</v></c></row>";
        QCOMPARE(must(unpackedText(workbookWith({{"A", rows}}))),
                 std::string("\n\"id\",,\"a \"\"b\t\"\n\"007\",\"2023-03-15\",\"TRUE\"\n\n"
                             ",\"007\",\n\"3.5\",\"#N/A\",\"2024-02-29\"\n"));
        WEIR_CONTAINS(must(unpackedText(workbookWith({{"A", rows}}, true))), "2027-03-16");
    }

    void theOnlyVisibleSheetWithDataIsTheDefault()
    {
        std::vector<TestSheet> sheets = {{"Old", rowOfOneCell("<v>1</v>"), "hidden"},
                                         {"Blank", rowOfOneCell("")}};
        WEIR_CONTAINS(problemOf(unpackedText(workbookWith(sheets))), "hidden sheets: 'Old'");
        sheets.push_back({"Parts", rowOfOneCell("<v>2</v>")});
        QCOMPARE(must(unpackedText(workbookWith(sheets))), std::string("\"2\"\n"));
        sheets.push_back({"Prices", rowOfOneCell("<v>3</v>")});
        const std::string bytes = workbookWith(sheets);
        WEIR_CONTAINS(problemOf(unpackedText(bytes)), "with data: 'Parts', 'Prices'.");
        QCOMPARE(must(unpackedText(bytes, "old")), std::string("\"1\"\n"));
        WEIR_CONTAINS(problemOf(unpackedText(bytes, "New")), "no sheet 'New'. It has 'Old'");

        const Scratch folder;
        QCOMPARE(must(files::sheetNames(folder.write("a", bytes))),
                 (std::vector<std::string>{"Parts", "Prices", "Old"}));
        QVERIFY(must(files::sheetNames(folder.write("b", packedTable))).empty());
    }

    void numbersAreAsTheirFormatShowsThem()
    {
        const std::vector<std::tuple<const char *, double, std::string>> cases = {
            {"General", 0.1 + 0.2, "0.3"},
            {"General", -0.00001, "-0.00001"},
            {"General", 4006381333931, "4006381333931"},
            {"General", 1.2345678901234568e18, "1234567890123460000"},
            {"@", 7, "7"},
            {"0.00", 1.005, "1.01"},
            {"0.00", -0.001, "0.00"},
            {"0.0#", 99.999, "100.0"},
            {"0.0%", 0.1234, "12.3%"},
            {"#,##0.00\\ [$€-407]", -1234567.5, "-1,234,567.50 €"},
            {"#,##0_);[Red](#,##0);\"-\"", -1200, "(1,200)"},
            {"#,##0_);[Red](#,##0);\"-\"", 0, "-"},
            {"0.0,,\"M\"", 2500000, "2.5M"},
            {"0.00E+00", 0.00099999, "1.00E-03"},
            {"[<=9999999]###-####;(###) ###-####", 2125550100, "(212) 555-0100"},
            {"0.00 USD", 3, "3.00 USD"},
            {"# ?/?", 1.5, "1.5"},
            {"dd/mm/yyyy hh:mm", 45000.75, "15/03/2023 18:00"},
            {"ddd d mmmm yy;@", 59, "Wed 28 February 00"},
            {"yyyy-mm-dd h:mm:ss", 45000.9999999, "2023-03-16 0:00:00"},
            {"h:mm AM/PM", 0.5, "12:00 PM"},
            {"[h]:mm", 1.5, "36:00"},
            {"mm:ss.00", 61.25 / 86400, "01:01.25"},
        };
        for (const auto &[code, number, shown] : cases)
            QCOMPARE(files::CellFormat(code).shown(number, false), shown);
    }

    void sharedStringsOutgrowMemory()
    {
        const std::vector<std::string> texts = {"one", "", "longer than the memory", "", "last"};
        files::SharedStrings strings(20);
        for (const std::string &text : texts)
            must(strings.add(text));
        for (const std::size_t index : {4, 0, 2, 1, 3})
            QCOMPARE(must(strings.at(index)), texts[index]);
    }
};

WEIR_REGISTER_TEST(PackedTest)

} // namespace weir::testing

#include "packed_test.moc"
