#include "tests/support/engine_elsewhere.h"
#include "tests/support/workbench.h"
#include "tests/ui/operator.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace weir::testing {

class RemotePagesTest : public QObject
{
    Q_OBJECT

private slots:
    void thePagesAskTheEngineAndSayWhenNoneAnswers()
    {
        const TestBus bus(stageProject("[queues.records]\n[[consumer]]\nname = 'index'\n"
                                       "from = 'records'\nhandler = 'index'"));
        giveTeamLogs(*bus);
        EngineElsewhere server(bus);
        send(*bus, "records", {keyed("7", "water")});
        server.feed({keyed("42", "old")});
        rejectAll(*bus, "out");
        server.feed({keyed("42", "new")});
        waitUntil([&bus] { return countsOf(*bus, "records").active == 0; });

        Operator user(bareDeskAt(bus.folder().path("bare"), bus));
        user.openPage("keys");
        user.see("keysOrigin", "From the engine");
        QCOMPARE(user.column("Keys", 1, 1), QStringList{"42"});
        user.see("Last content", "new");
        user.openPage("documents");
        user.find<QComboBox>("Show").setCurrentIndex(1);
        user.see("documentsOrigin", "From the engine");
        user.see("summary", "1 record");
        user.openPage("dead-letters");
        user.see("Body", "old");
        const auto &note = *user.window().findChild<QLabel *>("superseded");
        waitUntil([&note] { return !note.text().isEmpty(); });
        user.openTab("Superseded");
        user.see("superseded", "Checked by");

        server.stop();
        user.click("replay");
        user.see("Not checked", "No engine answers");
        QVERIFY(!user.find<QPushButton>("proceed").isEnabled());
        user.click("acceptUnchecked");
        QVERIFY(user.find<QPushButton>("proceed").isEnabled());
        user.click("cancel");
        user.openPage("keys");
        user.see("problem", "No engine answers");
    }
};

WEIR_REGISTER_TEST(RemotePagesTest)

} // namespace weir::testing

#include "remote_pages_test.moc"
