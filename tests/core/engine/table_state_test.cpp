#include "core/engine/dedupe/azure_table/key_row.h"
#include "core/engine/dedupe/azure_table/table_state.h"
#include "core/support/text.h"
#include "tests/support/azurite.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/testing.h"
#include "tests/support/verdicts.h"
#include "tests/support/web_server.h"

#include <QDateTime>
#include <QMessageAuthenticationCode>

#include <future>
#include <set>

namespace weir::testing {

class TableStateTest : public QObject
{
    Q_OBJECT

    tablestate::Location location(std::uint16_t via = 0) const
    {
        return {m_azurite->account(via), QTest::currentTestFunction(), "bus", "stage"};
    }

    static std::unique_ptr<dedupe::StateStore> openAt(const tablestate::Location &place)
    {
        return must(tablestate::openStore(place, {"bytes"}));
    }

    /// On another thread, while this one serves.
    template<typename Function>
    static auto aside(Function function)
    {
        auto outcome = std::async(std::launch::async, function);
        waitUntil([&] { return outcome.wait_for(Milliseconds(0)) == std::future_status::ready; });
        return outcome.get();
    }

    std::optional<Azurite> m_azurite;

private slots:
    void initTestCase() { m_azurite.emplace(); }
    void cleanupTestCase() { m_azurite.reset(); }

    void connectionStrings_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("from the portal")
            << "DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=c2VjcmV0;"
               "EndpointSuffix=core.chinacloudapi.cn\n"
            << "https://acme.table.core.chinacloudapi.cn/t";
        QTest::newRow("a signature")
            << "TableEndpoint=https://acme.example/;SharedAccessSignature=?sv=1&sig=c2VjcmV0%2B%3D"
            << "https://acme.example/t?sv=1&sig=c2VjcmV0%2B%3D";
        QTest::newRow("a signature in clear text")
            << "TableEndpoint=http://acme.example/;SharedAccessSignature=sig=c2VjcmV0"
            << "use https://";
        QTest::newRow("no key") << "AccountName=acme"
                                << "needs an AccountName and an AccountKey";
        QTest::newRow("a key that is cut") << "AccountName=acme;AccountKey=c2VjcmV0!"
                                           << "Base64";
        QTest::newRow("a bus's") << "Endpoint=sb://h;SharedAccessKey=c2VjcmV0"
                                 << "neither";
        QTest::newRow("no URL") << "TableEndpoint=c2VjcmV0"
                                << "https://";
    }

    void connectionStrings()
    {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const auto account = tables::Account::parse(text.toStdString());
        if (account) {
            QCOMPARE(account->request("t").url().toEncoded(), expected);
            return;
        }
        WEIR_CONTAINS(problemOf(account), expected.toStdString());
        QVERIFY(problemOf(account).find("c2VjcmV0") == std::string::npos);
    }

    void aWrongKeyIsNamedButNotShown()
    {
        tablestate::Location wrong = location();
        wrong.account.key = "not the key";
        const std::string problem = problemOf(tablestate::openStore(wrong, {"bytes"}));
        WEIR_CONTAINS(problem, "denies access");
        QVERIFY(problem.find(toBase64(wrong.account.key)) == std::string::npos);
    }

    void aSharedAccessSignatureWillDo()
    {
        const QByteArray expiry =
            QDateTime::currentDateTimeUtc().addDays(1).toString(Qt::ISODate).toLatin1();
        tablestate::Location place = location();
        const QByteArray proof = QMessageAuthenticationCode::hash(
            "weirtest\nrwdlacu\nt\nsco\n\n" + expiry + "\n\n\n2019-02-02\n",
            QByteArray::fromStdString(place.account.key), QCryptographicHash::Sha256);
        place.account = must(
            tables::Account::parse(fmt::format("TableEndpoint={};SharedAccessSignature=sv=2019-02-"
                                               "02&ss=t&srt=sco&sp=rwdlacu&se={}&sig={}",
                                               place.account.url, expiry.toPercentEncoding().data(),
                                               proof.toBase64().toPercentEncoding().data())));
        QCOMPARE(judge(*openAt(place), "A1 A2"), "new duplicate");
        QCOMPARE(judge(*openAt(place), "A3"), "duplicate");
    }

