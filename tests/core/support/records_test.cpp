#include "core/support/files/records.h"
#include "core/support/text.h"
#include "tests/support/scratch.h"
#include "tests/support/system.h"
#include "tests/support/testing.h"

#include <QStringEncoder>

namespace weir::testing {
namespace {

using Texts = std::vector<std::string>;

Result<Texts> recordsOf(const QString &name, const QByteArray &bytes,
                        const files::RecordOptions &options = {{"id"}})
{
    const Scratch folder;
    Texts records;
    WEIR_TRY(files::readRecords(folder.write(name.toStdString(), bytes.toStdString()), options,
                                [&](files::Record &record) {
                                    records.push_back(record.key + ' ' + record.body);
                                    return Result<>();
                                }));
    return records;
}

std::string notesOn(const std::string &name, const std::string &text)
{
    const Scratch folder;
    std::string notes;
    must(files::readRecords(folder.write(name, text), {{"id"}}, [&](files::Record &record) {
        notes += joined(record.notes, "\n");
        return Result<>();
    }));
    return notes;
}

/// The keys, and then "noted" or "doubtful". Or the error.
std::string outcomeOf(const std::string &name, const std::string &text)
{
    const Scratch folder;
    std::string keys;
    bool isNoted = false;
    bool isDoubtful = false;
    const Result<> read =
        files::readRecords(folder.write(name, text), {{"id"}}, [&](files::Record &record) {
            keys += record.key + ' ';
            isNoted = isNoted || !record.notes.empty();
            isDoubtful = isDoubtful || !record.doubt.empty();
            return Result<>();
        });
    return read ? keys + (isDoubtful ? "doubtful" : isNoted ? "noted" : "plain") : problemOf(read);
}

const QString clean = "id,name\n007,Zoë\n8,\"a \"\"b\"\", c\nd\"\n";
const Texts cleanRecords = {"007 {\"id\":\"007\",\"name\":\"Zoë\"}",
                            "8 {\"id\":\"8\",\"name\":\"a \\\"b\\\", c\\nd\"}"};

QByteArray encoded(const QString &text, QStringEncoder::Encoding encoding)
{
    return QStringEncoder(encoding, QStringEncoder::Flag::WriteBom).encode(text);
}

void row(const char *name, const QString &text)
{
    QTest::newRow(name) << text.toUtf8();
}

} // namespace

class RecordsTest : public QObject
{
    Q_OBJECT

private slots:
    void aTableIsTheSameHoweverSaved_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        row("clean", clean);
        row("semicolons", "id;name\n007;Zoë\n8;\"a \"\"b\"\", c\nd\"\n");
        row("tabs", "id\tname\n007\tZoë\n8\t\"a \"\"b\"\", c\nd\"\n");
        row("CRLF", QString(clean).replace("\n", "\r\n"));
        row("CR", QString(clean).replace("\n", "\r"));
        row("no last line end", clean.chopped(1));
        row("all quoted", "\"id\",\"name\"\n\"007\",\"Zoë\"\n\"8\",\"a \"\"b\"\", c\nd\"\n");
        row("empty rows", "\n,\n" + QString(clean).replace("Zoë\n", "Zoë\n\n,\n  \n") + ",\n\n");
        row("a title", "Customers by id\n" + clean);
        row("a padded title and a gap", "Export; all, by id,\n,\n" + clean);
        row("a title that is the key's name", "ID\n" + clean);
        row("Excel's sep line", "sep=,\n" + clean);
        row("empty columns at the end", "id,name,,\n007,Zoë,,\n8,\"a \"\"b\"\", c\nd\",,\n");
        row("spaces in the header", QString(clean).replace("id,name", " id , name"));
        row("a repeated header", QString(clean).replace("Zoë\n", "Zoë\nid,name\n"));
        QTest::newRow("UTF-8 with a mark") << encoded(clean, QStringEncoder::Utf8);
        QTest::newRow("UTF-16 LE") << encoded(clean, QStringEncoder::Utf16LE);
        QTest::newRow("UTF-16 BE") << encoded(clean, QStringEncoder::Utf16BE);
    }

