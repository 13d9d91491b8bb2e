#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/testing.h"

#include <fstream>

namespace weir::testing {
namespace {

std::string document(const std::string &policy, const std::string &title)
{
    return json::compact(json::Node::object()
                             .add("type", "claim")
                             .add("policyNumber", policy)
                             .add("title", title)
                             .add("issued", "2026-01-31"));
}

Texts found(const Desk &desk, Texts arguments)
{
    arguments.insert(arguments.begin(), {"--json", "query"});
    const Program::Ending ending = desk.ctl(arguments);
    if (ending.status != 0)
        giveUp(ending.err);
    Texts paths;
    for (const json::Node &line : ending.jsonLines())
        paths.push_back(at(line, "path"));
    return sorted(paths);
}

void upload(const Desk &desk, const std::string &path, const std::string &content)
{
    desk.folder.write("files/" + path, content);
    desk.ctl({"send", "documents", desk.folder.path("files")});
    desk.ctl({"run", "--until-idle"});
}

} // namespace

class DocumentsTest : public QObject
{
    Q_OBJECT

private slots:
    void theDemoSetGoesThroughEveryStep()
    {
        const Desk desk;
        QCOMPARE(at(desk.ctl({"send", "documents", demoDocuments(), "--json"}).json(), "sent"),
                 "21");
        QCOMPARE(found(desk, {"schedule"}), Texts());
        const json::Node run = desk.ctl({"run", "--until-idle", "--json"}).json();
        QCOMPARE(at(run, "consumers/validation/completed"), "16");
        QCOMPARE(at(run, "consumers/validation/dead_lettered"), "5");
        QCOMPARE(at(run, "consumers/indexing/completed"), "21");
        QCOMPARE(desk.countIn("notifications"), "21");

        Texts causes;
        for (const json::Node &line :
             desk.ctl({"dlq", "list", "documents/Subscriptions/validation", "--json"})
                 .jsonLines()) {
            QCOMPARE(at(line, "reason"), "ValidationFailed");
            const std::string description = at(line, "description");
            causes.push_back(at(line, "properties/Policy") + ' '
                             + description.substr(0, description.find(':')));
        }
        QCOMPARE(causes, (Texts{"POL-1002 Level 'schema', at /amount, rule 'minimum'",
                                "POL-1003 Level 'place', at /policyNumber, rule 'policy-folder'",
                                "POL-2002 Level 'format', at the whole body, rule 'json'",
                                "POL-3001 Level 'schema', at /issued, rule 'format'",
                                "POL-3002 Level 'schema', at the whole body, rule 'required'"}));
        QCOMPARE(found(desk, {"POL-1002", "invoice"}), Texts());
        QCOMPARE(found(desk, {"POL-1002", "invoice", "--all"}),
                 Texts{"harbour-lights/POL-1002/invoice.json"});
    }

    void aNewerUploadReplacesTheDocument()
    {
        const Desk desk;
        const std::string path = "north/POL-1000/a.json";
        upload(desk, path, document("POL-9999", "hail"));
        QCOMPARE(found(desk, {"hail"}), Texts());
        for (int repeat = 0; repeat < 2; ++repeat)
            upload(desk, path, document("POL-1000", "flood"));
        QCOMPARE(found(desk, {"flood"}), Texts{path});
        QCOMPARE(found(desk, {"hail", "--all"}), Texts());
    }

    void whateverIsTypedIsSearchedAsText()
    {
        const Desk desk;
        upload(desk, "north/POL-1000/a.json",
               document("POL-1000", "O'Neil's café NOT near 東京都"));
        for (const char *text :
             {"O'Neil's", "CAFE", "\"café", "NOT", "near(", "東京", "pol-1000", "café*"})
            QVERIFY2(found(desk, {text}).size() == 1, text);
        for (const char *text :
             {"café OR storm", "*", "\"", "title:café", "'; DROP TABLE search", "caf"})
            QVERIFY2(found(desk, {text}).empty(), text);
    }

    void aFileTooLargeIsNamedBeforeAnythingIsSent()
    {
        const Desk desk;
        desk.folder.write("files/a/POL-1/fine.json", "{}");
        desk.folder.write("files/a/POL-1/scan.pdf", std::string(300'000, 'x'));
        desk.folder.write("files/b/POL-2/photo.jpg", std::string(400'000, 'x'));
        const Program::Ending ending = desk.ctl({"send", "documents", desk.folder.path("files")});
        QCOMPARE(ending.status, 2);
        WEIR_CONTAINS(ending.err, "scan.pdf");
        WEIR_CONTAINS(ending.err, "photo.jpg");
        QCOMPARE(desk.countIn("documents/Subscriptions/indexing"), "0");
    }

    void anAgencysFolderIsFiledAsOneWithoutItsLitter()
    {
        const Desk desk;
        for (const char *path :
             {"P1/a.json", "P1/b.json", "P1/scans/c.json", "P1/Thumbs.db", "P1/~$a.docx"})
            desk.folder.write(std::string("north/") + path, "word");
        desk.ctl({"send", "documents", desk.folder.path("north")});
        desk.ctl({"run", "--until-idle"});
        QCOMPARE(found(desk, {"word", "--all"}),
                 (Texts{"north/P1/a.json", "north/P1/b.json", "north/P1/scans/c.json"}));
    }

    void aNameThatIsNotInUtf8IsRefused()
    {
        WEIR_NOT_ON_WINDOWS("Its names are always in Unicode.");
        const Desk desk;
        desk.folder.write("north/P1/a.json", "word");
        std::ofstream(desk.folder.path("north/P1/caf\xE9.json")) << "{}";
        WEIR_CONTAINS(desk.ctl({"send", "documents", desk.folder.path("north")}).err,
                      "is not in UTF-8");
        std::remove(desk.folder.path("north/P1/caf\xE9.json").c_str());
    }

    void changesOfAFeedReachTheReadModel()
    {
        const Desk desk;
        for (const char *table : {"id,name\n1,bolt\n2,nut\n", "id,name\n1,rivet\n2,nut\n"}) {
            desk.ctl({"send", "dedupe-queue", desk.folder.write("f.csv", table), "--process",
                      "Parts", "--key", "id"});
            desk.ctl({"run", "--until-idle"});
        }
        QCOMPARE(found(desk, {"rivet"}), Texts{"Parts/1"});
        QCOMPARE(found(desk, {"bolt"}), Texts());
    }

    void runningUntilIdleFailsIfAConsumerPauses()
    {
        const Desk desk;
        const std::string project = desk.folder.write(
            "p.toml",
            consumerProject(
                "handler = 'command'\ncommand = ['false']\npause_after = 3\nbackoff_seconds = 1"));
        desk.ctl({"send", "in", demoDocuments(), "--config", project});
        const Program::Ending ending =
            desk.ctl({"run", "--until-idle", "--json", "--config", project});
        QCOMPARE(ending.status, 1);
        WEIR_CONTAINS(ending.err, "3 messages in a row failed");
        QCOMPARE(at(ending.json(), "consumers/c/dead_lettered"), "0");
        QCOMPARE(desk.countIn("in"), "21");

        Program endless({"run", "--config", project, "--data", desk.folder.path("data")});
        waitUntil(
            [&] { return endless.readErrorLine().find("paused, because") != std::string::npos; });
        QCOMPARE(endless.terminate().status, 0); // It was still there, probing.
    }
};

WEIR_REGISTER_TEST(DocumentsTest)

} // namespace weir::testing

#include "documents_test.moc"
