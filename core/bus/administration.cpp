#include "core/bus/administration.h"

#include "core/dialect/names.h"
#include "core/dialect/sas_token.h"

#include "core/dialect/atom_creation.h"
#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>

namespace weir::bus {
namespace {

using dialect::EntityStatus;

constexpr int timeoutMs = 10'000;

// On Azure a port in the connection string is AMQP's; an emulator has one port for both.
std::string baseUrlOf(const dialect::Endpoint &endpoint)
{
    return endpoint.useTls ? "https://" + endpoint.host : "http://" + endpoint.authority();
}

QNetworkRequest requestFor(const dialect::Endpoint &endpoint, const std::string &path,
                           const std::string &query = {})
{
    const std::string root = baseUrlOf(endpoint) + '/';
    QNetworkRequest request(
        QUrl(QString::fromStdString(fmt::format("{}{}?api-version=2021-05{}", root, path, query))));
    request.setRawHeader("Authorization", QByteArray::fromStdString(dialect::sasToken(
                                              endpoint, root, now() + std::chrono::hours(1))));
    return request;
}

ErrorKind kindOf(int status)
{
    if (status == 401 || status == 403)
        return ErrorKind::Denied;
    if (status == 404)
        return ErrorKind::NotFound;
    return status / 100 == 4 && status != 408 && status != 429 ? ErrorKind::Refused
                                                               : ErrorKind::Transient;
}

} // namespace

Administration::Administration(std::stop_token stop)
    : m_stop(std::move(stop)), m_network(std::make_unique<QNetworkAccessManager>())
{
    m_network->setTransferTimeout(timeoutMs);
    // A redirect would carry the token to another host.
    m_network->setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
}

Administration::~Administration() = default;

Result<std::vector<EntityStatus>> Administration::entities(const dialect::Endpoint &endpoint)
{

    WEIR_ASSIGN(std::vector<EntityStatus> all,
                list(endpoint, "$Resources/Queues", dialect::readAtomFeed));
    WEIR_ASSIGN(const std::vector<EntityStatus> topics,
                list(endpoint, "$Resources/Topics", dialect::readAtomFeed));
    for (const EntityStatus &topic : topics) {
        all.push_back(topic);
        const std::string &name = topic.settings.path;
        WEIR_ASSIGN(auto subscriptions,
                    list(endpoint, dialect::subscriptionPath(name, ""), dialect::readAtomFeed));
        for (EntityStatus &subscription : subscriptions) {
            subscription.settings.path =
                dialect::subscriptionPath(name, subscription.settings.path);
            all.push_back(std::move(subscription));
        }
    }
    return all;
}

Result<std::vector<dialect::Rule>> Administration::rules(const dialect::Endpoint &endpoint,
                                                         const std::string &subscription)
{
    return list(endpoint, subscription + "/Rules/", dialect::readAtomRules);
}

template<typename T>
Result<std::vector<T>> Administration::list(const dialect::Endpoint &endpoint,
                                            const std::string &path,
                                            Result<std::vector<T>> (*read)(const std::string &))
{
    constexpr std::size_t pageSize = dialect::limit::listPage;
    std::vector<T> all;
    for (;;) {
        const QNetworkRequest request =
            requestFor(endpoint, path, fmt::format("&$skip={}&$top={}", all.size(), pageSize));
        WEIR_ASSIGN(const std::string xml,
                    await(networkFor(endpoint).get(request), endpoint, "list its entities"));
        WEIR_ASSIGN(const std::vector<T> page, read(xml));
        all.insert(all.end(), page.begin(), page.end());
        if (page.size() < pageSize)
            return all;
    }
}

Result<> Administration::create(const dialect::Endpoint &endpoint,
                                const dialect::EntitySettings &entity)
{
    QNetworkRequest request = requestFor(endpoint, entity.path);
    request.setHeader(QNetworkRequest::ContentTypeHeader,
                      "application/atom+xml;type=entry;charset=utf-8");
    // Forwarding needs a token for its target too, and ours is for the whole namespace.
    if (!entity.forwardTo.empty())
        request.setRawHeader("ServiceBusSupplementaryAuthorization",
                             request.rawHeader("Authorization"));
    if (!entity.forwardDeadLettersTo.empty())
        request.setRawHeader("ServiceBusDlqSupplementaryAuthorization",
                             request.rawHeader("Authorization"));
    const auto xml =
        QByteArray::fromStdString(dialect::writeAtomCreation(entity, baseUrlOf(endpoint)));
    WEIR_TRY(await(networkFor(endpoint).put(request, xml), endpoint, "create " + entity.path));
    return {};
}

QNetworkAccessManager &Administration::networkFor(const dialect::Endpoint &endpoint)
{
    m_network->setProxy(endpoint.useTls ? QNetworkProxy::DefaultProxy : QNetworkProxy::NoProxy);
    return *m_network;
}

Result<std::string> Administration::await(QNetworkReply *started, const dialect::Endpoint &endpoint,
                                          const std::string &purpose)
{
    const std::unique_ptr<QNetworkReply> reply(started);
    QEventLoop loop;
    QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
    const std::stop_callback abortOnStop(m_stop, [&reply] {
        QMetaObject::invokeMethod(reply.get(), &QNetworkReply::abort, Qt::QueuedConnection);
    });
    if (!reply->isFinished())
        loop.exec();
    if (m_stop.stop_requested())
        return fail(ErrorKind::Cancelled, "Stopped.");

    const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    if (status == 0)
        return fail(ErrorKind::Transient, "Cannot connect to {}: {}.", endpoint.authority(),
                    reply->error() == QNetworkReply::OperationCanceledError
                        ? "it does not answer"
                        : reply->errorString().toStdString());
    std::string body = reply->readAll().toStdString();
    if (status != 200 && status != 201)
        return fail(kindOf(status), "{} would not {} (HTTP {}). {}", endpoint.authority(), purpose,
                    status, dialect::readAtomError(body));
    return body;
}

} // namespace weir::bus
