#include "core/bus/rabbitmq/amqp091/content.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>
#include <QtEndian>

namespace weir::testing {
namespace {

std::string withLength(const std::string &bytes)
{
    std::string length(4, '\0');
    qToBigEndian(quint32(bytes.size()), length.data());
    return length + bytes;
}

std::string noise(QRandomGenerator &random, int size)
{
    std::string bytes;
    while (std::ssize(bytes) < size)
        bytes += char(random.bounded(random.bounded(4) == 0 ? 256 : 128));
    return bytes;
}

std::string anyTable(QRandomGenerator &random, int depth);

std::string anyField(QRandomGenerator &random, int depth)
{
    constexpr std::string_view kinds = "bBsuIilTDVSxtFA";
    constexpr std::array<int, 10> widths{1, 1, 2, 2, 4, 4, 8, 8, 5, 0};
    const int index = random.bounded(int(kinds.size()) - (depth > 3 ? 2 : 0));
    const char kind = kinds[index];
    if (index < std::ssize(widths))
        return kind + noise(random, widths.at(index));
    if (kind == 't')
        return {kind, char(random.bounded(2))};
    if (kind == 'A')
        return kind + withLength(anyField(random, depth + 1) + anyField(random, depth + 1));
    return kind
           + (kind == 'F' ? anyTable(random, depth + 1)
                          : withLength(noise(random, random.bounded(300))));
}

std::string anyTable(QRandomGenerator &random, int depth)
{
    std::string entries;
    for (int count = random.bounded(depth == 0 ? 1 : 0, 5); count > 0; --count)
        entries += std::string{1, "aAbB"[count - 1]} + anyField(random, depth);
    return withLength(entries);
}

constexpr std::string_view onlyHeaders("\x20\x00", 2);

} // namespace

class Amqp091Test : public QObject
{
    Q_OBJECT

private slots:
    void anyHeadersComeBackByteForByte()
    {
        QRandomGenerator random(14);
        for (int round = 0; round < 2000; ++round) {
            const amqp091::Content original{std::string(onlyHeaders) + anyTable(random, 0),
                                            noise(random, round % 9)};
            const Message stored =
                must(Message::parse(must(amqp091::messageOf(original)).encode()));
            const amqp091::Content copy = must(amqp091::contentOf(stored));
            QCOMPARE(toHex(copy.properties), toHex(original.properties));
            QCOMPARE(copy.body, original.body);
        }
    }

    void soDoAllOtherProperties()
    {
        using namespace std::string_literals;
        const std::string all = "\xDF\xFC\x01t\x01\xFF\x01\x09\x02\xFE\xFE\x01r\x03"
                                "007\x01m"
                                "\x18\0\0\0\0\0\0\x01\x01y\x01u\x01p\x01k"s;
        QCOMPARE(toHex(must(amqp091::contentOf(must(amqp091::messageOf({all, "x"})))).properties),
                 toHex(all));
    }

    void whatOnlyAmqp10HasTravelsInHeadersAndIsNamed()
    {
        Message message = Message::withBody("x");
        QVERIFY(amqp091::mayBeConverted(message));
        message.setField(Message::Field::Subject, Value::text("Hello"));
        QVERIFY(!amqp091::mayBeConverted(message));
        QCOMPARE(amqp091::partThatChanges(message), "the field subject");
        QCOMPARE(must(amqp091::messageOf(must(amqp091::contentOf(message))))
                     .field(Message::Field::Subject)
                     .toText(),
                 "Hello");
    }

    void headersBeyondAFrameAreRefused()
    {
        Message message = Message::withBody("x");
        message.setProperty("large", Value::text(std::string(130 << 10, 'x')));
        WEIR_CONTAINS(problemOf(amqp091::contentOf(message)), "128 KiB");
    }

    void anyDepthComesBack()
    {
        std::string deep = "V";
        for (int level = 0; level < 200; ++level)
            deep = 'A' + withLength(deep);
        const amqp091::Content original{std::string(onlyHeaders) + withLength("\x01k" + deep), ""};
        QCOMPARE(must(amqp091::contentOf(must(amqp091::messageOf(original)))).properties,
                 original.properties);
    }
};

WEIR_REGISTER_TEST(Amqp091Test)

} // namespace weir::testing

#include "amqp091_test.moc"
