#include "core/bus/amqp/control.h"
#include "core/message/message.h"
#include "core/message/typed_text.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace weir::testing {
namespace {

std::string hex(const char *digits)
{
    return QByteArray::fromHex(digits).toStdString();
}

// An int, a described timespan, two data sections and a footer: all that Proton would change or
// lose.
const std::string properties = hex("005374 c1 27 04 a1016e 7100000007 a10174 00 a316 "
                                   "636f6d2e6d6963726f736f66743a74696d657370616e 5505");
const std::string bodyAndFooter = hex("005375 a002 08ff 005375 a001 00 005378 c1 05 02 a30166 41");

} // namespace

class MessageTest : public QObject
{
    Q_OBJECT

private slots:
    void bytesSurviveParsing()
    {
        const Message message = must(Message::parse(properties + bodyAndFooter));
        QCOMPARE(message.encode(), properties + bodyAndFooter);
        QCOMPARE(message.body().bytes, hex("08ff00"));
        QCOMPARE(message.dataSections().size(), 2U);
    }

    void changingAPropertyKeepsTheRest()
    {
        Message message = must(Message::parse(properties + bodyAndFooter));
        const Properties before = message.properties();
        message.setProperty("IsDuplicate", Value::text("TRUE"));
        message.setProperty("isduplicate", Value::text("FALSE"));
        const Properties after = must(Message::parse(message.encode())).properties();
        QCOMPARE(after.size(), 3U);
        QVERIFY(std::equal(before.begin(), before.end(), after.begin()));
        QCOMPARE(after.back().value.toText(), "FALSE");
        QVERIFY(message.encode().ends_with(bodyAndFooter));
    }

    void valuesReadAsProtonWroteThem()
    {
        const auto text = [](const proton::value &value) {
            return Value::fromEncoded(amqp::encodeValue(value)).toText();
        };
        QCOMPARE(text(std::int8_t(-5)), "-5");
        QCOMPARE(text(std::uint8_t(200)), "200");
        QCOMPARE(text(std::int16_t(-300)), "-300");
        QCOMPARE(text(std::uint16_t(65535)), "65535");
        QCOMPARE(text(std::int32_t(-1)), "-1");
        QCOMPARE(text(std::int32_t(-70000)), "-70000");
        QCOMPARE(text(std::uint32_t(0)), "0");
        QCOMPARE(text(std::uint32_t(4294967295)), "4294967295");
        QCOMPARE(text(std::int64_t(9007199254740993)), "9007199254740993");
        QCOMPARE(text(std::uint64_t(UINT64_MAX)), "18446744073709551615");
        QCOMPARE(text(1.1F), "1.1");
        QCOMPARE(text(-0.25), "-0.25");
        QCOMPARE(text(true), "true");
        QCOMPARE(text(std::string(300, 'x')), std::string(300, 'x'));
        QCOMPARE(text(proton::timestamp(1500)), "1970-01-01T00:00:01.500Z");
        QCOMPARE(text(proton::uuid::copy("0123456789abcdef")),
                 "30313233-3435-3637-3839-616263646566");
    }

    void decimalsAreReadAndTyped_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QByteArray>("digits");
        const auto row = [](const char *text, const char *type, const char *digits) {
            QTest::newRow(text) << type << QByteArray(digits);
        };
        row("7.50", "decimal32", "74 318002ee");
        row("9999999", "decimal32", "74 6cb8967f");
        row("1E3", "decimal32", "74 34000001");
        row("0", "decimal32", "74 32800000");
        row("-1", "decimal64", "84 b1c00000 00000001");
        row("0.05", "decimal128", "94 303c0000 00000000 00000000 00000005");
        row("79228162514264337593543950335", "decimal128",
            "94 30400000 ffffffff ffffffff ffffffff");
        row("747c000000", "amqp", "74 7c000000"); // NaN
    }

    void decimalsAreReadAndTyped()
    {
        QFETCH(QString, type);
        QFETCH(QByteArray, digits);
        const Value value = Value::fromEncoded(hex(digits.constData()));
        QCOMPARE(value.toText(), QTest::currentDataTag());
        QCOMPARE(TypedText::of(value).type, type.toStdString());
        QVERIFY(must(TypedText::of(value).toValue()) == value);
    }

    void aDecimalIsNeverRounded()
    {
        for (const char *text : {"1.2345678", "1E91", "1E-102", "1,5", ""})
            QVERIFY2(!(TypedText{"decimal32", text}.toValue()), text);
    }

    void protonReadsOurValues()
    {
        Message ours = Message::withBody("body");
        ours.setProperty("long", Value::int64(-9007199254740993));
        ours.setProperty("real", Value::real(2.5));
        ours.setProperty("text", Value::text(std::string(256, 'y')));
        ours.setProperty("time", Value::time(fromUnixMs(77)));
        const proton::message theirs = must(amqp::decodeControl(ours.encode()));
        QVERIFY(theirs.durable());
        QVERIFY(theirs.properties().get("long") == proton::scalar(std::int64_t(-9007199254740993)));
        QVERIFY(theirs.properties().get("real") == proton::scalar(2.5));
        QVERIFY(theirs.properties().get("text") == proton::scalar(std::string(256, 'y')));
        QVERIFY(theirs.properties().get("time") == proton::scalar(proton::timestamp(77)));
    }

    void damagedBytesAreRefusedOrKeptWhole()
    {
        QVERIFY(!Message::parse(properties.substr(0, properties.size() - 1)));
        QVERIFY(!Message::parse(properties + properties));
        QRandomGenerator random(1);
        for (int round = 0; round < 5000; ++round) {
            std::string bytes = properties + bodyAndFooter;
            bytes[random.bounded(quint32(bytes.size()))] = char(random.bounded(256));
            const Result<Message> message = Message::parse(bytes);
            QVERIFY(!message || message->size() == bytes.size());
            for (const Property &property : message.value_or(Message()).properties())
                QVERIFY(property.value.toText().size() <= 2 * bytes.size());
        }
    }
};

WEIR_REGISTER_TEST(MessageTest)

} // namespace weir::testing

#include "message_test.moc"