    void eachBusStageAndInputHasKeysOfItsOwn()
    {
        judge(*openAt(location()), "A1");
        tablestate::Location other = location();
        other.bus = "another";
        QCOMPARE(judge(*openAt(other), "A2"), "new");
        other.stage = "stage.00";
        QCOMPARE(judge(*openAt(other), "A2"), "new");
        other.input = "another queue";
        QCOMPARE(judge(*openAt(other), "A2"), "new");
        QCOMPARE(must(tablestate::openBrowser(location()).search({})).size(), 1);
    }

    void enginesMustAgreeOnTheNameOfABroker()
    {
        tablestate::Location place = location();
        place.hasPositions = false;
        openAt(place);
        place.bus = "another node";
        WEIR_CONTAINS(problemOf(tablestate::openStore(place, {"bytes"})), "the same host name");
    }

    void requestsTakeTheProxyOfTheBus()
    {
        const WebServer proxy([](const WebServer::Request &) { return WebServer::Response{403}; });
        tablestate::Location place = location();
        place.way.proxy = proxy.url();
        WEIR_CONTAINS(aside([&] { return problemOf(tablestate::openStore(place, {"bytes"})); }),
                      "denies access");
        WEIR_CONTAINS(proxy.requests().back().line, "GET " + place.account.url);
    }

    void oneProcessSpreadsOverAllPartitions()
    {
        QStringList messages;
        for (int key = 0; key < 500; ++key)
            messages << QString("A1:%1").arg(key);
        judge(*openAt(location()), messages.join(' '));
        std::set<std::string> partitions;
        must(
            tables::Table(m_azurite->account(), location().table, {})
                .query("RowKey ne 'comparison'", "PartitionKey", [&](const tables::Entity &entity) {
                    partitions.insert(entity["PartitionKey"].text);
                    return Result<>();
                }));
        QCOMPARE(partitions.size(), 64);
    }

