#include "core/support/os/user.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <QDir>

namespace weir::testing {

class LogTest : public QObject
{
    Q_OBJECT

private slots:
    void aFullLogPushesTheOldestOut()
    {
        const ScratchHome home;
        const QString log = os::logFile();
        const std::string stem = log.chopped(3).toStdString().substr(home.path().size());
        QVERIFY(log.endsWith(isWindows() ? "/local/Weir/log/weir.log" : "/state/weir/weir.log"));
        const std::string full(1 << 20, 'x');
        home.write(stem + "log", full);
        for (const std::string &age : Texts{"1", "2", "3"})
            home.write(stem + age + ".log", age);

        Program window({"--data", home.path("data")}, {"weir", {"QT_QPA_PLATFORM=offscreen"}});
        waitUntil([&] {
            const qint64 size = QFileInfo(log).size();
            return size > 0 && size < std::ssize(full);
        });
        window.kill();

        WEIR_CONTAINS(home.read(stem + "log"), "has started");
        QVERIFY(home.read(stem + "1.log") == full);
        QCOMPARE(home.read(stem + "2.log") + home.read(stem + "3.log"), "12");
        QCOMPARE(QFileInfo(log).dir().entryList(QDir::Files).size(), 4);
    }
};

WEIR_REGISTER_TEST(LogTest)

} // namespace weir::testing

#include "log_test.moc"
