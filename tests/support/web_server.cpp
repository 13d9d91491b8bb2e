#include "tests/support/web_server.h"

#include "tests/support/program.h"
#include "tests/support/testing.h"

#include <QSslKey>
#include <QSslServer>
#include <QTcpSocket>

namespace weir::testing {
namespace {

std::unique_ptr<QTcpServer> selfSignedServer(const Scratch &folder)
{
    const Program::Ending made =
        Program({"-c",
                 R"(cd "$0" && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 )"
                 "-nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout "
                 "key.pem -out certificate.pem",
                 folder.path()},
                {"/bin/sh"})
            .finish();
    if (made.status != 0)
        giveUp(made.err);
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setLocalCertificate(
        QSslCertificate(QByteArray::fromStdString(folder.read("certificate.pem"))));
    tls.setPrivateKey(QSslKey(QByteArray::fromStdString(folder.read("key.pem")), QSsl::Ec));
    tls.setPeerVerifyMode(QSslSocket::VerifyNone);
    auto server = std::make_unique<QSslServer>();
    server->setSslConfiguration(tls);
    return server;
}

} // namespace

WebServer::WebServer(std::function<Response(const Request &)> answer, Tls tls)
    : m_answer(std::move(answer)), m_tls(tls),
      m_listener(tls == Tls::Off ? std::make_unique<QTcpServer>() : selfSignedServer(m_folder))
{
    if (!m_listener->listen(QHostAddress::LocalHost))
        giveUp("the web server cannot listen");
    QObject::connect(m_listener.get(), &QTcpServer::pendingConnectionAvailable, m_listener.get(),
                     [this] {
                         while (QTcpSocket *client = m_listener->nextPendingConnection())
                             QObject::connect(client, &QTcpSocket::readyRead, client,
                                              [this, client] { read(*client); });
                     });
}

std::string WebServer::url() const
{
    return fmt::format("{}://127.0.0.1:{}/apply", m_tls == Tls::Off ? "http" : "https",
                       m_listener->serverPort());
}

void WebServer::read(QTcpSocket &client)
{
    const QByteArray bytes = client.peek(client.bytesAvailable());
    const qsizetype headEnd = bytes.indexOf("\r\n\r\n");
    if (headEnd < 0)
        return;
    QStringList lines = QString(bytes.left(headEnd)).split("\r\n");
    Request request{lines.takeFirst().toStdString()};
    for (const QString &line : lines)
        request.headers[line.section(':', 0, 0).toLower().toStdString()] =
            line.section(':', 1).trimmed().toStdString();
    const qsizetype size =
        headEnd + 4 + QByteArray::fromStdString(request.headers["content-length"]).toInt();
    if (bytes.size() < size)
        return;
    request.body = client.read(size).mid(headEnd + 4).toStdString();
    m_requests.push_back(request);

    const Response response = m_answer(request);
    if (response.status == 0)
        client.abort();
    else if (response.status > 0)
        client.write(QByteArray::fromStdString(
            fmt::format("HTTP/1.1 {} Status\r\nContent-Length: {}\r\n{}{}\r\n{}", response.status,
                        response.body.size(), response.header,
                        response.header.empty() ? "" : "\r\n", response.body)));
}

} // namespace weir::testing
