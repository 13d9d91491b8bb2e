#include "core/project/project.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

using project::Project;

const QString stage = "[queues.a]\n[queues.b]\n[[dedupe]]\nname = 's'\nfrom = 'a'\n";

} // namespace

class ProjectTest : public QObject
{
    Q_OBJECT

private slots:
    void builtInProjectHasTheDedupePipeline()
    {
        const Project project = Project::builtIn();
        QCOMPARE(project.dedupeStages.at(0).from, "dedupe-queue");
        QCOMPARE(project.entity("approved-updates/subscriptions/changed")->forwardTo,
                 "worker-queue");
    }

    void defaultsAreThoseOfServiceBus()
    {
        const Project project = must(Project::parse((stage + "to = 'B'").toStdString(), "p"));
        QCOMPARE(project.entities[0].maxDeliveries, 10);
        QCOMPARE(project.entities[0].lockDuration.count(), 60);
        const project::DedupeSettings &settings = project.dedupeStages[0];
        QCOMPARE(settings.to, "b");
        QVERIFY(settings.compare == project::DedupeSettings::Compare::Bytes && settings.keepBodies);
    }

    void errorsNameTheLine_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("problem");
        QTest::newRow("not TOML") << "[queues.a]\n[queues"
                                  << "line 2: this is not valid TOML";
        QTest::newRow("unknown table") << "\n[queus.a]"
                                       << "line 2: unknown key 'queus'";
        QTest::newRow("unknown key") << "[queues.a]\nmax_delivery = 3"
                                     << "line 2: unknown key 'max_delivery'";
        QTest::newRow("wrong type") << "[queues.a]\nlock_seconds = '5'"
                                    << "line 2: 'lock_seconds' must be a whole number";
        QTest::newRow("out of range") << "[queues.a]\nlock_seconds = 301"
                                      << "from 1 to 300";
        QTest::newRow("bad name") << "[queues.'a b']"
                                  << "line 1: 'a b' is not a name";
        QTest::newRow("one name twice") << "[queues.a]\n[topics.A]"
                                        << "line 2: 'A' is declared twice";
        QTest::newRow("bad filter") << "[topics.t.subscriptions.s]\nfilter = 'a ='"
                                    << "line 2: the filter is not valid";
        QTest::newRow("undeclared target") << "[queues.a]\nforward_to = 'b'"
                                           << "line 2: 'b' is not declared";
        QTest::newRow("undeclared output") << stage + "to = 'c'"
                                           << "line 6: 'c' is not declared";
        QTest::newRow("no output") << stage << "line 3: 'to' is needed";
        QTest::newRow("a circle") << stage + "to = 'a'"
                                  << "line 6: messages would go round in a circle";
        QTest::newRow("unknown choice") << stage + "to = 'b'\ncompare = 'xml'"
                                        << R"(line 7: 'compare' must be "bytes" or "json")";
        QTest::newRow("ignore without json") << stage + "to = 'b'\nignore = ['/a']"
                                             << "line 7: 'ignore' needs";
        QTest::newRow("not a pointer") << stage + "to = 'b'\ncompare = 'json'\nignore = ['a']"
                                       << "line 8: 'a' is not a JSON pointer";
        QTest::newRow("two stages on one queue")
            << stage + "to = 'b'\n[[dedupe]]\nname = 't'\nfrom = 'a'\nto = 'b'"
            << "line 9: another stage reads 'a'";
        QTest::newRow("endless nesting") << QString("a.").repeated(100'000) + "a = 1"
                                         << "line 1: a line may have at most";
    }

    void errorsNameTheLine()
    {
        QFETCH(QString, text);
        QFETCH(QString, problem);
        WEIR_CONTAINS(problemOf(Project::parse(text.toStdString(), "p")), problem.toStdString());
    }

    void whatWouldMakeMessagesVanishIsWarnedOf()
    {
        QVERIFY(Project::builtIn().warnings.empty());
        for (const char *filter : {"IsDuplicate = FALSE", "isduplicate=\"FALSE\""}) {
            const Project project = must(Project::parse(
                fmt::format("[topics.t.subscriptions.s]\nfilter = '{}'", filter), "p"));
            WEIR_CONTAINS(project.warnings.at(0), "line 2: IsDuplicate is text");
        }
        const Project project =
            must(Project::parse((stage + "to = 't'\n[topics.t]").toStdString(), "p"));
        WEIR_CONTAINS(project.warnings.at(0), "line 6: the project gives 't' no subscription");
    }

    void notepadsFileIsTheSameProject()
    {
        const Scratch folder;
        const Project project = must(Project::load(
            folder.write("p.toml", "\xEF\xBB\xBF[queues.a]\r\nmax_deliveries = 3\r\n")));
        QCOMPARE(project.entities.at(0).maxDeliveries, 3);
    }
};

WEIR_REGISTER_TEST(ProjectTest)

} // namespace weir::testing

#include "project_test.moc"
