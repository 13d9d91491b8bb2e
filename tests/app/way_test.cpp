#include "tests/support/desk.h"
#include "tests/support/testing.h"
#include "tests/support/web_server.h"

#include <QUrl>

namespace weir::testing {
namespace {

WebServer::Response unavailableButForAlerts(const WebServer::Request &request)
{
    return {request.body == "work" ? 503 : 200};
}

/// Runs until a consumer has posted to `url`, and its alert has too, as `witness` sees it.
void postBoth(const std::string &url, const WebServer &witness, const QStringList &environment)
{
    const Desk desk;
    const std::string config = desk.folder.write(
        "weir.toml", fmt::format("[queues.q]\n[[consumer]]\nname = 'c'\nfrom = 'q'\nhandler = "
                                 "'http'\nurl = '{0}'\npause_after = 1\n[alerts]\nwebhook = '{0}'",
                                 url));
    desk.ctl({"compose", "q", "work", "--config", config});
    const Program run({"run", "--data", desk.folder.path("data"), "--config", config},
                      {.environment = environment});
    waitUntil([&] {
        const auto work = std::ranges::count(witness.requests(), "work", &WebServer::Request::body);
        return work > 0 && work < std::ssize(witness.requests());
    });
}

} // namespace

class WayTest : public QObject
{
    Q_OBJECT

private slots:
    void theHandlerAndTheWebhookUseTheProxy()
    {
        const WebServer backend(unavailableButForAlerts);
        const WebServer proxy(unavailableButForAlerts);
        const QString option = QString::fromStdString("WEIR_PROXY=" + proxy.url());
        postBoth(backend.url(), proxy, {option, "no_proxy=other.example"});
        QVERIFY(backend.requests().empty());
        QCOMPARE(proxy.requests().back().line, "POST " + backend.url() + " HTTP/1.1");
        postBoth(backend.url(), backend, {option, "no_proxy=other.example, 127.0.0.1"});
    }

    void theHandlerAndTheWebhookTrustTheCaFile()
    {
        WEIR_NOT_ON_WINDOWS(
            "Wine cannot give Qt's TLS server its key. interop/access has the CA file.");
        const WebServer backend(unavailableButForAlerts, WebServer::Tls::SelfSigned);
        postBoth(backend.url(), backend,
                 {QString::fromStdString("WEIR_CA_FILE=" + backend.caFile())});
        WEIR_CONTAINS(backend.requests().front().body, "work");
    }

    void aProxyElsewhereIsNotAskedForThisMachine()
    {
        qputenv("no_proxy", ".inner.example");
        const auto workspace = must(workspace::Workspace::open({.proxy = "http://proxy.example"}));
        for (const char *direct :
             {"http://localhost:8080", "https://[::1]", "http://a.inner.example"})
            QCOMPARE(workspace->wayTo(QUrl(direct)).proxy, "");
        QCOMPARE(workspace->wayTo(QUrl("http://winner.example")).proxy, "http://proxy.example");
    }
};

WEIR_REGISTER_TEST(WayTest)

} // namespace weir::testing

#include "way_test.moc"