    void transactionsStayWithinTheServicesLimits()
    {
        for (const std::size_t bytes : {10, 50'000, 1'300'000}) {
            const tables::Write write{{"p", "r"}, std::string(bytes, 'x'), "etag"};
            tables::Transaction transaction;
            while (transaction.hasRoomFor(write))
                transaction.add(write);
            QVERIFY(transaction.size() >= 3 && transaction.size() <= 100);
            QVERIFY(transaction.encode("https://acme.example", "t").size() <= 4 << 20);
        }
    }

    void theLargestBodiesFitBesideTheLongestKey()
    {
        const dedupe::Key key{"P", std::string(60'000, 'k')};
        for (const char fill : {'a', 'b'}) {
            const std::string body(tablestate::KeyRow::largestBody, fill);
            QCOMPARE(judge(*openAt(location()), {{key, {fill, 1}, Digest::of(body), body}}),
                     fill == 'a' ? "new" : "changed");
        }
        const dedupe::KeyBrowser browser = tablestate::openBrowser(location());
        QCOMPARE(must(browser.contentOf(*must(browser.find(key))))->previous->size(),
                 tablestate::KeyRow::largestBody);
    }

    void aBodyTooLargeForAnEntityIsComparedButNotKept()
    {
        const std::string body(600'000, 'x');
        const std::vector<dedupe::Case> batch = {{{"P", "k"}, {2, 1}, Digest::of(body), body}};
        judge(*openAt(location()), "A1");
        QCOMPARE(judge(*openAt(location()), batch), "changed");
        QCOMPARE(judge(*openAt(location()), batch), "duplicate");
        const dedupe::KeyBrowser browser = tablestate::openBrowser(location());
        QVERIFY(!must(browser.contentOf(*must(browser.find({"P", "k"})))));
    }

    void enginesSeeEachOthersVerdicts()
    {
        const auto first = openAt(location());
        const auto second = openAt(location());
        QCOMPARE(judge(*first, "A1 A1:x"), "new new");
        QCOMPARE(judge(*second, "B2"), "changed");
        QCOMPARE(judge(*first, "A3 A3:x"), "changed duplicate");
        QCOMPARE(judge(*second, "B2"), "stale");
    }

    void aLateConfirmationLeavesAnothersChangeUnconfirmed()
    {
        const auto late = openAt(location());
        std::vector<dedupe::Case> batch = batchOf("A1");
        must(late->judge(batch, nullptr));
        judge(*openAt(location()), "B2 A3", Commit::Fails);
        must(late->confirm(batch));
        QCOMPARE(judge(*openAt(location()), "A4"), "changed");
    }

    void aKeyChangesItsSessionOnlyBetweenChanges()
    {
        const auto first = openAt(location());
        const auto second = openAt(location());
        std::vector<dedupe::Case> underWay = batchOf("A2@one");
        must(first->judge(underWay, nullptr));
        QCOMPARE(judge(*second, "C1@two B3@two"), "stale dead");
        must(first->confirm(underWay));
        QCOMPARE(judge(*second, "B4@two C5@three"), "changed changed");
    }

    void aChangeThatWasNeverConfirmedDoesNotTieAKeyToItsSession()
    {
        judge(*openAt(location()), "A1@one", Commit::Fails);
        const auto later = must(tablestate::openStore(
            location(), {.comparison = "bytes", .longestChange = Milliseconds(50)}));
        waitUntil([&] { return judge(*later, "A2@two") == "changed"; });
    }

    void aWriteThatLosesItsAnswerIsJudgedAgain()
    {
        FaultProxy proxy(m_azurite->port());
        const auto store = openAt(location(proxy.port()));
        judge(*store, "A1");
        proxy.dropReplies();
        auto verdicts = std::async(std::launch::async, [&] { return judge(*store, "A2"); });
        const dedupe::KeyBrowser browser = tablestate::openBrowser(location());
        waitUntil([&] { return toUnixMs(must(browser.find({"P", "k"}))->lastSeen) == 2; });
        proxy.cut();
        QCOMPARE(verdicts.get(), "duplicate");
        QCOMPARE(judge(*store, "B3"), "changed");
    }

    void aBusyServiceIsAskedAgainAndEmptyPagesAreFollowed()
    {
        const std::vector<WebServer::Response> script = {
            {503, R"({"odata.error":{"code":"ServerBusy"}})"},
            {200, R"({"value":[]})", "x-ms-continuation-NextPartitionKey: 1!8!a+b="},
            {500},
            {200, R"({"value":[{"RowKey":"found"}]})"}};
        std::size_t step = 0;
        const WebServer server([&](const WebServer::Request &) { return script.at(step++); });
        tables::Table table({server.url(), "acme", "key"}, "t", {});
        std::string rows;
        must(aside([&] {
            return table.query({}, {}, [&rows](const tables::Entity &entity) {
                rows += entity["RowKey"].text;
                return Result<>();
            });
        }));
        QCOMPARE(rows, "found");
        WEIR_CONTAINS(server.requests().back().line, "NextPartitionKey=1%218%21a%2Bb%3D");
    }

    void aNewerFormatAndAReadOnlyProfileChangeNothing()
    {
        tablestate::Location place = location();
        judge(*openAt(place), "A1");
        place.mayWrite = fail(ErrorKind::Denied, "Read-only.");
        QCOMPARE(problemOf(tablestate::openBrowser(place).forget("P", "k")), "Read-only.");

        tables::Table table(place.account, place.table, {});
        tables::Transaction upgrade;
        must(table.query("RowKey eq 'comparison'", {}, [&](const tables::Entity &entity) {
            upgrade.add(
                {{entity["PartitionKey"].text, "comparison"}, R"({"Format":2})", "*", true});
            return Result<>();
        }));
        must(table.submit({upgrade}));
        WEIR_CONTAINS(problemOf(tablestate::openStore(location(), {"json"})), "newer Weir");
    }
};

WEIR_REGISTER_TEST(TableStateTest)

} // namespace weir::testing

#include "table_state_test.moc"
