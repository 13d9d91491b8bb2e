#include "core/message/bodies/content.h"
#include "core/message/bodies/gzip.h"
#include "core/message/bodies/layout.h"
#include "core/support/digest.h"
#include "core/support/escapes.h"
#include "core/support/storage/database.h"
#include "core/support/text.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QFileInfo>
#include <QRandomGenerator>

namespace weir::testing {
namespace {

using namespace deadletters;
using bodies::Content;

Message markedAsGzip(std::string_view bytes)
{
    Message message = Message::withBody(bytes);
    message.setField(Message::Field::ContentEncoding, Value::symbol("gzip"));
    return message;
}

Query query(const char *where, const char *contains = "")
{
    return must(Query::parse(where, contains));
}

std::string cachePath(const TestBus &bus, const char *ending = "-blocks")
{
    return must(
        (*bus).statePath("@cache-" + toHex(Digest::of("q/$deadletterqueue").view()) + ending));
}

qint64 cacheBytes(const TestBus &bus)
{
    return QFileInfo(QString::fromStdString(cachePath(bus))).size();
}

} // namespace

class LettersTest : public QObject
{
    Q_OBJECT

private slots:
    void masking_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("numbers") << "Order 17 costs 1,204.50."
                                 << "Order # costs #.";
        QTest::newRow("a GUID") << "No row abcdefab-cdef-4bcd-a456-426614174000 here"
                                << "No row # here";
        QTest::newRow("ISO time") << "Late at 2024-03-01T10:00:00.5+05:30, sorry"
                                  << "Late at #, sorry";
        QTest::newRow("US time") << "At 3/4/2024 9:05:00 PM it broke"
                                 << "At # it broke";
        QTest::newRow("HTTP date") << "Since Sat, 26 Dec 2026 07:00:00 GMT"
                                   << "Since # GMT";
        QTest::newRow("ids with letters") << "Policy POL-0042 on db7"
                                          << "Policy # on #";
        QTest::newRow("an address") << "No mailbox a.b@example.com."
                                    << "No mailbox #.";
        QTest::newRow("words stay") << "Read-only file system"
                                    << "Read-only file system";
    }

    void masking()
    {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        QCOMPARE(masked(text.toStdString()), expected.toStdString());
    }

