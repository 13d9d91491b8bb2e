#include "tests/support/desk.h"
#include "tests/support/fake_entra.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QDirIterator>

namespace weir::testing {
namespace {

/// A bus that is reached without a key, as the profile "night".
struct KeylessDesk : Desk
{
    TestBus bus{"[queues.q]"};
    FakeEntra entra{bus.endpoint().key};

    explicit KeylessDesk(const std::string &way)
    {
        ctl({"profile", "add", "night", "--bus",
             keylessConnection(bus.endpoint().port, "Authentication=" + way)});
    }

    /// Runs a script beside a keychain of its own. In it, `ctl` is weirctl.
    Program withKeychain(const std::string &script) const
    {
        QStringList environment{QString::fromStdString("WEIR_DATA=" + folder.path("data"))};
        for (const std::string name : {"HOME=", "XDG_DATA_HOME=", "XDG_RUNTIME_DIR="})
            environment << QString::fromStdString(name + folder.path());
        return Program(
            {"--", "sh", "-c",
             "echo -n test | gnome-keyring-daemon --unlock --components=secrets >/dev/null;"
             "ctl() { \"$0\" \"$@\" 2>&1; };"
                 + script,
             Program::pathOf("weirctl")},
            {"/usr/bin/dbus-run-session", environment});
    }

    bool anyFileHasAToken() const
    {
        for (QDirIterator files(QString::fromStdString(folder.path()), QDir::Files | QDir::Hidden,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            if (QFile file(files.next());
                file.open(QFile::ReadOnly) && file.readAll().contains("hush-"))
                return true;
        }
        return false;
    }
};

} // namespace

class SignInCommandsTest : public QObject
{
    Q_OBJECT

private slots:
    void theKeychainKeepsEachRotationUntilTheSignOut()
    {
        WEIR_NOT_ON_WINDOWS(
            "It needs GNOME's keyring. core/support/os_windows has the Credential Manager.");
        const KeylessDesk desk("Browser");
        Program session = desk.withKeychain(
            "ctl profile sign-in night && ctl compose q hello --bus night && ctl status --bus night"
            " && ctl peek q --bus night && ctl profile sign-out night"
            " && ctl profile sign-out night && ! ctl status --bus night");
        std::string page;
        while (!page.starts_with("http"))
            page = session.readLine();
        QCOMPARE(desk.entra.signInAt(page), 200);
        const Program::Ending ending = session.finish();
        QVERIFY2(ending.status == 0, ending.out.c_str());
        for (const char *words :
             {"Signed in to night as ada@contoso.example", "Signed out of night",
              "Nobody was signed in", "You are not signed in"})
            WEIR_CONTAINS(ending.out, words);
        QCOMPARE(bodiesOf(peekAll(*desk.bus, "q")), Texts{"hello"});
        QCOMPARE(desk.entra.calls("refresh_token").size(), 3U);
        QVERIFY(ending.out.find("hush") == std::string::npos);
        QVERIFY(!desk.anyFileHasAToken());
    }

    void aRevokedSignInSaysWhatToDoAndIsForgotten()
    {
        WEIR_NOT_ON_WINDOWS(
            "It needs GNOME's keyring. core/support/os_windows has the Credential Manager.");
        KeylessDesk desk("Browser");
        desk.entra.refuseNext({"", "invalid_grant"});
        Program session = desk.withKeychain("ctl profile sign-in night --device-code && ! ctl "
                                            "status --bus night && ctl profile sign-out night");
        const Program::Ending ending = session.finish();
        QVERIFY2(ending.status == 0, ending.out.c_str());
        for (const char *words : {"enter the code WXYZ1234", "has ended",
                                  "weirctl profile sign-in night", "Nobody was signed in"})
            WEIR_CONTAINS(ending.out, words);
        QVERIFY(ending.out.find("hush") == std::string::npos);
    }

    void anUnattendedRunNeverPrompts()
    {
        const KeylessDesk desk("DeviceCode");
        const Program::Ending ending = desk.ctl({"run", "--bus", "night", "--config", "built-in"});
        QCOMPARE(ending.status, 1);
        WEIR_CONTAINS(ending.err, "weirctl profile sign-in night");
        QVERIFY(desk.entra.calls("").empty());
    }

    void withoutAKeychainTheSignInSaysThatItWasNotSaved()
    {
        WEIR_NOT_ON_WINDOWS("Windows always has a keychain.");
        const KeylessDesk desk("DeviceCode");
        const Program::Ending ending = desk.ctl({"profile", "sign-in", "night"});
        QCOMPARE(ending.status, 1);
        WEIR_CONTAINS(ending.err, "worked, but was not saved");
        QVERIFY(!desk.anyFileHasAToken());
    }

    void aSignalEndsTheWaitForTheBrowser()
    {
        const KeylessDesk desk("Browser");
        Program waiting({"profile", "sign-in", "night", "--data", desk.folder.path("data")});
        WEIR_CONTAINS(waiting.readErrorLine(), "browser");
        QCOMPARE(waiting.terminate().status, 1);
    }

    void aManagedIdentityNeedsNobody()
    {
        KeylessDesk desk("Managed Identity");
        WEIR_CONTAINS(desk.ctl({"doctor", "--bus", "night"}).out, "Manage, Listen, Send on q");
        QCOMPARE(desk.entra.calls("/metadata/identity/oauth2/token").size(), 1U);
        QCOMPARE(desk.ctl({"profile", "sign-in", "night"}).status, 2);
        desk.entra.refuseNext(Texts(10, "invalid_request"));
        WEIR_CONTAINS(desk.ctl({"doctor", "--bus", "night"}).out, "needs its ClientId");
    }
};

WEIR_REGISTER_TEST(SignInCommandsTest)

} // namespace weir::testing

#include "sign_in_test.moc"
