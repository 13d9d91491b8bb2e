#include "core/bus/account.h"
#include "core/bus/servicebus/credentials.h"
#include "tests/support/fake_entra.h"
#include "tests/support/testing.h"

#include <list>

namespace weir::testing {
namespace {

/// Each has a name of its own, and so shares no account and no token. Nothing connects to it.
bus::Endpoint namespaceWith(const std::string &settings)
{
    static int count = 0;
    return must(
        bus::Endpoint::parse(fmt::format("Endpoint=sb://n{}.invalid;{}", ++count, settings)));
}

Result<std::string> accessTokenFor(const bus::Endpoint &endpoint)
{
    return servicebus::credentialFor(endpoint, {}, {}, {}).map(&servicebus::Credential::token);
}

/// A person's sign-in, on its own thread.
class SignInAttempt
{
public:
    explicit SignInAttempt(const bus::Endpoint &endpoint)
        : m_worker("attempt", [this, endpoint](const std::stop_token &stop) {
              m_outcome = bus::Account::of(endpoint).signIn(
                  endpoint, [this](const bus::Invitation &given) { m_invitation.set(given); },
                  stop);
          })
    {}

    bus::Invitation invitation() const
    {
        waitUntil([this] { return !m_invitation.copy().url.empty(); });
        return m_invitation.copy();
    }

    void cancel() { m_worker.requestStop(); }

    /// Skips so much time at each look.
    Result<> outcome(Milliseconds step = {}) const
    {
        waitUntil([&] {
            skipTime(step);
            return m_worker.finished();
        });
        return m_outcome;
    }

private:
    Guarded<bus::Invitation> m_invitation;
    Result<> m_outcome;
    Worker m_worker;
};

bus::Endpoint signedInAt(const FakeEntra &entra)
{
    bus::Endpoint endpoint = namespaceWith("Authentication=Browser");
    endpoint.profileName = "night";
    const SignInAttempt attempt(endpoint);
    entra.signInAt(attempt.invitation().url);
    must(attempt.outcome());
    return endpoint;
}

} // namespace

class EntraTest : public QObject
{
    Q_OBJECT

private slots:
    void theUsualSpellingsAreRead()
    {
        for (const auto &[given, meant] : std::map<std::string, std::string>{
                 {"Managed Identity", "ManagedIdentity"},
                 {"Active Directory MSI", "ManagedIdentity"},
                 {"WorkloadIdentityCredential", "WorkloadIdentity"},
                 {"Active Directory Interactive", "Browser"},
                 {"InteractiveBrowser", "Browser"},
                 {"Active Directory Device Code Flow", "DeviceCode"}})
            WEIR_CONTAINS(namespaceWith("ClientId=c;Authentication=" + given).connectionString(),
                          ";Authentication=" + meant + ";ClientId=c");
        WEIR_CONTAINS(problemOf(bus::Endpoint::parse(
                          "Endpoint=sb://h;Authentication=Browser;ClientSecret=s")),
                      "only for Authentication=ServicePrincipal");
    }

    void theBrowserSignsInAndAForgedAnswerDoesNot()
    {
        const FakeEntra entra;
        const bus::Endpoint endpoint =
            namespaceWith("Authentication=Browser;TenantId=t;ClientId=c");
        WEIR_CONTAINS(problemOf(accessTokenFor(endpoint)), "not signed in");
        QVERIFY(entra.calls("").empty());

        const SignInAttempt attempt(endpoint);
        const std::string page = attempt.invitation().url;
        QCOMPARE(FakeEntra::visit(FakeEntra::redirectOf(page) + "/?code=forged&state=guess"), 400);
        QCOMPARE(FakeEntra::visit(FakeEntra::redirectOf(page) + "/favicon.ico"), 400);
        QCOMPARE(entra.signInAt(page), 200);
        must(attempt.outcome());

        const FakeEntra::Call asked = entra.calls("/t/oauth2/v2.0/authorize").at(0);
        QCOMPARE(asked.fields.at("client_id"), "c");
        WEIR_CONTAINS(asked.fields.at("scope"),
                      "https://servicebus.azure.net//.default offline_access");
        QCOMPARE(entra.calls("authorization_code").size(), 1U);
        QCOMPARE(bus::Account::of(endpoint).state().login.user, "ada@contoso.example");
        QVERIFY(accessTokenFor(endpoint).has_value());
    }

