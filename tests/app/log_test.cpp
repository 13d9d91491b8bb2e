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
        const Scratch home;
        const std::string full(1 << 20, 'x');
        const QString log = QString::fromStdString(home.write("state/weir/weir.log", full));
        for (const std::string &age : Texts{"1", "2", "3"})
            home.write("state/weir/weir." + age + ".log", age);

        Program window({"--data", home.path("data")},
                       {"weir",
                        {"QT_QPA_PLATFORM=offscreen",
                         QString::fromStdString("XDG_STATE_HOME=" + home.path("state")),
                         QString::fromStdString("XDG_CONFIG_HOME=" + home.path("config"))}});
        waitUntil([&] {
            const qint64 size = QFileInfo(log).size();
            return size > 0 && size < std::ssize(full);
        });
        window.kill();

        WEIR_CONTAINS(home.read("state/weir/weir.log"), "has started");
        QVERIFY(home.read("state/weir/weir.1.log") == full);
        QCOMPARE(home.read("state/weir/weir.2.log") + home.read("state/weir/weir.3.log"), "12");
        QCOMPARE(QFileInfo(log).dir().entryList(QDir::Files).size(), 4);
    }
};

WEIR_REGISTER_TEST(LogTest)

} // namespace weir::testing

#include "log_test.moc"
