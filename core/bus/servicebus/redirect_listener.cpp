#include "core/bus/servicebus/redirect_listener.h"

#include "core/support/text.h"
#include "core/support/threads/event_loop.h"

#include <QNetworkProxy>
#include <QTcpSocket>
#include <QTimer>
#include <QUrlQuery>

namespace weir::servicebus {
namespace {

constexpr qint64 largestRedirect = 64 << 10; // It carries the cookies of all that ran on localhost.
constexpr qsizetype mostBrowserSockets = 32;

void showPage(QTcpSocket &browser, const char *status, const char *words)
{
    const std::string page = fmt::format(
        "<!doctype html><title>Weir</title><p style=\"font:1.2em sans-serif;margin:3em\">{}</p>",
        words);
    browser.write(QByteArray::fromStdString(
        fmt::format("HTTP/1.1 {}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: "
                    "{}\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n{}",
                    status, page.size(), page)));
    browser.flush();
    browser.disconnectFromHost();
}

} // namespace

RedirectListener::RedirectListener(const std::string &state)
    : m_state(QString::fromStdString(state))
{
    for (QTcpServer *server : {&m_overIpv4, &m_overIpv6}) {
        server->setProxy(QNetworkProxy::NoProxy);
        QObject::connect(server, &QTcpServer::newConnection, server,
                         [this, server] { accept(*server); });
    }
}

Result<std::string> RedirectListener::listen()
{
    // Entra ID takes any port only under the name localhost, which a browser may look for at ::1.
    for (int attempt = 0; attempt < 5 && m_overIpv4.listen(QHostAddress::LocalHost); ++attempt) {
        if (m_overIpv6.listen(QHostAddress::LocalHostIPv6, m_overIpv4.serverPort())
            || m_overIpv6.serverError() != QAbstractSocket::AddressInUseError)
            return fmt::format("http://localhost:{}", m_overIpv4.serverPort());
        m_overIpv4.close();
    }
    return fail(ErrorKind::Refused,
                "Cannot listen on this machine for the browser's answer. Use a device code.");
}

Result<std::string> RedirectListener::awaitCode(std::chrono::minutes timeout,
                                                const std::stop_token &stop)
{
    QTimer timer;
    timer.callOnTimeout([this, deadline = SteadyClock::now() + timeout] {
        if (SteadyClock::now() >= deadline)
            m_loop.quit();
    });
    timer.start(200);
    if (!m_outcome)
        runUnlessStopped(m_loop, stop);
    WEIR_TRY(unlessStopped(stop));
    if (!m_outcome)
        return fail(ErrorKind::Denied, "Nobody signed in within {} minutes.", timeout.count());
    return *m_outcome;
}

void RedirectListener::accept(QTcpServer &server)
{
    while (QTcpSocket *browser = server.nextPendingConnection()) {
        browser->setReadBufferSize(largestRedirect);
        QObject::connect(browser, &QTcpSocket::disconnected, browser, &QObject::deleteLater);
        QObject::connect(browser, &QTcpSocket::readyRead, browser,
                         [this, browser] { read(*browser); });
    }
    // The oldest go, so that idle ones cannot keep the answer out.
    const QList<QTcpSocket *> all = server.findChildren<QTcpSocket *>();
    for (qsizetype index = 0; index < all.size() - mostBrowserSockets; ++index)
        all[index]->deleteLater();
}

void RedirectListener::read(QTcpSocket &browser)
{
    if (!browser.peek(largestRedirect).contains("\r\n\r\n")) {
        if (browser.bytesAvailable() >= largestRedirect)
            browser.abort();
        return;
    }
    const QString target = QString::fromUtf8(browser.readAll()).section(' ', 1, 1);
    const QUrlQuery query(target.section('?', 1).replace('+', "%20"));
    const auto item = [&query](const char *name) {
        return query.queryItemValue(name, QUrl::FullyDecoded);
    };
    if (m_outcome || item("state") != m_state)
        return showPage(browser, "400 Bad Request", "This is not the sign-in that Weir waits for.");
    if (item("code").isEmpty()) {
        const QString words = item("error") + ": " + item("error_description");
        m_outcome.emplace(fail(ErrorKind::Denied, "The sign-in was refused. {}",
                               oneLine(words.simplified().toStdString(), 400)));
        showPage(browser, "200 OK", "You were not signed in. Weir shows the reason.");
    } else {
        m_outcome.emplace(item("code").toStdString());
        showPage(browser, "200 OK", "You can close this page and return to Weir.");
    }
    m_loop.quit();
}

} // namespace weir::servicebus
