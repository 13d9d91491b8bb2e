#include "tests/support/azurite.h"
#include "tests/support/program.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

const std::string inTable = "store = 'azure-table'\n";
const std::string monday = "id,size\n1,10\n2,20\na/b,30\n";
const std::string tuesday = "id,size\n1,10\n2,21\na/b,30\n";

/// One sandbox, whose stage's settings can differ from command to command.
struct Plant
{
    Scratch folder;
    std::string settings;
    std::string file = folder.path("keys.jsonl");

    Program::Ending ctl(Texts arguments) const
    {
        arguments.emplace_back("--json");
        return plainCtl(std::move(arguments));
    }

    Program::Ending plainCtl(Texts arguments) const
    {
        const QString project = QString::fromStdString(stageProject(settings))
                                    .replace("[queues.in]", "[queues.in]\nsessions = true");
        arguments.insert(arguments.end(), {"--data", folder.path("data"), "--config",
                                           folder.write("weir.toml", project.toStdString())});
        return Program(arguments).finish();
    }

    /// "new/changed/duplicate"
    std::string judge(const std::string &rows) const
    {
        ctl({"send", "in", folder.write("feed.csv", rows), "--process", "Parts", "--key", "id",
             "--yes"});
        const json::Node result = ctl({"run", "--until-idle"}).json();
        return fmt::format("{}/{}/{}", at(result, "dedupe/new"), at(result, "dedupe/changed"),
                           at(result, "dedupe/duplicate"));
    }
};

tables::Entity knownRow(const char *key, const char *body)
{
    return json::Node::object()
        .add("PartitionKey", "Parts")
        .add("RowKey", key)
        .add("JsonText", body);
}

} // namespace

class KeysTest : public QObject
{
    Q_OBJECT

    std::optional<Azurite> m_azurite;

private slots:
    void initTestCase() { m_azurite.emplace(); }
    void cleanupTestCase() { m_azurite.reset(); }

