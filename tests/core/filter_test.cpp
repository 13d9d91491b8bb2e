#include "core/filter/filter.h"
#include "core/message/message.h"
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
