#include "core/bus/forwarding.h"
#include "core/operations/archive/message_file.h"
#include "core/operations/deadletters/history/export.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

using namespace deadletters;
using Field = Message::Field;

class RandomMessages
{
public:
    Message next()
    {
        Message message = must(Message::parse(
            body()
            + (chance()
                   ? section(0x78, encoding::map({Value::symbol("f").encoded(), value().encoded()}))
                   : "")));
        for (int count = m_random.bounded(6); count > 0; --count)
            message.setProperty(fmt::format("p{} é", count), value());
        for (const Field field :
             {Field::To, Field::Subject, Field::ReplyTo, Field::CorrelationId, Field::GroupId}) {
            if (chance())
                message.setField(field, Value::text(std::to_string(m_random.generate())));
        }
        message.setAnnotation("x-own", value());
        message.setHeader(Message::HeaderField::Priority, must(TypedText{"ubyte", "7"}.toValue()));
        return message;
    }

private:
    bool chance() { return m_random.bounded(2) == 0; }
    static std::string section(unsigned char code, std::string_view value)
    {
        return encoding::described(code, value);
    }

    std::string bytes()
    {
        std::string bytes(m_random.bounded(20) == 0 ? 100'000 : m_random.bounded(40), 0);
        std::ranges::generate(bytes, [this] { return char(m_random.generate()); });
        return bytes;
    }

    std::string body()
    {
        const std::string data = section(0x75, Value::binary(bytes()).encoded());
        const std::string list = encoding::list({value().encoded(), value().encoded()});
        const std::array choices{data, data + section(0x75, Value::binary("second").encoded()),
                                 section(0x77, Value::text("a \"string\"\n").encoded()),
                                 section(0x77, list), section(0x76, list) + section(0x76, list)};
        return choices[m_random.bounded(int(choices.size()))];
    }

    Value value()
    {
        static const std::vector<TypedText> values = {
            {"int", "7"},
            {"long", "9007199254740993"},
            {"boolean", "true"},
            {"string", "007"},
            {"string", " a "},
            {"uuid", "123e4567-e89b-12d3-a456-426614174000"},
            {"binary", "00ff"},
            {"null", ""},
            {"timestamp", "2024-03-01T10:00:00.123Z"},
            {"timespan", "600"},
            {"double", "nan"},
            {"ulong", "18446744073709551615"},
            {"float", "0.1"},
            {"symbol", "s"},
            {"amqp", "a102fffe"}};
        return must(values[m_random.bounded(int(values.size()))].toValue());
    }

    QRandomGenerator m_random{2026};
};

/// Without what is documented to change.
Texts essenceOf(std::vector<Message> messages)
{
    Texts essences;
    for (Message &message : messages) {
        bus::removeBrokerFields(message);
        message.removeProperties({"WeirOriginalId", "WeirReplayCount", "edited"});
        message.setProperty("last", Value()); // So that each has the section.
        message.setField(Field::MessageId, Value());
        essences.push_back(message.encode());
    }
    return essences;
}

Result<std::vector<Message>> read(std::string_view text)
{
    const Scratch folder;
    std::vector<Message> messages;
    WEIR_TRY(archive::readMessageFile(folder.write("saved.json", text),
                                      [&](Message &message, std::int64_t) {
                                          messages.push_back(message);
                                          return Result<>();
                                      }));
    return messages;
}

std::string exported(const std::vector<Message> &letters, const std::string &path)
{
    LetterExport file = must(LetterExport::create(path));
    for (const Message &letter : letters)
        file.add(letter);
    must(file.finish());
    return path;
}

} // namespace

class ArchiveTest : public QObject
{
    Q_OBJECT

private slots:
    void randomMessagesSurviveReplayEditAndExportWithImport()
    {
        const TestBus bus("[queues.q]\n[queues.original]\n[queues.imported]");
        RandomMessages source;
        std::vector<Message> messages(300);
        std::ranges::generate(messages, [&source] { return source.next(); });
        send(*bus, "original", messages);
        const Texts expected = essenceOf(peekAll(*bus, "original"));
        bury(*bus, "q", messages);
        Workbench bench(*bus, "q");

        const std::string file = exported(bench.letters(), bus.folder().path("letters.jsonl"));
        QCOMPARE(bench.run({.action = Action::Import, .to = "imported", .file = file}).summary(),
                 "300 done");
        QVERIFY(essenceOf(peekAll(*bus, "imported")) == expected);

        bench.run({}, {.sequences = {1, 2, 3, 4, 5, 6, 7, 8, 9}});
        bench.run({.edit = {.properties = {must(PropertyChange::parse("edited:int=1"))}}});
        QVERIFY(essenceOf(peekAll(*bus, "q")) == expected);
    }

    void anImportKeepsIdsUnlessDetectionCouldSwallowThem()
    {
        const TestBus bus("[queues.plain]\n[queues.detecting]\nduplicate_window_seconds = 600");
        bury(*bus, "detecting", identified({"m1"}));
        Workbench bench(*bus, "detecting");
        const std::string file = exported(bench.letters(), bus.folder().path("letters.jsonl"));
        for (const char *to : {"plain", "detecting", "detecting"})
            bench.run({.action = Action::Import, .to = to, .file = file});
        QCOMPARE(idOf(peekAll(*bus, "plain").at(0)), "m1");
        QCOMPARE(propertiesOf(peekAll(*bus, "detecting"), "WeirOriginalId"), Texts({"m1", "m1"}));
    }

