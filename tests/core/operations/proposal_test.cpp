#include "core/operations/feeds/pipeline.h"
#include "core/operations/feeds/proposal.h"
#include "core/project/project.h"
#include "core/support/text.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <filesystem>

namespace weir::testing {

class ProposalTest : public QObject
{
    Q_OBJECT

    Scratch m_folder;

private slots:
    void proposes_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("key");
        QTest::addColumn<QString>("ignored");
        const auto row = [](const char *name, const char *content, const char *key,
                            const char *ignored = "") {
            QTest::newRow(name) << QByteArray(content) << QString(key) << QString(ignored);
        };
        row("by name", "name,ID\nbolt,7\nnut,8\n", "ID");
        row("by place", "ticker,company\nA,Acme\nB,Bolt\n", "ticker");
        row("never empty", "code,sku\n,a\n2,b\n", "sku");
        row("a pair before what is unique by chance",
            "order,line,colour\n1,1,red\n1,2,blue\n2,1,green\n", "order line");
        row("nested", R"([{"kind":"a","customer":{"id":1}},{"kind":"a","customer":{"id":2}}])",
            "/customer/id");
        row("no time and no measure", "seen,price,level\n2026-01-01,1,0.5\n2026-01-02,2,0.7\n", "");
        row("a log of updates", "id,colour\n1,red\n1,blue\n", "id");
        row("the export's time and run",
            "ExportedAt,run_id,id\n2026-01-01T02:00:01Z,r7,1\n2026-01-01T02:00:02Z,r7,2\n", "id",
            "/ExportedAt /run_id");
        row("a stamp by its values, in an array",
            R"([{"id":1,"lines":[{"at":"2026-01-01 02:13:01"},{"at":"2026-01-01 02:13:02"},)"
            R"({"at":"2026-01-01 02:13:02"}]}])",
            "id", "/lines/*/at");
        row("the dates and batches of goods count",
            "id,export_date,batch_id,until\n1,2026-01-01,a,9999-12-31 23:59:59\n"
            "2,2026-03-01,b,9999-12-31 23:59:59\n3,2026-03-02,b,9999-12-31 23:59:59\n",
            "id");
        row("a row's number", "row,part\n1,bolt\n2,nut\n", "part", "/row");
        row("a counter yields", "No.,Article,colour\n1,A7,red\n2,B2,red\n", "Article", "/No.");
        row("a counter for want of another", "Nr,colour\n1,red\n2,red\n", "Nr");
        row("a counting id yields to a sure key", "id,SKU\n1,A7\n2,B2\n", "SKU");
        row("but not to chance", "id,name,customer_id\n1,bolt,7\n2,nut,9\n", "id");
    }

    void proposes()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, key);
        QFETCH(QString, ignored);
        const feeds::Proposal proposal =
            must(feeds::propose(m_folder.write("sample", content.toStdString()), {}, {}));
        QCOMPARE(joined(proposal.keyFields, " "), key.toStdString());
        QCOMPARE(joined(proposal.ignored(), " "), ignored.toStdString());
    }

    void aCounterAsTheKeyGetsACaution()
    {
        const std::string sample = m_folder.write("sample", "Nr,colour\n1,red\n2,red\n");
        WEIR_CONTAINS(must(feeds::propose(sample, {}, {})).whyKey, "counts the rows");
    }

    void whatIsSurveyedIsWhatIsSent()
    {
        const std::string sample =
            m_folder.write("a.json", R"({"id":"req-1","items":[{"id":1},{"id":2}]})");
        QCOMPARE(must(feeds::propose(sample, {}, {})).records, "/items");
        const feeds::Proposal whole = must(feeds::propose(sample, {.keyFields = {"id"}}, {}));
        QCOMPARE(whole.records, "");
        QCOMPARE(whole.fields.at(0).example, "req-1");
        const Desk desk;
        desk.ctl({"init", desk.folder.path("a.toml"), "--from", sample});
        WEIR_CONTAINS(desk.folder.read("a.toml"), R"(records = "/items")");
    }

    void initTakesAPipeAndFieldsByName()
    {
        const Desk desk;
        const auto ignoring = [&desk](const char *field) {
            return Program({"init", "--from", "-", "--watch", "inbox", "--ignore", field},
                           {.folder = desk.folder.path()})
                .feed("id,ExportedAt\n1,x\n")
                .finish();
        };
        WEIR_CONTAINS(ignoring("/at").err, "No record has the field '/at'");
        for (const char *field : {"/exportedat", "EXPORTEDAT"}) {
            QCOMPARE(ignoring(field).status, 0);
            WEIR_CONTAINS(desk.folder.read("weir.toml"), R"(ignore = ["/ExportedAt"])");
            WEIR_CONTAINS(desk.folder.read("weir.toml"), "\nfolder = \"inbox\"");
            std::filesystem::remove(desk.folder.path("weir.toml"));
        }
    }

    void aProcessIsNamedWithoutItsDate()
    {
        QCOMPARE(feeds::proposeProcess("/a/runways-day2.csv.xz"), "Runways");
        QCOMPARE(feeds::proposeProcess("/a/stock20260821.zip", {"STOCK", "Parts"}), "STOCK");
        QCOMPARE(feeds::proposeProcess("/parts/monday.csv"), "Parts");
        QCOMPARE(feeds::proposeProcess("/2026/monday.csv"), "Feed");
    }

    void usersTextComesBackFromTheProjectAsItWas()
    {
        const feeds::Pipeline pipeline{"Zoë's \"parts\" \\ [[x]]",
                                       {.keyFields = {"a\"b", "/c/d"}, .separator = "\t"},
                                       {"/x\n[queues.y]"},
                                       true,
                                       m_folder.path("in # box")};
        const std::string path = m_folder.path("odd.toml");
        must(feeds::writeProject(pipeline, path, false));
        const project::Project read = must(project::Project::load(path));
        QCOMPARE(read.feeds.at(0).process, pipeline.process);
        QCOMPARE(read.feeds.at(0).folder, pipeline.folder);
        QVERIFY(read.feeds.at(0).records == pipeline.records);
        QCOMPARE(read.dedupeStages.at(0).ignore, pipeline.ignore);
        QCOMPARE(read.dedupeStages.at(0).from, pipeline.input());
        QVERIFY(read.dedupeStages.at(0).deletions && read.feeds.at(0).snapshot);
        QVERIFY(failsWith(feeds::writeProject(pipeline, path, false), ErrorKind::Refused));
        WEIR_CONTAINS(problemOf(feeds::writeProject(pipeline, pipeline.folder + "/a.toml", false)),
                      "watched folder");
    }

    void initWritesTheProposalAndNeverOverwrites()
    {
        const Desk desk;
        const std::string sample = desk.folder.write("parts.csv", "sku,run_id\na,7\nb,7\n");
        const std::string file = desk.folder.path("parts.toml");
        const Program::Ending first = desk.ctl({"init", "--from", sample, file, "--json"});
        WEIR_CONTAINS(first.out, R"("key":["sku"],"ignore":["/run_id"])");
        QCOMPARE(desk.ctl({"check", file}).status, 0);
        QCOMPARE(desk.ctl({"init", file, "--from", sample, "--ignore-nothing"}).status, 2);
        WEIR_CONTAINS(desk.folder.read("parts.toml"), R"(ignore = ["/run_id"])");
    }
};

WEIR_REGISTER_TEST(ProposalTest)

} // namespace weir::testing

#include "proposal_test.moc"
