#include "core/bus/account.h"
#include "tests/support/fake_entra.h"
#include "tests/support/system.h"
#include "tests/support/test_bus.h"
#include "tests/ui/operator.h"
#include "ui/shell/shell.h"

#include <QComboBox>
#include <QDesktopServices>
#include <QLineEdit>
#include <QPointer>

namespace weir::testing {
namespace {

/// Saves a profile that a person signs in to, and gives its endpoint.
bus::Endpoint savePersonalProfile(const Scratch &home, const std::string &name, const TestBus &bus)
{
    const profiles::Profile profile{
        name, keylessConnection(bus.endpoint().port, "Authentication=Browser")};
    must(profiles::save(home.path(), profile));
    return must(profile.endpoint({}));
}

} // namespace

/// Without a keychain, except on Windows. The test itself stands in for the browser.
class ConnectingTest : public QObject
{
    Q_OBJECT

public:
    Q_INVOKABLE void openPage(const QUrl &page)
    {
        m_pages.push_back(page.toEncoded().toStdString());
    }

private slots:
    void init()
    {
        m_pages.clear();
        QDesktopServices::setUrlHandler("http", this, "openPage");
    }

    void cleanup() { QDesktopServices::unsetUrlHandler("http"); }

    void aKeyThatCannotBeSavedIsMentionedInTheNewWindow()
    {
        WEIR_NOT_ON_WINDOWS("Windows always has a keychain.");
        const TestBus bus("[queues.q]");
        const Scratch home;
        ui::Shell shell;
        must(shell.start({{home.path()}}));
        Operator user(shell.window());
        user.click("connect");
        user.fill("Connection", QString::fromStdString(bus.endpoint().connectionString()));
        user.fill("Profile name", "keyed");
        user.click("connectNow");
        waitUntil([&] { return shell.window().windowTitle().startsWith("keyed"); });
        Operator(shell.window()).see("qt_msgbox_label", "saved, but without its secret");
    }

    void connectingSignsInThroughTheBrowserOnce()
    {
        const TestBus bus("[queues.q]");
        const FakeEntra entra(bus.endpoint().key);
        const Scratch home;
        ui::Shell shell;
        must(shell.start({{home.path()}}));
        Operator user(shell.window());
        user.click("connect");
        user.fill("Connection", QString::fromStdString(bus.endpoint().connectionString()));
        user.fill("Profile name", "mine");
        auto &way = user.find<QComboBox>("Sign in with");
        way.setCurrentIndex(way.findText("My account, in the browser"));
        user.click("test");
        waitUntil([this] { return !m_pages.empty(); });
        QCOMPARE(entra.signInAt(m_pages.front()), 200);
        user.see("Rights", "Manage, Listen, Send on q");

        user.click("connectNow");
        waitUntil([&] { return shell.window().windowTitle().startsWith("mine"); });
        Operator next(shell.window());
        if (!isWindows())
            next.see("qt_msgbox_label", "lasts until Weir closes");
        next.see("Connection state", "Connected");
        QCOMPARE(m_pages.size(), 1U);
        QCOMPARE(must(profiles::find(home.path(), "mine")).connection,
                 keylessConnection(bus.endpoint().port, "Authentication=Browser"));
    }

    void aWindowWithoutASignInOffersOneThatMayFailOrBeCancelled()
    {
        const TestBus bus("[queues.q]");
        FakeEntra entra(bus.endpoint().key);
        const Scratch home;
        const bus::Endpoint endpoint = savePersonalProfile(home, "absent", bus);
        ui::Shell shell;
        must(shell.start({{home.path(), {}, "absent"}}));
        Operator user(shell.window());
        user.see("signInStep", "Sign in with your work account");
        QVERIFY(entra.calls("").empty());

        entra.refuseNext({"authorization_declined"});
        user.click("useDeviceCode");
        user.see("problem", "was declined");
        entra.refuseNext(Texts(500, "authorization_pending"));
        user.click("useDeviceCode");
        user.see("Code", "WXYZ1234");
        const QPointer<QWidget> dialog = user.find("Code").window();
        user.click("cancelSignIn");
        waitUntil([&dialog] { return dialog.isNull(); });
        QVERIFY(m_pages.empty());
        QVERIFY(!bus::Account::of(endpoint).isSignedIn());
    }

    void aRevokedSignInIsAskedForAgainAndCanBeEnded()
    {
        const TestBus bus("[queues.q]");
        const FakeEntra entra(bus.endpoint().key);
        const Scratch home;
        bus::Account &account = bus::Account::of(savePersonalProfile(home, "revoked", bus));
        account.adopt({"hush-unknown"});
        ui::Shell shell;
        must(shell.start({{home.path(), {}, "revoked"}}));
        Operator user(shell.window());
        user.see("signInStep", "Your sign-in has ended");
        user.click("useBrowser");
        waitUntil([this] { return !m_pages.empty(); });
        entra.signInAt(m_pages.front());
        if (!isWindows())
            user.find("qt_msgbox_label").window()->close();
        user.see("Connection state", "Connected");

        user.click("connect");
        user.click("signOut");
        user.see("notice", "Signed out");
        QVERIFY(!account.isSignedIn());
    }

private:
    Texts m_pages;
};

WEIR_REGISTER_TEST(ConnectingTest)

} // namespace weir::testing

#include "connecting_test.moc"
