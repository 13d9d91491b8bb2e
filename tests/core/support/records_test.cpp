#include "core/support/files/records.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <QStringEncoder>

namespace weir::testing {
namespace {

using Texts = std::vector<std::string>;

Result<Texts> recordsOf(const QString &name, const QByteArray &bytes,
                        const files::RecordOptions &options = {"id"})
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
        QCOMPARE(must(recordsOf("feed.txt", bytes, {"ID"})), cleanRecords);
    }

    void aCodePageMustBeNamed()
    {
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", clean.toLatin1())), "line 2: this is not UTF-8");
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", clean.toLatin1())), "--encoding");
        QCOMPARE(must(recordsOf("a.csv", clean.toLatin1(), {"id", "windows-1252"})), cleanRecords);
        WEIR_CONTAINS(problemOf(recordsOf("a.csv", "id\n1", {"id", "klingon"})),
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
