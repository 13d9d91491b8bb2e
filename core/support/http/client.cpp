#include "core/support/http/client.h"

#include "core/support/threads/event_loop.h"

#include <QNetworkAccessManager>
#include <QNetworkReply>

#include <QDateTime>
#include <QNetworkProxy>
#include <QSslConfiguration>
#include <algorithm>

namespace weir::http {
namespace {

constexpr std::size_t connectionsPerNetwork = 6;
constexpr std::size_t mostNetworks = 8;
constexpr qint64 largestAnswer = 512 << 20;

Failure unreachable(const QNetworkReply &reply, const QString &tlsProblem)
{
    using enum QNetworkReply::NetworkError;
    const auto cause = reply.error();
    const std::string text =
        (tlsProblem.isEmpty() ? reply.errorString() : tlsProblem).toStdString();
    Error error = cause == SslHandshakeFailedError ? tlsFailure(text)
                  : cause == ProxyAuthenticationRequiredError
                      ? proxyRefusal()
                      : Error{ErrorKind::Transient,
                              cause == OperationCanceledError ? "it does not answer" : text};
    if (cause == RemoteHostClosedError || cause == TimeoutError
        || reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt() / 100 == 2)
        error.condition = brokeOff;
    error.message = fmt::format(
        "{} {}: {}{}", error.condition == brokeOff ? "No whole answer from" : "Cannot connect to",
        reply.url().adjusted(QUrl::RemoveUserInfo).authority().toStdString(), error.message,
        error.message.ends_with('.') ? "" : ".");
    return Failure(error);
}

Result<Answer> answerOf(QNetworkReply &reply, const QString &tlsProblem)
{
    const QVariant start = reply.property("start");
    Answer answer{.status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt(),
                  .isCut = start.isValid()};
    // A good status with an error is an answer that was cut short.
    if (answer.status == 0
        || (answer.status == 407 && reply.manager()->proxy().type() != QNetworkProxy::NoProxy)
        || (answer.status / 100 == 2 && reply.error() != QNetworkReply::NoError && !answer.isCut))
        return unreachable(reply, tlsProblem);
    answer.body = (answer.isCut ? start.toByteArray() : reply.readAll()).toStdString();
    for (const auto &[name, value] : reply.rawHeaderPairs())
        answer.headers[name.toLower().toStdString()] = value.toStdString();
    return answer;
}

} // namespace

/// One call of `sendAll`. Each lane has one request under way, and takes the next when that ends.
class Client::Flight
{
public:
    Flight(const Client &client, const std::vector<Request> &requests)
        : m_client(client), m_requests(requests)
    {}

    std::vector<Result<Answer>> run(std::size_t lanes, const std::stop_token &stop)
    {
        for (std::size_t lane = 0; lane < lanes && !stop.stop_requested(); ++lane)
            startNext(*m_client.m_networks[lane / connectionsPerNetwork]);
        if (m_underWay > 0)
            runUnlessStopped(m_loop, stop);
        if (stop.stop_requested())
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
        head.setAttribute(QNetworkRequest::CookieLoadControlAttribute, QNetworkRequest::Manual);
        head.setAttribute(QNetworkRequest::CookieSaveControlAttribute, QNetworkRequest::Manual);
        if (m_client.m_tls)
            head.setSslConfiguration(*m_client.m_tls);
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
        QObject::connect(reply, &QNetworkReply::readyRead, &m_loop, [this, reply] {
            const std::optional<qint64> &cutsAt = m_client.m_options.cutsAt;
            if (reply->bytesAvailable() > cutsAt.value_or(largestAnswer)) {
                reply->setProperty("start", reply->read(cutsAt.value_or(1)));
                reply->abort();
            }
        });
        QObject::connect(reply, &QNetworkReply::finished, &m_loop, [this, reply, index, &network] {
            m_answers[index] = answerOf(*reply, m_tlsProblem);
            if (m_answers[index] && m_answers[index]->isCut && !m_client.m_options.cutsAt)
                m_answers[index] =
                    fail(ErrorKind::TooLarge, "{} sends an answer of more than {} MiB.",
                         reply->url().host().toStdString(), largestAnswer >> 20);
            if (!m_answers[index])
                m_firstFailure = m_firstFailure.value_or(m_answers[index].error());
            reply->deleteLater();
            startNext(network);
            if (--m_underWay == 0)
                m_loop.quit();
        });
    }

    const Client &m_client;
    const std::vector<Request> &m_requests;
    std::vector<Result<Answer>> m_answers;
    std::optional<Error> m_firstFailure;
    QString m_tlsProblem;
    int m_underWay = 0;
    /// Their parent. It outlives the loop, so none reports while it is destroyed.
    QObject m_replies;
    QEventLoop m_loop;
};

std::string Answer::header(const std::string &name) const
{
    const auto found = headers.find(name);
    return found == headers.end() ? std::string() : found->second;
}

std::optional<Timestamp> Answer::timeIn(const std::string &name) const
{
    const QDateTime time = QDateTime::fromString(
        QString::fromStdString(header(name)).replace("GMT", "+0000"), Qt::RFC2822Date);
    return time.isValid() ? std::optional(fromUnixMs(time.toMSecsSinceEpoch())) : std::nullopt;
}

Client::Client(Options options) : m_options(std::move(options)) {}

Client::~Client() = default;

Result<Answer> Client::send(const Request &request, const std::stop_token &stop)
{
    return std::move(sendAll({request}, stop).front());
}

std::vector<Result<Answer>> Client::sendAll(const std::vector<Request> &requests,
                                            const std::stop_token &stop)
{
    if (!m_tls && std::ranges::any_of(requests, [](const Request &request) {
            return request.head.url().scheme() == "https";
        })) {
        Result<QSslConfiguration> made = m_options.way.tls();
        if (!made)
            return {requests.size(), Failure(made.error())};
        m_tls = std::make_unique<QSslConfiguration>(std::move(*made));
    }
    Flight flight(*this, requests); // Its loop gives a plain thread its dispatcher.
    const std::size_t lanes = std::min(requests.size(), mostNetworks * connectionsPerNetwork);
    while (m_networks.size() * connectionsPerNetwork < lanes) {
        QNetworkAccessManager &network =
            *m_networks.emplace_back(std::make_unique<QNetworkAccessManager>());
        network.setTransferTimeout(int(m_options.timeout.count()));
        network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
        network.setProxy(m_options.way.networkProxy());
    }
    return flight.run(lanes, stop);
}

} // namespace weir::http