    void anImportIsPreviewedUnderTheIdThatItSends()
    {
        const TestBus bus("[topics.t.subscriptions.s]\nfilter = \"sys.MessageId <> 'test'\"");
        const std::string file =
            exported(identified({"test", "real"}), bus.folder().path("letters.jsonl"));
        const Request request{.action = Action::Import, .to = "t", .file = file};
        QCOMPARE(Workbench(*bus, "t/Subscriptions/s").preview(request).counts.summary(),
                 "0 done, 1 failed, 1 left");
    }

    void anExportThatShowsADecimalInHexImports()
    {
        Message message = Message::withBody("x");
        message.setProperty("price", must(TypedText{"decimal32", "7.50"}.toValue()));
        const auto showing =
            [line = QString::fromStdString(archive::exportLine(message))](const char *text) {
                return read(QString(line).replace("7.50", text).toStdString());
            };
        QCOMPARE(must(showing("74318002ee")).at(0).property("price")->toText(), "7.50");
        WEIR_CONTAINS(problemOf(showing("8.50")), "no longer agrees");
    }

    void explorerFilesImport()
    {
        const Message old = must(read("{\"body\":{\"a\":1},\"properties\":{\"n\":5}}")).at(0);
        QCOMPARE(old.body().bytes, "{\"a\":1}");
        QCOMPARE(old.property("n")->asInteger(), 5);
        const Message typed = must(read("[{\"body\":\"{\\\"a\\\":1}\",\"properties\":[{\"key\":"
                                        "\"n\",\"type\":\"Int32\",\"value\":\"5\"}]}]"))
                                  .at(0);
        QCOMPARE(typed.body().bytes, "{\"a\":1}");
        QCOMPARE(TypedText::of(*typed.property("n")).type, "int");
        QCOMPARE(
            must(read("{\"message\":\"x\",\"forcePersistence\":\"false\"}")).at(0).body().bytes,
            "x");

        const Message full =
            must(read("\xEF\xBB\xBF{\"body\":null,\"label\":\"L\",\"sessionId\":\"s\",\"to\":null,"
                      "\r\n"
                      "\"properties\":null,\"timeToLive\":\"10675199.02:48:05.4775807\","
                      "\"scheduledEnqueueTimeUtc\":\"0001-01-01T00:00:00\"}"))
                .at(0);
        QCOMPARE(full.field(Field::Subject).toText() + full.field(Field::GroupId).toText(), "Ls");
        QVERIFY(full.header(Message::HeaderField::TimeToLive).isNull()
                && full.annotations().empty());
        for (const char *lifetime : {"90", "00:01:30"})
            QCOMPARE(must(read(fmt::format("{{\"body\":\"\",\"timeToLive\":\"{}\"}}", lifetime)))
                         .at(0)
                         .header(Message::HeaderField::TimeToLive)
                         .asInteger(),
                     90'000);
    }

    void explorerValues_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a capital True") << "Boolean"
                                        << "True"
                                        << "boolean true";
        QTest::newRow("a decimal comma") << "Double"
                                         << "1,5"
                                         << "double 1.5";
        QTest::newRow("an exact decimal") << "Decimal"
                                          << "-19,90"
                                          << "decimal128 -19.90";
        QTest::newRow("comma or thousands") << "Double"
                                            << "1,500"
                                            << "is ambiguous";
        QTest::newRow("day first") << "DateTime"
                                   << "23/04/2024 10:00:00"
                                   << "timestamp 2024-04-23T10:00:00";
        QTest::newRow("day or month") << "DateTime"
                                      << "03/04/2024 10:00:00"
                                      << "is ambiguous";
        QTest::newRow("a span") << "TimeSpan"
                                << "00:00:01"
                                << "timespan 10000000";
        QTest::newRow("lost bytes") << "String"
                                    << "System.Byte[]"
                                    << "is gone";
    }

    void explorerValues()
    {
        QFETCH(QString, type);
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const auto messages = read(
            QString(
                "{\"body\":\"\",\"properties\":[{\"key\":\"v\",\"type\":\"%1\",\"value\":\"%2\"}]}")
                .arg(type, text)
                .toStdString());
        const TypedText typed =
            messages ? TypedText::of(*messages->at(0).property("v")) : TypedText();
        WEIR_CONTAINS(messages ? typed.type + ' ' + typed.text : problemOf(messages),
                      expected.toStdString());
    }

    void noCellCanBecomeAFormula()
    {
        const Scratch folder;
        exported(identified({"=1+1", "+x", "-x", "@x", "\t=x", " =x", "a;=x"}),
                 folder.path("letters.csv"));
        const QString table = QString::fromStdString(folder.read("letters.csv"));
        QCOMPARE(table.count("\r\n"), 8);
        QVERIFY2(!table.contains(QRegularExpression("[\";]\\s*[=+@-]")), qPrintable(table));
        QVERIFY(table.contains("\"'=1+1\""));
    }
};

WEIR_REGISTER_TEST(ArchiveTest)

} // namespace weir::testing

#include "archive_test.moc"
