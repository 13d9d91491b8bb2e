#include "core/message/filter/filter.h"
#include "core/message/message.h"
#include "core/message/typed_text.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

Message sample()
{
    Message message = Message::withBody("");
    message.setField(Message::Field::Subject, Value::text("order"));
    message.setProperty("IsDuplicate", Value::text("FALSE"));
    message.setProperty("amount", Value::int64(250));
    message.setProperty("odd name", Value::text("it's 50%"));
    message.setProperty("nothing", Value());
    const Timestamp noon = fromUnixMs(1'798'545'600'000); // 2026-12-29, a Tuesday.
    message.setAnnotation("x-opt-enqueued-time", Value::time(noon));
    message.setProperty("due", Value::time(noon));
    message.setProperty("offset",
                        must(TypedText{"datetime-offset", "639341424000000000"}.toValue()));
    message.setProperty("written", Value::text("2026-12-29T14:00:00+02:00"));
    return message;
}

} // namespace

class FilterTest : public QObject
{
    Q_OBJECT

private slots:
    void selects_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char *filter :
             {"IsDuplicate = 'FALSE'", "user.isduplicate <> 'TRUE'", "amount = 250.0",
              "amount + 2 * 5 = 260", "amount % 100 = 50 AND NOT amount < 0", "amount IN (1, 250)",
              "[odd name] = 'it''s 50%'", "\"odd name\" LIKE 'i_''s%!%' ESCAPE '!'",
              "sys.Label = 'order'", "absent IS NULL", "nothing IS NULL", "EXISTS(nothing)",
              "absent = 1 OR amount > 1", "1 = 1 OR 1 = 2 AND 1 = 3",
              "NOT (absent = 1 AND amount = 0)", "p('amount') >= 250"})
            QTest::newRow(filter) << true;
        for (const char *filter :
             {"IsDuplicate = 'false'", "absent <> 'a'", "NOT absent = 'a'", "absent NOT IN ('a')",
              "absent NOT LIKE 'a'", "EXISTS(absent)", "amount IS NULL", "IsDuplicate LIKE 'F'"})
            QTest::newRow(filter) << false;
    }

    void selects()
    {
        QFETCH(bool, expected);
        QCOMPARE(must(must(filter::Filter::parse(QTest::currentDataTag())).selects(sample())),
                 expected);
    }

    void aSearchComparesTimesAsTimes()
    {
        const auto selects = [](const std::string &text) {
            return must(must(filter::Filter::parseSearch(text)).selects(sample()));
        };
        for (const char *noon :
             {"2026-12-29T12:00:00.000Z", "2026-12-29 12:00:00", "2026-12-29t12:00z",
              "2026-12-29T12", "2026-12-29T14:00:00+02:00", "2026-12-29 06:30 -0530",
              "2026-12-30T01:00+13", "20261229T120000Z", "2026-363T12:00", "2026363T12",
              "2026-W53-2T12:00:00,0000000", "2026W532T1200", "2026-12-29T11.5-00:30"}) {
            for (const char *name : {"sys.EnqueuedTimeUtc", "due", "offset", "written"})
                QVERIFY2(selects(fmt::format("{0} <= '{1}' AND '{1}' <= {0}", name, noon)), noon);
        }
        for (const char *text :
             {"due < '2026-12-29 23:59:59'", "due < '2026-12-29T24:00'", "due > '2026-12-29'",
              "due > '2026-12'", "due < '2027'", "due < '2026-12-29T12:00:00.0000001Z'",
              "due IN ('2020', '2026-12-29 12:00')", "due = offset", "due = written",
              "due LIKE '2026-12-29%'", "(due < IsDuplicate) IS NULL", "IsDuplicate < 'G'"})
            QVERIFY2(selects(text), text);
    }

    void aSearchRefusesWhatIsNoTime()
    {
        for (const char *time : {"'31.01.2020'", "'01/31/2020'", "'2020.01.31'", "'2020-02-30'",
                                 "'2025-366'", "'2025-W53'", "'200101'", "'2020-01-31 24:01'",
                                 "'2020-01-31 10:00 CET'", "''", "2020-01-31"}) {
            WEIR_CONTAINS(problemOf(filter::Filter::parseSearch(
                              fmt::format("1 = 1 OR sys.EnqueuedTimeUtc < {}", time))),
                          "ISO 8601");
            for (const char *name : {"due", "offset", "written"})
                QVERIFY2(
                    failsWith(must(filter::Filter::parseSearch(fmt::format("{} < {}", name, time)))
                                  .selects(sample()),
                              ErrorKind::BadInput),
                    time);
        }
        // A subscription's rule is the bus's to judge.
        QVERIFY(must(must(filter::Filter::parse("written < '31.01.2020'")).selects(sample())));
    }

    void textIsNeverABoolean()
    {
        QVERIFY(
            !must(filter::Filter::parse("IsDuplicate = false")).selects(sample()).value_or(false));
    }

    void anActionFindsNamesInAnyCase()
    {
        Message message = sample();
        must(must(filter::Action::parse("SET AMOUNT = Amount + 1; REMOVE isduplicate"))
                 .applyTo(message));
        QCOMPARE(message.property("amount")->toText(), "251");
        QVERIFY(!message.property("IsDuplicate"));
    }

    void mistakesAreRefused()
    {
        for (const char *text :
             {"", "a =", "a = 'open", "(a = 1", "a = 1 b", "sys.Nonsense = 1", "a IN ()"})
            QVERIFY2(failsWith(filter::Filter::parse(text), ErrorKind::BadInput), text);
        QVERIFY(!filter::Filter::parse(std::string(500, '(') + "a = 1" + std::string(500, ')')));
        WEIR_CONTAINS(problemOf(filter::Filter::parse("a = 1 AND AND b = 2")), "11");
    }
};

WEIR_REGISTER_TEST(FilterTest)

} // namespace weir::testing

#include "filter_test.moc"