    void aTableIsTheSameHoweverSaved()
    {
        QFETCH(QByteArray, bytes);
        QCOMPARE(must(recordsOf("feed.csv", bytes)), cleanRecords);
        QCOMPARE(must(recordsOf("feed.txt", bytes, {{"ID"}})), cleanRecords);
    }

    void onlyRecordsAreRead_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        row("bars", "id|n\na|5\nb|7\n");
        row("Excel's hint", "sep=^\nid^n\na^5\nb^7\n");
        row("joined with marks", "\uFEFFid,n\na,5\n\uFEFF\"id\",\"n\"\nb,7\n");
        row("joined in another order", "id,n\na,5\nN,ID\n7,b\n");
        row("joined with titles", "Report,May\nid,n\na,5\nReport,June\nid,n\nb,7\n");
        row("a total", "id,n\na,5\nb,7\nTotal:,12.00\nAverage,6\n");
        row("sqlcmd", "id,n\n--,-\na,5\nb,7\n\n(2 rows affected)\n");
        row("Ctrl+Z in its own line", "id,n\na,5\nb,7\n\x1A");
        row("Ctrl+Z after a value", "id,n\na,5\nb,\"7\"\x1A");
        row("pandas", ",id,n\n0,a,5\n1,b,7\n");
        row("R", "\"\",\"id\",\"n\"\n\"4\",\"a\",5\n\"9\",\"b\",7\n");
        row("a wide title", "Report,Stock\nid,n\na,5\nb,7\n");
        row("trailing commas", "id,n\na,5,\nb,7,\n");
    }

    void onlyRecordsAreRead()
    {
        QFETCH(QByteArray, bytes);
        QCOMPARE(must(recordsOf("a.csv", bytes)),
                 (Texts{R"(a {"id":"a","n":"5"})", R"(b {"id":"b","n":"7"})"}));
        const Scratch folder;
        QCOMPARE(must(files::readFieldNames(folder.write("a.csv", bytes.toStdString()), {})),
                 (Texts{"id", "n"}));
    }

    void whatIsSkippedOrDoubtfulIsNoted()
    {
        WEIR_CONTAINS(notesOn("a.csv", "id,n\na,5\nb,7\nTotal,12\n"), "line 4 was skipped");
        WEIR_CONTAINS(notesOn("a.csv", "id,n\nTotal,12\nb,7\n"), "line 2 was taken as a record");
        WEIR_CONTAINS(notesOn("a.csv", ",id\n0,a\n"), "row numbers");
        WEIR_CONTAINS(notesOn("a.json", "{\"items\":[{\"id\":1}]}"), "from '/items'");
    }

    void recordsThatResembleOtherRowsAreKept()
    {
        QCOMPARE(must(recordsOf("a.csv", "id,v\nBP,UK\nTotal,France\n")).size(), 2U);
        QCOMPARE(must(recordsOf("a.csv", "id,v\nAlien,1979\nTotal Recall,1990\n")).size(), 2U);
        QCOMPARE(must(recordsOf("a.csv", "id,v\nid,Indonesian\n")).size(), 1U);
        QCOMPARE(must(recordsOf("a.csv", "id,v\n1,\"a\nb, c\"\n")).size(), 1U);
        QCOMPARE(must(recordsOf("a.csv", ",n\nFiat,4\n", {{"column1"}})),
                 Texts{R"(Fiat {"column1":"Fiat","n":"4"})"});
    }

    void guessesAreToldApart_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("outcome");
        const auto add = [](const char *name, const QByteArray &bytes, const char *outcome) {
            QTest::newRow(name) << bytes << outcome;
        };
        const QByteArray numbers = "id,name,q\n1,a,5\n2,b,7\n";
        const QByteArray words = "id,name,q\nBP,a,5\nShell,b,7\n";
        add("a count of pages", "id,n\n1,a\nid,n\n2,b\n2 rows selected.\n", "1 2 noted");
        add("a count for each export", "id,n\n1,a\n(1 row)\nid,n\n2,b\n3,c\n(2 rows)\n",
            "1 2 3 noted");
        add("a count with its total", numbers + "Total,,12\n(3 rows)\n", "1 2 noted");
        add("a total with NULL", numbers + "Total,NULL,12\n", "1 2 noted");
        add("a total with a word", numbers + "Total,ab,12\n", "1 2 noted");
        add("a total with a count", numbers + "Total,2 parts,12\n", "1 2 noted");
        add("a total of all", numbers + "Grand Total,All,12\n", "1 2 noted");
        add("a total with a unit", "id,n,q\n1,a,5 EUR\n2,b,7 EUR\nTotal,,12 EUR\n", "1 2 noted");
        add("an average", numbers + "Average,,6\n", "1 2 noted");
        add("margins", "id,a,b\n1,3,5\n2,5,7\nAll,4,6\n", "1 2 noted");
        add("another average", numbers + "Average,,9\n", "1 2 Average doubtful");
        add("an unknown word that adds up", numbers + "Yhteensa,,12\n", "1 2 Yhteensa doubtful");
        add("a word below numbers", numbers + "X,c,1\n", "1 2 X noted");
        add("Total among words", words + "Total,,9\n", "BP Shell Total doubtful");
        add("Total with a text", words + "Total,c,9\n", "BP Shell Total noted");
        add("Total with a text and the sum", words + "Total,c,12\n", "BP Shell Total doubtful");
        add("All among words", "id,n\nSome,1\nMost,2\nAll,3\n", "Some Most All doubtful");
        add("Max with a key", "name,id,q\na,1,5\nb,2,7\nMax,3,6\n", "1 2 3 plain");
        add("a renamed key", numbers + "code,name,n\n3,c,1\n", "1 2 code 3 doubtful");
        add("the name of the key as a value", numbers + "3,id,\n", "1 2 3 plain");
        add("a header among words", "id,n\na,x\ntitle,id\ny,b\n", "a title y noted");
        add("a header among codes", "id,n\nP-1,x\ntitle,id\ny,P-2\n", "P-1 title y doubtful");
        add("sorted by", "Sorted by,id\nid,name\n1,a\n2,b\n", "1 2 noted");
        add("sorted by twice", "Sorted by,id\nid,name\n1,a\n2,b\n3,c\nSorted by,id\nid,name\n4,d\n",
            "1 2 3 4 noted");
        add("a title with a number", "ID,4711\nid,name\n1,a\n", "1 noted");
        add("a record called id", "id,name,n\nid,Indonesia,unknown\nus,USA,300\n", "id us noted");
        add("a wide title", "Report,Stock\nid,name\nP-1,a\n", "P-1 noted");
        add("a wrong key", "code,name\nA,id\nB,x\n", "x doubtful");
        add("a wrong key among numbers", "code,name,q\nA,x,5\nB,id,many\nC,y,7\n", "y doubtful");
        add("a title set apart", "Report,Stock\n\nid,name\na,x\n", "a noted");
        add("quoted tabs", "id\tnote\n1\t\"a\nb\tc\"\n2\tx\n", "1 2 noted");
        add("inches", "id\tv\n2\t\"Big\n3\t6\"\n", "2 doubtful");
        add("an error as a key", "id,v\n#N/A,a\n", "#N/A doubtful");
        add("an empty array", "{\"items\":[],\"others\":[{\"id\":\"E1\"}]}", "E1 doubtful");
        add("no errors", "{\"parts\":[{\"id\":\"P1\"}],\"errors\":[]}", "P1 noted");
        add("only errors", "{\"data\":null,\"errors\":[{\"id\":\"E1\"}]}", "E1 doubtful");
        add("an empty array in a record", "{\"items\":[{\"id\":1,\"tags\":[]}]}", "1 noted");
    }

    void guessesAreToldApart()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, outcome);
        QCOMPARE(outcomeOf("a.txt", bytes.toStdString()), outcome.toStdString());
    }

    void aPipeIsToldFromAFile()
    {
        WEIR_NOT_ON_WINDOWS("Windows has no pipes among its files.");
        const Scratch folder;
        const std::string path = makePipe(folder.path("a.pipe"));
        WEIR_CONTAINS(problemOf(files::readFieldNames(path, {})), "give - as the path");
    }

    void quotesBetweenTabsMayBeText()
    {
        const Texts expected = {"1 {\"id\":\"1\",\"v\":\"\\\"Big\\\" bolt\",\"n\":\"3\"}",
                                "2 {\"id\":\"2\",\"v\":\"\\\"\",\"n\":\"4\"}",
                                "3 {\"id\":\"3\",\"v\":\"\\\"\",\"n\":\"1\"}",
                                "4 {\"id\":\"4\",\"v\":\"\\\"\",\"n\":\"\\\"\"}"};
        QCOMPARE(must(recordsOf("a.tsv",
                                "id\tv\tn\n1\t\"Big\" bolt\t3\n2\t\"\t4\n3\t\"\t1\n4\t\"\t\"\n")),
                 expected);
    }

    void anySeparatorCanBeNamed()
    {
        QCOMPARE(
            must(recordsOf("a.txt", "id¦v\n1¦\"a¦b\"\n", {.keyFields = {"id"}, .separator = "¦"})),
            Texts{R"(1 {"id":"1","v":"a¦b"})"});
    }

    void keysAreTrimmedJoinedAndNested()
    {
        QCOMPARE(must(recordsOf("a.csv", "id\n 7\u00A0\n")), Texts{"7 {\"id\":\" 7\u00A0\"}"});
        const Texts expected = {R"(x\||y {"a":"x|","b":"y"})", R"(x|\|y {"a":"x","b":"|y"})"};
        QCOMPARE(must(recordsOf("a.csv", "a,b\nx|,y\nx,|y\n", {{"a", "/B"}})), expected);
        const std::string nested = R"({"n":2,"customer":{"Id":"7 "}})";
        QCOMPARE(must(recordsOf("a.json", nested.c_str(), {{"/customer/id", "n"}})),
                 Texts{"7|2 " + nested});
        const Scratch folder;
        QCOMPARE(
            must(files::readFieldNames(folder.write("a.json", "{\"items\":[" + nested + "]}"), {})),
            (Texts{"n", "customer", "/customer/Id"}));
    }

    void recordsAreFoundInsideAWrapper()
    {
        const Texts expected = {R"(1 {"id":1})", R"(2 {"id":2})"};
        QCOMPARE(
            must(recordsOf(
                "a.json",
                "{\"tags\":[\"[\\\"\",2],\"data\":{\"items\":[{\"id\":1},{\"id\":2}]},\"n\":2}")),
            expected);
        const QByteArray pages = R"({"a":[{"id":1}],"b":[{"id":9}]} {"a":[]} {"a":[{"id":2}]})";
        QCOMPARE(must(recordsOf("a.json", pages, {.keyFields = {"id"}, .records = "/a"})),
                 expected);
        WEIR_CONTAINS(problemOf(recordsOf("a.json", pages)), "--records");
        WEIR_CONTAINS(problemOf(recordsOf("a.json", pages, {.keyFields = {"id"}, .records = "/b"})),
                      "has no array");
        WEIR_CONTAINS(problemOf(recordsOf("a.json", R"({"a":[{"id":1}])",
                                          {.keyFields = {"id"}, .records = "/a"})),
                      "the file ends");
        const std::string order = R"({"lines":[{"id":1}],"id":5})";
        QCOMPARE(must(recordsOf("a.jsonl", order.c_str())), Texts{"5 " + order});
    }

    void onlyARecordHasALimit()
    {
        const QByteArray item = "{\"id\":1,\"v\":\"" + QByteArray(1 << 20, 'x') + "\"}";
        QCOMPARE(
            must(recordsOf("a.json", "{\"a\":[" + (item + ',').repeated(4) + item + "]}")).size(),
            5U);
        const Scratch folder;
        std::size_t size = 0;
        const auto measure = [&](files::Record &record) {
            size = record.body.size();
            return Result<>();
        };
        must(files::readRecords(folder.write("a.csv", "id,v\n1," + std::string(5 << 20, 'x')),
                                {{"id"}}, measure, 6 << 20));
        QVERIFY(size > 5 << 20);
    }

    void aCodePageMustBeNamed()
    {
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", clean.toLatin1())), "line 2: this is not UTF-8");
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", clean.toLatin1())), "--encoding");
        QCOMPARE(must(recordsOf("a.csv", clean.toLatin1(), {{"id"}, "windows-1252"})),
                 cleanRecords);
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", "id\n1", {{"id"}, "klingon"})),
                      "not a known encoding");
    }

    void valuesStayAsTyped()
    {
        QCOMPARE(must(recordsOf("a.csv", "id,v,w\n1, 1.10 ,6\" nail\n")),
                 Texts{"1 {\"id\":\"1\",\"v\":\" 1.10 \",\"w\":\"6\\\" nail\"}"});
        QCOMPARE(must(recordsOf("a.csv", "id;v\n1;1,5\n")),
                 Texts{"1 {\"id\":\"1\",\"v\":\"1,5\"}"});
        QCOMPARE(must(recordsOf("a.csv", "id\n1\nid\n")),
                 (Texts{"1 {\"id\":\"1\"}", "id {\"id\":\"id\"}"}));
    }

    void piecesOfALongFileJoinUp()
    {
        // Rows of 11 bytes put a piece's end inside the ë, and between CR and LF.
        const Texts records =
            must(recordsOf("a.csv", "id,v\r\n" + QByteArray("1,\"ë\r\nx\"\r\n").repeated(80'000)));
        QCOMPARE(records, Texts(80'000, "1 {\"id\":\"1\",\"v\":\"ë\\nx\"}"));
    }

    void jsonIsTheSameHoweverSaved()
    {
        const Texts expected = {"12345678901234567890 {\"id\":12345678901234567890,\"p\":1.10}",
                                "b {\"Id\":\"b\",\"s\":\"}\\\" {\"}"};
        const QByteArray first = "{\"id\": 12345678901234567890, \"p\": 1.10}";
        const QByteArray second = "{\n  \"Id\": \"b\",\n  \"s\": \"}\\\" {\"\n}";
        QCOMPARE(must(recordsOf("a.json", "[\n" + first + ",\n" + second + "\n]\n")), expected);
        QCOMPARE(must(recordsOf("a.jsonl", "\xEF\xBB\xBF" + first + "\r\n\r\n" + second)),
                 expected);
        QCOMPARE(must(recordsOf("no-suffix", encoded('[' + first + ',' + second + ']',
                                                     QStringEncoder::Utf16LE))),
                 expected);
    }

    void errorsNameTheLine_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("problem");
        const auto add = [](const char *name, const QByteArray &bytes, const char *problem) {
            QTest::newRow(name) << bytes << problem;
        };
        add("empty.csv", "\n", "is empty");
        add("no key column.csv", "code,name\n1,id\n",
            "line 1: the header has no column 'id'. Its columns are: 'code', 'name'");
        add("empty key.csv", "id,v\n1,\"a\nb\"\n ,c\n", "line 4: the key 'id' is empty");
        add("short row.csv", "title\nid,v\n1\n",
            "line 3: this row has 1 field, and the header has 2");
        add("long row.csv", "id,v\n1,a,b\n", "line 2: this row has 3 fields");
        add("one long row.csv", "id,v,w\n1,a,\n2,b, c,\n", "line 3: this row has 4 fields");
        add("ditto marks.csv", "id,v,n\n2,\",4\n3,\",1\n",
            "line 2: a quote here and one in line 3");
        add("rows missing.csv", "id,v\n1,a\n\n(2 rows affected)\n",
            "line 4: this line says '(2 rows affected)'");
        add("rows missing later.csv", "id,v\n1,a\n(1 row)\nid,v\n2,b\n(2 rows)\n", "has 1 row.");
        add("wrong count.csv", "id,name,q\n1,a,5\n2,b,7\nTotal,,12\nCount,,3\n",
            "line 5: 'Count' looks like");
        add("two renamed.csv", "id,name,qty\n1,a,3\nquantity,title,id\n4,b,2\n",
            "line 3: this looks like a header");
        add("one renamed.csv", "id,name\n1,a\ntitle,id\nb,2\n", "line 3: this looks like a header");
        add("renamed behind the key.csv", "id,name,q\n1,a,3\nid,qty,title\n2,4,b\n",
            "line 3: this looks like a header");
        add("doubtful total.csv", "id,v,n\n1,a,3\nTotal,,12\n", "line 3: 'Total' looks like");
        add("other header.csv", "id,v,n\n1,a,3\nid,n,w\n", "line 3: this looks like a header");
        add("open quote.csv", "id,v\n1,\"a\n2,b\n",
            "line 2: a quote that opens in this row is never closed");
        add("stray quote.csv", "id,v\n1,\"a\"b\n", "line 2: text follows a closing quote");
        add("same column twice.csv", "id,v,v\n", "line 1: the header has two columns named 'v'");
        add("unnamed column.csv", "id,,v\n1,x,y\n", "line 2: column 2 has a value, but no name");
        add("endless row.csv", "id,v\n1," + QByteArray(5 << 20, 'x'),
            "line 2: this row does not end within 4 MiB");
        add("spreadsheet.csv", QByteArray("PK\3\4\0\0", 6), "damaged or cut short");
        add("archive.csv.xz",
            QByteArray("\xFD"
                       "7zXZ\0",
                       6),
            "damaged or cut short");
        add("no key.jsonl", "{\"id\":1}\n{\"code\":2}\n", "line 2: this record has no field 'id'");
        add("null key.json", "[\n{\"id\":null}]", "line 2: the key 'id' is empty");
        add("object key.json", "{\"id\":{}}", "must be text or a number");
        add("bad number.jsonl", "{\"id\":1}\n{\"id\":01}", "line 2: this record is not valid JSON");
        add("second in its line.json", "[\n{\"id\":\"ë\"}, {\"id\" 2}]", "(line 2, column 19)");
        add("long record.json", "\n{\"id\":1,\n \"v\" 2}", "(line 3, column 6)");
        add("cut off.json", "[{\"id\":1},\n", "the file ends before its array is closed");
        add("open record.jsonl", "{\"id\":1\n{\"id\":2}\n", "line 1: this record is not closed");
        add("scalars.json", "[1, 2]", "a record must be a JSON object");
        add("deep.json",
            "{\"id\":1,\"v\":" + QByteArray(50'000, '[') + QByteArray(50'000, ']') + '}',
            "nested deeper than 128");
    }

    void errorsNameTheLine()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, problem);
        const Result<Texts> records = recordsOf(QTest::currentDataTag(), bytes);
        WEIR_CONTAINS(problemOf(records), problem.toStdString());
        QVERIFY(failsWith(records, ErrorKind::BadInput));
    }
};

WEIR_REGISTER_TEST(RecordsTest)

} // namespace weir::testing

#include "records_test.moc"