    void stateMovesToATableAndBack_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::newRow("with bodies") << "";
        QTest::newRow("by hashes alone") << "keep_bodies = false\n";
    }

    void stateMovesToATableAndBack()
    {
        QFETCH(QString, settings);
        Plant plant{.settings = settings.toStdString()};
        plant.judge(monday);
        plant.settings += "compare = 'json'\n"; // Its seed is now not that of a new store.
        QCOMPARE(plant.judge(monday), "0/3/0");
        QCOMPARE(at(plant.ctl({"keys", "export", plant.file}).json(), "exported"), "3");

        const std::string local = std::exchange(plant.settings, plant.settings + inTable);
        QCOMPARE(at(plant.ctl({"keys", "import", plant.file}).json(), "imported"), "3");
        QCOMPARE(at(plant.ctl({"keys", "import", plant.file}).json(), "kept"), "3");
        QCOMPARE(plant.judge(tuesday), "0/1/2");
        QCOMPARE(plant.ctl({"keys", "show", "Parts"}).jsonLines().size(), 3);
        plant.ctl({"keys", "export", plant.file, "--force"});

        plant.settings = local; // Its keys would take Monday's rows for duplicates.
        WEIR_CONTAINS(plant.ctl({"run", "--until-idle"}).err, "last used another store");
        QCOMPARE(at(plant.ctl({"keys", "import", plant.file}).json(), "imported"), "3");
        QCOMPARE(plant.judge(monday), "0/1/2");
    }

    void anOutdatedExportCannotChangeTheStore()
    {
        Plant plant{.settings = inTable};
        plant.judge(monday);
        plant.ctl({"keys", "export", plant.file});
        plant.settings = "";
        plant.ctl({"keys", "import", plant.file});
        const std::string early = plant.folder.path("early.jsonl");
        plant.ctl({"keys", "export", early});
        QCOMPARE(plant.judge(tuesday), "0/1/2");

        plant.settings = inTable; // Either file would make Monday's rows duplicates.
        for (const std::string &file : {plant.file, early})
            WEIR_CONTAINS(plant.ctl({"keys", "import", file}).err, "may be out of date");
        WEIR_CONTAINS(plant.ctl({"run", "--until-idle"}).err, "last used another store");
    }

    void anEmptyStoreReplacesNoExport()
    {
        const Plant plant;
        plant.folder.write("keys.jsonl", "good");
        WEIR_CONTAINS(plant.ctl({"keys", "export", plant.file, "--force"}).err, "has no keys");
        QCOMPARE(plant.folder.read("keys.jsonl"), "good");
    }

    void theDoctorTriesTheTable()
    {
        Plant plant{.settings = inTable};
        WEIR_CONTAINS(plant.ctl({"doctor"}).out, "can be read");
        plant.settings += "table_connection = '${WEIR_UNSET}'";
        WEIR_CONTAINS(plant.ctl({"doctor"}).err, "The check 'Table' failed");
    }

    void bodiesLetStateOutliveAChangeOfComparison()
    {
        Plant plant;
        plant.judge(monday);
        plant.ctl({"keys", "export", plant.file});
        plant.settings = inTable + "compare = 'json'\nignore = ['/size']";
        plant.ctl({"keys", "import", plant.file});
        QCOMPARE(plant.judge(tuesday), "0/0/3");
    }

    void hashesOfAnotherComparisonAreRefused()
    {
        Plant plant{.settings = "keep_bodies = false"};
        plant.judge(monday);
        plant.ctl({"keys", "export", plant.file});
        plant.settings = inTable + "compare = 'json'";
        WEIR_CONTAINS(plant.ctl({"keys", "import", plant.file}).err, "no body for 3 keys");
    }

    void keysOfAnotherBusOrStageNeedConsent()
    {
        const Plant trial;
        trial.judge(monday);
        trial.ctl({"keys", "export", trial.file});
        const Plant production;
        const Program::Ending refused = production.ctl({"keys", "import", trial.file});
        QCOMPARE(refused.status, 2);
        WEIR_CONTAINS(refused.err, "--from-elsewhere");
        production.ctl({"keys", "import", trial.file, "--from-elsewhere"});
        QCOMPARE(production.judge(tuesday), "0/1/2");

        const QString renamed = QString::fromStdString(trial.folder.read("keys.jsonl"))
                                    .replace(R"("stage":")", R"("stage":"other-)");
        WEIR_CONTAINS(
            trial.ctl({"keys", "import", trial.folder.write("other.jsonl", renamed.toStdString())})
                .err,
            "from the stage other-");
    }

    void aBadFileChangesNothing()
    {
        Plant plant;
        plant.judge(monday);
        plant.ctl({"keys", "export", plant.file});
        const std::string good = plant.folder.read("keys.jsonl");
        const std::string header = good.substr(0, good.find('\n') + 1);
        plant.settings = inTable;
        for (const auto &[text, problem] :
             {std::pair(header + R"({"process":"Parts","key":"4"})", "line 2: 'last_seen'"),
              std::pair(header + good.substr(good.rfind('{')), "its last line says 3"),
              std::pair(good + good, "line 6: this follows"),
              std::pair(good.substr(0, good.size() - 30), "line 4"),
              std::pair(good.substr(0, good.rfind('{')), "is cut short"),
              std::pair(std::string(R"({"weir_keys":2})"), "newer Weir"),
              std::pair(R"({"never closed":)" + std::string(1 << 20, 'x'), "not written by"),
              std::pair(std::string(R"({"id":1})"), "not written by")}) {
            const Program::Ending ending =
                plant.ctl({"keys", "import", plant.folder.write("bad.jsonl", text)});
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, problem);
        }
        QCOMPARE(plant.judge(monday), "3/0/0");
    }

    void aTableOfTheKnownDesignSeedsEitherStore()
    {
        m_azurite->insert("known",
                          {knownRow("1", R"({ "size": "10", "id": "1" })"),
                           knownRow("2", R"({"id":"2","size":"20"})"),
                           json::Node::object().add("PartitionKey", "Parts").add("RowKey", "3")});
        for (const std::string &store : {std::string(), inTable}) {
            const Plant plant{.settings = store + "compare = 'json'"};
            const json::Node report = plant.ctl({"keys", "import", "--table", "known"}).json();
            QCOMPARE(at(report, "imported") + at(report, "unusable"), "21");
            const auto lastSeen = [&plant] {
                return plant.plainCtl({"keys", "show", "Parts", "2"}).out;
            };
            WEIR_CONTAINS(lastSeen(), "not since its import");
            QCOMPARE(plant.judge(tuesday), "1/1/1");
            QVERIFY(lastSeen().find("not since its import") == std::string::npos);
            QCOMPARE(at(plant.ctl({"keys", "import", "--table", "known"}).json(), "kept"), "2");
            WEIR_CONTAINS(plant.ctl({"keys", "import", "--table", "absent"}).err,
                          "no table absent");
        }
    }

    void theConnectionStringStaysOutOfTheProject()
    {
        Plant plant{.settings = inTable + "table_connection = 'AccountKey=c2VjcmV0'"};
        const std::string problem = plant.ctl({"keys", "show"}).err;
        WEIR_CONTAINS(problem, "line 9: a connection string is a secret");
        QVERIFY(problem.find("c2VjcmV0") == std::string::npos);
        const std::string slip = Plant()
                                     .ctl({"keys", "import", "--table", "known", "--table-variable",
                                           "AccountKey=c2VjcmV0"})
                                     .err;
        WEIR_CONTAINS(slip, "not its value");
        QVERIFY(slip.find("c2VjcmV0") == std::string::npos);
        plant.settings = inTable + "table_connection = '${WEIR_UNSET}'";
        WEIR_CONTAINS(plant.ctl({"run", "--until-idle"}).err, "variable WEIR_UNSET");
        plant.settings = "table = 'keys'";
        WEIR_CONTAINS(plant.ctl({"keys", "show"}).err, "needs store");
    }
};

WEIR_REGISTER_TEST(KeysTest)

} // namespace weir::testing

#include "keys_test.moc"
