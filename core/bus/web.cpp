#include "core/bus/web.h"

#include "core/bus/network.h"

#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkReply>

namespace weir::bus {
namespace {

constexpr int timeoutMs = 10'000;

Failure unreachable(const QNetworkReply &reply, const QString &tlsProblem)
{
    using enum QNetworkReply::NetworkError;
    const auto cause = reply.error();
    Error error =
        wireError({cause == SslHandshakeFailedError            ? amqp::tlsFailed
                   : cause == ProxyAuthenticationRequiredError ? amqp::proxyRefused
                                                               : "proton:io",
                   cause == OperationCanceledError
                       ? "it does not answer"
                       : (tlsProblem.isEmpty() ? reply.errorString() : tlsProblem).toStdString()});
    error.message =
        fmt::format("Cannot connect to {}: {}{}",
                    reply.url().adjusted(QUrl::RemoveUserInfo).authority().toStdString(),
                    error.message, error.message.ends_with('.') ? "" : ".");
    return Failure(error);
}

} // namespace

Web::Web(std::stop_token stop)
    : m_stop(std::move(stop)), m_network(std::make_unique<QNetworkAccessManager>())
{
    m_network->setTransferTimeout(timeoutMs);
    m_network->setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
}

Web::~Web() = default;

Result<Web::Answer> Web::send(const char *verb, QNetworkRequest request, const std::string &body,
                              const dialect::Endpoint &way)
{
    if (request.url().scheme() == "https") {
        WEIR_ASSIGN(const QSslConfiguration tls, tlsFor(way));
        request.setSslConfiguration(tls);
    }
    m_network->setProxy(proxyFor(way));
    const std::unique_ptr<QNetworkReply> reply(
        verb == std::string_view("GET")
            ? m_network->get(request)
            : m_network->sendCustomRequest(request, verb, QByteArray::fromStdString(body)));

    QEventLoop loop;
    QString tlsProblem;
    QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
    QObject::connect(
        reply.get(), &QNetworkReply::sslErrors, &loop,
        [&](const QList<QSslError> &errors) { tlsProblem = errors.value(0).errorString(); });
    const std::stop_callback abortOnStop(m_stop, [&reply] {
        QMetaObject::invokeMethod(reply.get(), &QNetworkReply::abort, Qt::QueuedConnection);
    });
    if (!reply->isFinished())
        loop.exec();
    if (m_stop.stop_requested())
        return fail(ErrorKind::Cancelled, "Stopped.");

    Answer answer{reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()};
    // A good status with an error is an answer that was cut short.
    if (answer.status == 0 || answer.status == 407
        || (answer.status / 100 == 2 && reply->error() != QNetworkReply::NoError))
        return unreachable(*reply, tlsProblem);
    answer.body = reply->readAll().toStdString();
    for (const auto &[name, value] : reply->rawHeaderPairs())
        answer.headers[name.toLower().toStdString()] = value.toStdString();
    return answer;
}

} // namespace weir::bus