    void theBrowserMayRefuseOrNeverAnswer()
    {
        const FakeEntra entra;
        const bus::Endpoint endpoint = namespaceWith("Authentication=Browser");
        const SignInAttempt refused(endpoint);
        const std::string page = refused.invitation().url;
        FakeEntra::visit(FakeEntra::redirectOf(page)
                         + "/?error=access_denied&error_description=Ask+an+admin&state="
                         + FakeEntra::stateOf(page));
        WEIR_CONTAINS(problemOf(refused.outcome()), "access_denied: Ask an admin");

        const SignInAttempt ignored(endpoint);
        QVERIFY(FakeEntra::stateOf(ignored.invitation().url) != FakeEntra::stateOf(page));
        WEIR_CONTAINS(problemOf(ignored.outcome(std::chrono::seconds(10))), "within 15 minutes");
        QVERIFY(!bus::Account::of(endpoint).isSignedIn());
    }

    void aSignInCanBeCancelledAlsoWhileItWaitsForAnother()
    {
        FakeEntra entra;
        entra.refuseNext(std::vector<std::string>(500, "authorization_pending"));
        for (const char *way : {"Authentication=Browser", "Authentication=DeviceCode"}) {
            const bus::Endpoint endpoint = namespaceWith(way);
            SignInAttempt first(endpoint);
            first.invitation();
            SignInAttempt second(endpoint);
            second.cancel();
            QVERIFY(failsWith(second.outcome(), ErrorKind::Cancelled));
            first.cancel();
            QVERIFY(failsWith(first.outcome(), ErrorKind::Cancelled));
        }
        QCOMPARE(entra.calls("/devicecode").size(), 1U);
    }

    void aDeviceCodeIsPolledPatiently()
    {
        FakeEntra entra;
        entra.refuseNext({"authorization_pending", "slow_down"});
        entra.refuseNext({"temporarily_unavailable"}, 503);
        const bus::Endpoint endpoint = namespaceWith("Authentication=DeviceCode");
        const auto start = SteadyClock::now();
        const SignInAttempt attempt(endpoint);
        QCOMPARE(attempt.invitation().code, "WXYZ1234");
        must(attempt.outcome(Milliseconds(20)));
        QCOMPARE(entra.calls("device_code").size(), 4U);
        QVERIFY(SteadyClock::now() - start >= std::chrono::seconds(1 + 1 + 6 + 11));
        QVERIFY(accessTokenFor(endpoint).has_value());
    }

    void aDeviceCodeEnds_data()
    {
        QTest::addColumn<QString>("error");
        QTest::addColumn<QString>("words");
        QTest::newRow("declined") << "authorization_declined"
                                  << "was declined";
        QTest::newRow("expired at the server") << "expired_token"
                                               << "code expired";
        QTest::newRow("expired by the clock") << "authorization_pending"
                                              << "code expired";
        QTest::newRow("forbidden by policy") << "invalid_grant"
                                             << "invalid_grant ***";
    }

    void aDeviceCodeEnds()
    {
        QFETCH(QString, error);
        QFETCH(QString, words);
        FakeEntra entra;
        entra.refuseNext(std::vector<std::string>(1000, error.toStdString()));
        const SignInAttempt attempt(namespaceWith("Authentication=DeviceCode"));
        // The first poll must not find the code expired already.
        waitUntil([&] {
            skipTime(Milliseconds(20));
            return !entra.calls("device_code").empty();
        });
        WEIR_CONTAINS(problemOf(attempt.outcome(std::chrono::seconds(10))), words.toStdString());
    }

    void allThreadsShareOneRenewalAndItsRotatedToken()
    {
        const FakeEntra entra;
        const bus::Endpoint endpoint = signedInAt(entra);
        Guarded<std::set<std::string>> tokens;
        for (const std::size_t round : {1U, 2U, 3U}) {
            std::list<Worker> threads;
            for (int thread = 0; thread < 4; ++thread)
                threads.emplace_back("user", [&](const std::stop_token &) {
                    const std::string token = accessTokenFor(endpoint).value_or("failed");
                    tokens.update([&token](auto &all) { all.insert(token); });
                });
            threads.clear();
            QCOMPARE(tokens.copy().size(), round);
            QCOMPARE(entra.calls("refresh_token").size(), round);
            skipTime(std::chrono::minutes(31));
        }
        QVERIFY(!tokens.copy().contains("failed"));
    }

