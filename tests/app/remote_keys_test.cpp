#include "tests/support/desk.h"
#include "tests/support/engine_elsewhere.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

namespace weir::testing {

class RemoteKeysTest : public QObject
{
    Q_OBJECT

private slots:
    void aDeskWithNoProjectUsesTheEnginesState()
    {
        const TestBus bus(stageProject("[queues.records]\n[[consumer]]\nname = 'index'\n"
                                       "from = 'records'\nhandler = 'index'"));
        giveTeamLogs(*bus);
        EngineElsewhere server(bus);
        send(*bus, "records", {keyed("7", "water")});
        server.feed({keyed("42", "old"), keyed("43", "only")});
        rejectAll(*bus, "out");
        server.feed({keyed("42", "new")});
        waitUntil([&bus] { return countsOf(*bus, "records").active == 0; });
        const Desk desk;
        const auto ctl = [&](Texts arguments) {
            arguments.insert(arguments.end(),
                             {"--json", "--bus", bus.endpoint().connectionString()});
            return desk.ctl(arguments);
        };

        const Program::Ending shown = ctl({"keys", "show", "P", "42"});
        WEIR_CONTAINS(shown.err, "come from the engine");
        QCOMPARE(at(shown.json(), "previous_body"), "old");
        QCOMPARE(at(ctl({"query", "water"}).json(), "body"), "water");
        QCOMPARE(at(ctl({"dlq", "replay", "out", "--dry-run"}).json(), "skipped"), "1");
        QCOMPARE(at(ctl({"keys", "forget", "P", "43"}).json(), "forgotten"), "1");

        server.stop();
        const Program::Ending unanswered = ctl({"keys", "show"});
        QCOMPARE(unanswered.status, 1);
        WEIR_CONTAINS(unanswered.err, "No engine answers");
        QCOMPARE(ctl({"keys", "show", "--local"}).status, 0);
        const Program::Ending refused = ctl({"dlq", "replay", "out", "--yes"});
        QCOMPARE(refused.status, 1);
        WEIR_CONTAINS(refused.err, "Warning: 2 messages could not be checked");
        QCOMPARE(at(ctl({"dlq", "replay", "out", "--yes", "--accept-unchecked"}).json(), "done"),
                 "2");
    }
};

WEIR_REGISTER_TEST(RemoteKeysTest)

} // namespace weir::testing

#include "remote_keys_test.moc"