    void lettersAreGroupedByCause()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies({"a"}), "Invalid", "No price.");
        for (const char *description : {"Timed out after 30 s", "Timed out after 31 s"})
            bury(*bus, "q", withBodies({"b", "c"}), "Timeout", description);
        const Listing listing = Workbench(*bus, "q").scan();
        QCOMPARE(listing.groups.size(), 2U);
        const Group &largest = listing.groups.front();
        QCOMPARE(largest.cause.pattern, "Timed out after # s");
        QCOMPARE(largest.sequences, std::vector<std::int64_t>({2, 3, 4, 5}));
        QVERIFY(listing.groups.back().last <= largest.first && largest.first < largest.last);
        QCOMPARE(std::accumulate(largest.timeline.begin(), largest.timeline.end(), 0), 4);
    }

    void searchAndFilterNarrowTheList()
    {
        const TestBus bus("[queues.q]");
        std::vector<Message> messages = withBodies({"Große Straße", "plain", "other"});
        messages[1].setProperty("city", Value::text("Gdańsk"));
        messages[1].setProperty("n", Value::int32(7));
        messages[2].setProperty("n", Value::int32(9));
        bury(*bus, "q", messages);
        const Workbench bench(*bus, "q");
        for (const auto &[wanted, expected] :
             std::vector<std::pair<Query, std::vector<std::int64_t>>>{
                 {query("", "GROßE"), {1}},
                 {query("", "GDAŃSK"), {2}},
                 {query("n > 5"), {2, 3}},
                 {query("n > 5", "other"), {3}},
                 {query("DeadLetterReason = 'Failed'", "%"), {}}}) {
            QCOMPARE(bench.scan(wanted).sequences, expected);
            Sieve sieve(wanted);
            QCOMPARE(std::ranges::count_if(
                         bench.letters(),
                         [&sieve](const Message &letter) { return must(sieve.selects(letter)); }),
                     std::ssize(expected));
        }
        WEIR_CONTAINS(problemOf(Query::parse("n >", "")), "olumn");
    }

    void searchReadsJsonEscapes()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q",
             withBodies({R"({"city":"M\u00FCnchen","phone":"\u002B49 \uD83D\uDE00","url":"a\/b"})",
                         R"({"inner":"{\u0022city\u0022:\u0022K\\u00F6ln\u0022}"})",
                         R"(C:\new\u12 \uD83D\)"}));
        const Workbench bench(*bus, "q");
        for (const auto &[text, sequence] :
             std::map<std::string, std::int64_t>{{"MÜNCHEN", 1},
                                                 {"+49 😀", 1},
                                                 {"a/b", 1},
                                                 {R"(M\u00fc)", 1},
                                                 {R"("city":"Köln")", 2},
                                                 {"new", 3}})
            QCOMPARE(bench.scan(query("", text.c_str())).sequences, std::vector{sequence});
    }

    void hiddenCharactersAreEscapedAndLettersAreNot()
    {
        QCOMPARE(
            withHiddenEscaped("a\u202E\u2066\u200F\u061C\u200B\u2028\u009B\x1B\x7F\r\U000E0041"),
            R"(a\u202E\u2066\u200F\u061C\u200B\u2028\u009B\u001B\u007F\u000D\uDB40\uDC41)");
        const std::string plain = "שלום\tü 👩\u200D💻\r\n";
        QCOMPARE(withHiddenEscaped(plain), plain);
        QCOMPARE(withFewestEscapes(R"("\u00FC\u002B\/ \u0022\n\u202e\\u00FC")"),
                 R"("ü+/ \u0022\n\u202e\\u00FC")");
        QCOMPARE(masked("No\u202E order 7"), R"(No\u202E order #)");
    }

    void theCacheGrowsWithTheBusAndShrinksAgain()
    {
        const TestBus bus("[queues.q]");
        const Message bomb = markedAsGzip(bodies::gzip(std::string(8 << 20, 'x') + "needle"));
        bury(*bus, "q", {bomb, bomb});
        Workbench bench(*bus, "q");
        QCOMPARE(bench.scan(query("", "NEEDLE")).sequences.size(), 2U);
        QVERIFY(cacheBytes(bus) > 0 && cacheBytes(bus) < 1 << 20);

        bury(*bus, "q", withBodies(Texts(40, std::string(100'000, 'y'))));
        bench.scan();
        QVERIFY(cacheBytes(bus) > 4'000'000);
        QCOMPARE(bench.run({Action::Discard}).summary(), "42 done");
        QVERIFY(cacheBytes(bus) < 1 << 20);
    }

    void anEarlierReleasesCacheGivesBackItsRoom()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies({R"("M\u00FCnchen")"}));
        const Workbench bench(*bus, "q");
        bench.scan();
        SQLite::Database(cachePath(bus, ""), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
            .exec("CREATE TABLE texts AS SELECT zeroblob(4000000) AS text");
        QCOMPARE(bench.scan(query("", "München")).sequences.size(), 1U);
        QVERIFY(!QFileInfo::exists(QString::fromStdString(cachePath(bus, ""))));
        QVERIFY(cacheBytes(bus) < 1 << 20);
    }

    // Enough of them for many blocks, for a search on several threads, and for peeks in advance.
    void theCacheAgreesWithTheBusAfterScatteredRemovals()
    {
        const quint32 seed = qEnvironmentVariable("WEIR_SEED", "1").toUInt();
        qInfo("WEIR_SEED=%u", seed);
        QRandomGenerator random(seed);
        const TestBus bus("[queues.q]");
        const auto buryMore = [&](int count) {
            std::vector<Message> messages(count);
            for (Message &message : messages) {
                const std::array words{"Needle", "NEEDLE", "n\\u0065edle", "needl", "Nähnadel"};
                message = Message::withBody(std::string(random.bounded(70), 'e')
                                            + words.at(random.bounded(5))
                                            + std::string(random.bounded(70), 'n'));
                message.setProperty("n", Value::int32(random.bounded(100)));
            }
            bury(*bus, "q", messages);
        };
        Workbench bench(*bus, "q");
        const workspace::Workspace colleague(bus.folder().path("other"), (*bus).project(),
                                             bus.endpoint());
        const auto compare = [&] {
            const std::vector<Message> letters = bench.letters();
            QCOMPARE(std::ssize(letters), countsOf(*bus, "q").deadLetters);
            for (const Query &wanted : {query(""), query("", "needle"), query("n < 9", "NÄH")}) {
                Sieve sieve(wanted);
                std::vector<std::int64_t> expected;
                for (const Message &letter : letters) {
                    if (must(sieve.selects(letter)))
                        expected.push_back(positionOf(letter).sequence);
                }
                QVERIFY(!expected.empty());
                QCOMPARE(bench.scan(wanted).sequences, expected);
            }
        };
        buryMore(7000);
        compare();
        bench.run({Action::Discard}, query("n = 50"));
        Workbench(colleague, "q").run({Action::Discard}, query("n = 51"));
        buryMore(300);
        compare();
    }

    void aLongScanPeeksEachLetterOnce_data()
    {
        QTest::addColumn<bool>("hasShortPages");
        QTest::newRow("whole pages") << false;
        QTest::newRow("pages cut short") << true;
    }

    void aLongScanPeeksEachLetterOnce()
    {
        QFETCH(bool, hasShortPages);
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(9000)));
        if (hasShortPages)
            bus.setFaults({.peekPages = {250, 250, 37, 250, 1}});
        const std::int64_t before = bus.spending().onPeeks;
        const Listing listing = Workbench(*bus, "q").scan();
        QCOMPARE(listing.sequences.size(), 9000U);
        QCOMPARE(listing.sequences.back(), 9000);
        QCOMPARE(bus.spending().onPeeks - before, 9000);
    }

    void unevenPagesAndHugeNumbersAreListedOnce()
    {
        constexpr std::int64_t base = (std::int64_t(1) << 53) + 2;
        const TestBus bus("[queues.q]", TestBus::Transactions::Offered, base);
        bury(*bus, "q", withBodies(numbers(700)));
        Workbench bench(*bus, "q");
        QCOMPARE(bench.run({Action::Discard}, query("", "7")).job.counts.done, 133);
        bus.setFaults({.peekPages = {250, 1, 37}});

        const Listing listing = bench.scan();
        QVERIFY(listing.isComplete);
        QCOMPARE(listing.sequences.size(), 567U);
        QCOMPARE(listing.sequences.front(), base + 1);
        QCOMPARE(listing.sequences[7], base + 9);
        QCOMPARE(listing.sequences.back(), base + 700);
    }

    void aCancelledScanSaysThatItIsPartial()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(700)));
        const Cache cache = must(Cache::open(*bus, {"q", dialect::SubQueue::DeadLetters}));
        std::stop_source stop;
        QVERIFY(
            failsWith(cache.scan([&stop](std::int64_t) { stop.request_stop(); }, stop.get_token()),
                      ErrorKind::Cancelled));
        const Listing listing = must(cache.list({}, {}));
        QVERIFY(listing.scanned && !listing.isComplete);
        QCOMPARE(listing.cached, 250);
    }

    void aScanDropsWhatHasLeftTheQueue()
    {
        const TestBus bus("[queues.q]");
        bury(*bus, "q", withBodies(numbers(3)));
        const Workbench bench(*bus, "q");
        QCOMPARE(bench.scan().cached, 3);
        const workspace::Workspace colleague(bus.folder().path("other"), (*bus).project(),
                                             bus.endpoint());
        Workbench(colleague, "q").run({Action::Discard}, {.sequences = {1, 3}});
        QCOMPARE(bench.scan().sequences, std::vector<std::int64_t>{2});
    }

    void packedBodiesAreReadableAndReplayUnchanged()
    {
        const std::string whole = bodies::gzip("a needle in a stack");
        const std::string legacy =
            "@\x06string\x08\x33http://schemas.microsoft.com/2003/10/Serialization/\x99\x02hi";
        const std::vector<Message> messages = {
            markedAsGzip(whole),
            markedAsGzip(whole.substr(0, 15)),
            markedAsGzip("plain"),
            Message::withBody("hi"),
            Message::withBody(legacy),
            markedAsGzip(bodies::gzip(std::string(bodies::maxInflatedBytes + 1, 'x')))};
        QCOMPARE(Content::of(messages[0]).label(), "gzip, decoded");
        for (const int damaged : {1, 2, 5})
            QVERIFY(!Content::of(messages[damaged]).problem.empty());
        QCOMPARE(Content::of(messages[3]).label(), "");
        QCOMPARE(Content::of(messages[4]).bytes, "hi");
        QCOMPARE(Content::of(messages[4]).label(), "legacy .NET string, decoded");

        const TestBus bus("[queues.q]");
        bury(*bus, "q", messages);
        Workbench bench(*bus, "q");
        QCOMPARE(bench.scan(query("", "needle")).sequences, std::vector<std::int64_t>{1});
        QCOMPARE(bench.run().summary(), "6 done");
        QCOMPARE(bodiesOf(peekAll(*bus, "q")), bodiesOf(messages));
    }

    void formattingChangesNoToken()
    {
        const std::string json =
            R"({"t":"2024-03-01T10:00:00+05:30","p":1.10,"id":12345678901234567890,"e":"\u00e9"})";
        QCOMPARE(bodies::bestViewOf(json), bodies::View::Json);
        const QString shown = QString::fromStdString(bodies::laidOut(json, bodies::View::Json));
        QCOMPARE(shown.count('\n'), 5);
        QCOMPARE(QString(shown).remove('\n').remove(' ').toStdString(), json);

        const std::string xml = "<a x='1.10'><b>&#233;&amp;</b><c/></a>";
        QCOMPARE(bodies::bestViewOf(xml), bodies::View::Xml);
        QCOMPARE(bodies::laidOut(xml, bodies::View::Xml),
                 "<a x='1.10'>\n  <b>&#233;&amp;</b>\n  <c/>\n</a>");
        QCOMPARE(bodies::bestViewOf("\x08\x96\x01"), bodies::View::Hex);
    }
};

WEIR_REGISTER_TEST(LettersTest)

} // namespace weir::testing

#include "letters_test.moc"
