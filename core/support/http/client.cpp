#include "core/support/http/client.h"

#include "core/support/http/way.h"
#include "core/support/threads/event_loop.h"

#include <QNetworkAccessManager>
#include <QNetworkReply>

#include <algorithm>

namespace weir::bus {
namespace {

constexpr std::size_t connectionsPerNetwork = 6;
constexpr std::size_t mostNetworks = 8;
constexpr qint64 largestAnswer = 512 << 20;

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

Result<Web::Answer> answerOf(QNetworkReply &reply, const QString &tlsProblem)
{
    if (reply.property("isTooLarge").toBool())
        return fail(ErrorKind::TooLarge, "{} sends an answer of more than {} MiB.",
                    reply.url().host().toStdString(), largestAnswer >> 20);
    Web::Answer answer{reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()};
    // A good status with an error is an answer that was cut short.
    if (answer.status == 0 || answer.status == 407
        || (answer.status / 100 == 2 && reply.error() != QNetworkReply::NoError))
        return unreachable(reply, tlsProblem);
    answer.body = reply.readAll().toStdString();
    for (const auto &[name, value] : reply.rawHeaderPairs())
        answer.headers[name.toLower().toStdString()] = value.toStdString();
    return answer;
}

} // namespace

/// One call of `sendAll`. Each lane has one request under way, and takes the next when that ends.
class Web::Flight
{
public:
    Flight(const std::vector<Request> &requests, std::optional<QSslConfiguration> tls)
        : m_requests(requests), m_tls(std::move(tls))
    {}

    std::vector<Result<Answer>> run(Web &web, std::size_t lanes)
    {
        for (std::size_t lane = 0; lane < lanes && !web.m_stop.stop_requested(); ++lane)
            startNext(*web.m_networks[lane / connectionsPerNetwork]);
        if (m_underWay > 0)
            runUnlessStopped(m_loop, web.m_stop);
        if (web.m_stop.stop_requested())
            return {m_requests.size(), fail(ErrorKind::Cancelled, "Stopped.")};
        if (m_firstFailure)
            m_answers.resize(m_requests.size(), Failure(*m_firstFailure));
        return std::move(m_answers);
    }

private:
    void startNext(QNetworkAccessManager &network)
    {
        const std::size_t index = m_answers.size();
        if (index == m_requests.size() || m_firstFailure)
            return;
        m_answers.emplace_back();
        auto [verb, head, body] = m_requests[index];
        if (m_tls)
            head.setSslConfiguration(*m_tls);
        QNetworkReply *reply =
            verb == std::string_view("GET")
                ? network.get(head)
                : network.sendCustomRequest(head, verb, QByteArray::fromStdString(body));
        reply->setParent(&m_replies);
        ++m_underWay;
        QObject::connect(reply, &QNetworkReply::sslErrors, &m_loop,
                         [this](const QList<QSslError> &errors) {
                             m_tlsProblem = errors.value(0).errorString();
                         });
        QObject::connect(reply, &QNetworkReply::readyRead, &m_loop, [reply] {
            if (reply->bytesAvailable() > largestAnswer) {
                reply->setProperty("isTooLarge", true);
                reply->abort();
            }
        });
        QObject::connect(reply, &QNetworkReply::finished, &m_loop, [this, reply, index, &network] {
            m_answers[index] = answerOf(*reply, m_tlsProblem);
            if (!m_answers[index])
                m_firstFailure = m_firstFailure.value_or(m_answers[index].error());
            reply->deleteLater();
            startNext(network);
            if (--m_underWay == 0)
                m_loop.quit();
        });
    }

    const std::vector<Request> &m_requests;
    std::optional<QSslConfiguration> m_tls;
    std::vector<Result<Answer>> m_answers;
    std::optional<Error> m_firstFailure;
    QString m_tlsProblem;
    int m_underWay = 0;
    QObject
        m_replies; ///< Their parent. It outlives the loop, so none reports while it is destroyed.
    QEventLoop m_loop;
};

Web::Web(std::stop_token stop, std::chrono::milliseconds timeout)
    : m_stop(std::move(stop)), m_timeout(timeout)
{}

Web::~Web() = default;

Result<Web::Answer> Web::send(const char *verb, const QNetworkRequest &request,
                              const std::string &body, const dialect::Endpoint &way)
{
    return std::move(sendAll({{verb, request, body}}, way).front());
}

std::vector<Result<Web::Answer>> Web::sendAll(const std::vector<Request> &requests,
                                              const dialect::Endpoint &way)
{
    std::optional<QSslConfiguration> tls;
    if (std::ranges::any_of(requests, [](const Request &request) {
            return request.head.url().scheme() == "https";
        })) {
        Result<QSslConfiguration> made = tlsFor(way);
        if (!made)
            return {requests.size(), Failure(made.error())};
        tls = std::move(*made);
    }
    const std::size_t lanes = std::min(requests.size(), mostNetworks * connectionsPerNetwork);
    while (m_networks.size() * connectionsPerNetwork < lanes) {
        QNetworkAccessManager &network =
            *m_networks.emplace_back(std::make_unique<QNetworkAccessManager>());
        network.setTransferTimeout(int(m_timeout.count()));
        network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    }
    for (const auto &network : m_networks)
        network->setProxy(proxyFor(way));
    return Flight(requests, std::move(tls)).run(*this, lanes);
}

} // namespace weir::bus