    void anOutageKeepsTheSignInAndARevocationEndsIt()
    {
        FakeEntra entra;
        const bus::Endpoint endpoint = signedInAt(entra);
        entra.refuseNext({"temporarily_unavailable"}, 503);
        QVERIFY(failsWith(accessTokenFor(endpoint), ErrorKind::Transient));
        QVERIFY(accessTokenFor(endpoint).has_value());

        entra.revokeAll();
        skipTime(std::chrono::minutes(61));
        for (int attempt = 0; attempt < 2; ++attempt) {
            const std::string problem = problemOf(accessTokenFor(endpoint));
            WEIR_CONTAINS(problem, "weirctl profile sign-in night");
            WEIR_CONTAINS(problem, "invalid_grant ***");
        }
        QCOMPARE(entra.calls("refresh_token").size(), 3U);
    }

    void aSignInIsOneProfilesUntilItSignsOut()
    {
        const FakeEntra entra;
        const bus::Endpoint endpoint = signedInAt(entra);
        QVERIFY(accessTokenFor(endpoint).has_value());
        bus::Endpoint other = endpoint;
        other.profileName = "day";
        QVERIFY(failsWith(accessTokenFor(other), ErrorKind::Denied));
        bus::Account::of(endpoint).signOut();
        QVERIFY(failsWith(accessTokenFor(endpoint), ErrorKind::Denied));
    }

    void aVirtualMachineAsksItsMetadataServiceWithoutTheProxy()
    {
        FakeEntra entra;
        bus::Endpoint endpoint = namespaceWith("Authentication=ManagedIdentity;ClientId=mine");
        endpoint.proxy = entra.url(); // As a proxy, it would be asked for a whole URL.
        entra.refuseNext({"updating"}, 410);
        entra.refuseNext({"invalid_request"});
        QVERIFY(failsWith(accessTokenFor(endpoint), ErrorKind::Transient));
        QVERIFY(failsWith(accessTokenFor(endpoint), ErrorKind::Denied));
        QVERIFY(accessTokenFor(endpoint).has_value());
        const FakeEntra::Call call = entra.calls("/token").at(2);
        QCOMPARE(call.path, "/metadata/identity/oauth2/token");
        QCOMPARE(call.headers.at("metadata"), "true");
        QCOMPARE(call.fields.at("api-version"), "2018-02-01");
        QCOMPARE(call.fields.at("client_id"), "mine");
    }

    void anAppServiceAsksItsOwnEndpoint()
    {
        FakeEntra entra;
        const bus::Endpoint endpoint = namespaceWith("Authentication=ManagedIdentity");
        qputenv("IDENTITY_ENDPOINT", QByteArray::fromStdString(entra.url() + "/msi/token"));
        WEIR_CONTAINS(problemOf(accessTokenFor(endpoint)), "without IDENTITY_HEADER");
        qputenv("IDENTITY_HEADER", "hush-header");
        entra.refuseNext({"unknown"});
        WEIR_CONTAINS(problemOf(accessTokenFor(endpoint)), "unknown ***");
        QVERIFY(accessTokenFor(endpoint).has_value());
        const FakeEntra::Call call = entra.calls("/msi/token").at(1);
        QCOMPARE(call.headers.at("x-identity-header"), "hush-header");
        QCOMPARE(call.fields.at("api-version"), "2019-08-01");
        QVERIFY(!call.fields.contains("client_id"));
    }

    void aWorkloadReadsItsFileAtEachRenewal()
    {
        FakeEntra entra;
        const Scratch folder;
        const bus::Endpoint endpoint =
            namespaceWith("Authentication=WorkloadIdentity;TenantId=t;ClientId=c");
        QVERIFY(failsWith(accessTokenFor(endpoint), ErrorKind::BadInput));
        qputenv("AZURE_FEDERATED_TOKEN_FILE", QByteArray::fromStdString(folder.path("token")));
        WEIR_CONTAINS(problemOf(accessTokenFor(endpoint)), "Cannot read");
        for (const std::string assertion : {"hush-first", "hush-second"}) {
            folder.write("token", assertion + '\n');
            QVERIFY(accessTokenFor(endpoint).has_value());
            QCOMPARE(entra.calls("/t/oauth2/v2.0/token").back().fields.at("client_assertion"),
                     assertion);
            skipTime(std::chrono::minutes(61));
        }
        entra.refuseNext({"invalid_client"});
        WEIR_CONTAINS(problemOf(accessTokenFor(endpoint)), "invalid_client ***");
    }
};

WEIR_REGISTER_TEST(EntraTest)

} // namespace weir::testing

#include "entra_test.moc"
