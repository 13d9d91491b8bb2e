#include "core/message/bodies/gzip.h"
#include "core/project/workspace/workspace.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {
namespace {

/// Order 4711 is in a queue, in a subscription and among dead letters, beside other orders.
struct Haystack : Desk
{
    Haystack()
    {
        const auto workspace = must(workspace::Workspace::open({folder.path("data")}));
        bury(*workspace, "worker-queue", identified({"dead order-4711", "dead order-1"}));
        send(*workspace, "dedupe-queue", {keyed("A", "live order-4711"), keyed("B", "order-2")});

        send(*workspace, "documents", {keyed("C", "published order-4711")});
    }

    void add(std::string_view body) const
    {
        send(*must(workspace::Workspace::open({folder.path("data")})), "notifications",
             {Message::withBody(body)});
    }
};

/// Sorted, since the bus chooses the order of its entities.
Texts placesOfHits(const Program::Ending &ending)
{
    Texts places;
    for (const json::Node &hit : ending.jsonLines())
        places.push_back(at(hit, "entity") + " " + at(hit, "dead_letter"));
    std::ranges::sort(places);
    return places;
}

} // namespace

class SearchCommandTest : public QObject
{
    Q_OBJECT

private slots:
    void aTextIsFoundInQueuesSubscriptionsAndDeadLetters()
    {
        const Haystack desk;
        const Program::Ending found = desk.ctl({"search", "ORDER-4711", "--json"});
        QCOMPARE(found.status, 0);
        QCOMPARE(placesOfHits(found),
                 (Texts{"dedupe-queue false", "documents/Subscriptions/indexing false",
                        "documents/Subscriptions/notification false",
                        "documents/Subscriptions/validation false", "worker-queue true"}));

        const json::Node letter = desk.ctl({"search", "dead order-4711", "--json"}).json();
        QCOMPARE(at(letter, "body"), "dead order-4711");
        QCOMPARE(at(letter, "address"), "worker-queue/$DeadLetterQueue");
        const Program::Ending text = desk.ctl({"search", "dead order-4711"});
        WEIR_CONTAINS(text.out, "worker-queue/$DeadLetterQueue");
        WEIR_CONTAINS(text.err, "1 hit among 7 messages in 5 queues.");
    }

    void aFilterWorksWithOrWithoutAText()
    {
        const Haystack desk;
        QCOMPARE(
            placesOfHits(desk.ctl({"search", "4711", "--where", "PrimaryKey = 'A'", "--json"})),
            Texts{"dedupe-queue false"});
        QCOMPARE(at(desk.ctl({"search", "--where", "PrimaryKey = 'B'", "--json"}).json(), "body"),
                 "order-2");
    }

    void aLimitEndsTheSearchAndSaysSo()
    {
        const Haystack desk;
        const Program::Ending some = desk.ctl({"search", "order", "--limit", "2", "--json"});
        QCOMPARE(some.status, 0);
        QCOMPARE(some.jsonLines().size(), 2U);
        WEIR_CONTAINS(some.err, "There may be more.");
        QCOMPARE(desk.ctl({"search", "order", "--limit", "0"}).out, "");
    }

    void aPackedBodyIsSearchedAsItReads()
    {
        const Haystack desk;
        desk.add(bodies::gzip(std::string(500, 'x') + "needle" + std::string(500, 'x')));
        QCOMPARE(placesOfHits(desk.ctl({"search", "xneedlex", "--json"})),
                 Texts{"notifications false"});
    }

    void nothingFoundIsNoFailure()
    {
        const Haystack desk;
        const Program::Ending none = desk.ctl({"search", "needle"});
        QCOMPARE(none.status, 0);
        QCOMPARE(none.out, "");
        WEIR_CONTAINS(none.err, "No match among 7 messages in 5 queues.");
    }

    void whatWasNotSearchedIsNamedAndTheRestGoesOn()
    {
        const Haystack desk;
        desk.add(bodies::gzip("a needle in a stack").substr(0, 15));
        const Program::Ending partial = desk.ctl({"search", "order-4711", "--json"});
        QCOMPARE(partial.status, 1);
        QCOMPARE(partial.jsonLines().size(), 5U);
        WEIR_CONTAINS(partial.err, "notifications was searched only in part");
        const Program::Ending none = desk.ctl({"search", "needle"});
        QCOMPARE(none.status, 1);
        WEIR_CONTAINS(none.err, "not the whole bus");
    }

    void badInputIsRefused()
    {
        const Desk desk;
        for (const Texts &arguments : std::vector<Texts>{{"search"},
                                                         {"search", " "},
                                                         {"search", "a", "--where", " "},
                                                         {"search", "a", "--where", "a ="},
                                                         {"search", "a", "--limit", "-1"}})
            QCOMPARE(desk.ctl(arguments).status, 2);
    }

    void nothingIsConsumedOrLocked()
    {
        const Haystack desk;
        const std::string before = desk.ctl({"peek", "dedupe-queue", "--json"}).out;
        QCOMPARE(desk.ctl({"search", "order"}).status, 0);
        QCOMPARE(desk.ctl({"peek", "dedupe-queue", "--json"}).out, before);
        QCOMPARE(desk.countIn("worker-queue", "dead_letters"), "2");
        const auto workspace = must(workspace::Workspace::open({desk.folder.path("data")}));
        QCOMPARE(bodiesOf(takeAll(*workspace, "dedupe-queue")),
                 (Texts{"live order-4711", "order-2"}));
    }
};

WEIR_REGISTER_TEST(SearchCommandTest)

} // namespace weir::testing

#include "search_test.moc"
