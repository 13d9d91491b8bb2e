#include "core/support/text.h"
#include "tests/support/desk.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

namespace weir::testing {

class ChangesTest : public QObject
{
    Q_OBJECT

private slots:
    void aPersonSeesWhatChangedAndDecidesOnWhatIsGone()
    {
        const Desk desk;
        const std::string project =
            desk.folder.write("weir.toml", stageProject("deletions = true\n"));
        const auto ctl = [&](Texts arguments) {
            arguments.insert(arguments.end(), {"--config", project});
            return desk.ctl(arguments);
        };
        const auto feed = [&](std::string_view rows) {
            ctl({"send", "in", desk.folder.write("p.csv", rows), "--process", "P", "--key", "id",
                 "--snapshot"});
            return ctl({"run", "--until-idle"});
        };
        feed("id,at\n1,mon\n2,mon\n3,mon\n");
        WEIR_CONTAINS(feed("id,at\n1,tue\n2,tue\n").err, "Alert: The feed P would delete 1 of");

        WEIR_CONTAINS(ctl({"changes", "P"}).out, "Every row changed because of at.");
        const json::Node last = ctl({"changes", "P", "--json"}).json();
        QCOMPARE(at(last, "key") + ' ' + at(last, "change") + ' ' + json::compact(last["fields"]),
                 R"(2 changed ["at"])");
        QCOMPARE(ctl({"changes", "P", "--since", "1h", "--json"}).jsonLines().size(), 5U);
        QCOMPARE(ctl({"changes", "P", "--since", "soon"}).status, 2);

        QCOMPARE(at(ctl({"deletions", "P", "--json"}).json(), "key"), "3");
        QCOMPARE(ctl({"deletions", "P", "--approve"}).status, 2);
        QCOMPARE(ctl({"deletions", "P", "--approve", "--dry-run"}).status, 0);
        QCOMPARE(ctl({"deletions", "P", "--approve", "--yes"}).status, 0);
        QCOMPARE(ctl({"run", "--until-idle"}).status, 0);
        QCOMPARE(at(ctl({"feeds", "--json"}).json(), "deleted"), "1");
        QCOMPARE(ctl({"deletions", "P", "--refuse", "--yes"}).status, 1);

        QCOMPARE(ctl({"ignore", "/at"}).status, 0);
        WEIR_CONTAINS(desk.folder.read("weir.toml"), "/at");
    }
};

WEIR_REGISTER_TEST(ChangesTest)

} // namespace weir::testing

#include "changes_test.moc"
