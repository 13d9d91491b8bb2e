#include "core/bus/servicebus/atom_catalog.h"

#include "core/support/retry.h"
#include "core/bus/budget.h"
#include "core/bus/servicebus/credentials.h"
#include "core/bus/servicebus/atom_creation.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/support/http/client.h"
#include "core/support/text.h"

#include <QDateTime>

namespace weir::bus {
namespace {

using dialect::EntityStatus;

constexpr const char *changeUnderWay = "weir:conflict";

QUrl urlFor(const dialect::Endpoint &endpoint, const std::string &path,
            const std::string &query = {})
{
    QUrl url(QString::fromStdString(endpoint.webUrl()));
    url.setPath('/' + QString::fromStdString(path), QUrl::DecodedMode);
    url.setQuery(QString::fromStdString("api-version=2021-05" + query));
    return url;
}

ErrorKind kindOfStatus(int status)
{
    if (status == 401)
        return ErrorKind::Denied;
    if (status == 404)
        return ErrorKind::NotFound;
    return status / 100 == 4 && status != 408 && status != 429 ? ErrorKind::Refused
                                                               : ErrorKind::Transient;
}

} // namespace

Administration::Administration(std::stop_token stop, std::shared_ptr<Budget> budget,
                               Milliseconds timeout)
    : m_stop(std::move(stop)), m_budget(budget ? std::move(budget) : std::make_shared<Budget>()),
      m_web(std::make_unique<Web>(m_stop, timeout))
{}

Administration::~Administration() = default;

Result<std::vector<EntityStatus>> Administration::entities(const Endpoint &endpoint)
{
    std::vector<EntityStatus> all;
    std::vector<EntityStatus> rest(1);
    if (endpoint.entityPath.empty()) {
        WEIR_ASSIGN(all, list(endpoint, "$Resources/Queues", dialect::readAtomFeed));
        // The Basic tier has no topics, and may refuse even to list them.
        auto topics = list(endpoint, "$Resources/Topics", dialect::readAtomFeed);
        if (!topics && topics.error().kind != ErrorKind::Refused)
            return topics;
        rest = topics.value_or(std::vector<EntityStatus>());
    } else {
        WEIR_ASSIGN(rest.front(), entity(endpoint, endpoint.entityPath));
    }
    for (const EntityStatus &each : rest) {
        all.push_back(each);
        if (each.settings.kind == dialect::EntityKind::Topic)
            WEIR_TRY(addSubscriptions(endpoint, each.settings.path, all));
    }
    return all;
}

Result<> Administration::addSubscriptions(const Endpoint &endpoint, const std::string &topic,
                                          std::vector<EntityStatus> &all)
{
    WEIR_ASSIGN(auto subscriptions,
                list(endpoint, dialect::subscriptionPath(topic, ""), dialect::readAtomFeed));
    for (EntityStatus &subscription : subscriptions) {
        subscription.settings.path = dialect::subscriptionPath(topic, subscription.settings.path);
        all.push_back(std::move(subscription));
    }
    return {};
}

Result<EntityStatus> Administration::entity(const Endpoint &endpoint, const std::string &path)
{
    const Result<std::string> xml = perform(endpoint, {"GET", path, "describe " + path});
    if (!xml && xml.error().kind != ErrorKind::NotFound)
        return Failure(xml.error());
    WEIR_ASSIGN(std::vector<EntityStatus> entries, dialect::readAtomFeed(xml.value_or("<feed/>")));
    if (entries.size() != 1) // A missing queue is an empty feed with a good status.
        return fail(ErrorKind::NotFound, "The bus has no {}.", oneLine(path, 300));
    entries.front().settings.path = path;
    return entries.front();
}

Result<std::vector<dialect::Rule>> Administration::rules(const Endpoint &endpoint,
                                                         const std::string &subscription)
{
    return list(endpoint, subscription + "/Rules/", dialect::readAtomRules);
}

Result<std::string> Administration::tier(const Endpoint &endpoint)
{
    return perform(endpoint, {"GET", "$namespaceinfo", "name its tier"}).map(dialect::readAtomTier);
}

Result<std::optional<Timestamp>> Administration::time(const Endpoint &endpoint)
{
    WEIR_ASSIGN(
        Web::Answer answer,
        m_web->send("GET", QNetworkRequest(urlFor(endpoint, "$namespaceinfo")), {}, endpoint));
    const QDateTime date = QDateTime::fromString(
        QString::fromStdString(answer.headers["date"]).replace("GMT", "+0000"), Qt::RFC2822Date);
    return date.isValid() ? std::optional(fromUnixMs(date.toMSecsSinceEpoch())) : std::nullopt;
}

template<typename T>
Result<std::vector<T>> Administration::list(const Endpoint &endpoint, const std::string &path,
                                            Result<std::vector<T>> (*read)(const std::string &))
{
    constexpr std::size_t pageSize = dialect::limit::listPage;
    for (std::vector<T> all;;) {
        WEIR_ASSIGN(const std::string xml,
                    perform(endpoint, {"GET", path, "list its entities",
                                       fmt::format("&$skip={}&$top={}", all.size(), pageSize)}));
        WEIR_ASSIGN(const std::vector<T> page, read(xml));
        all.insert(all.end(), page.begin(), page.end());
        if (page.empty() || (page.size() < pageSize && !dialect::hasNextPage(xml)))
            return all;
    }
}

Result<> Administration::create(const Endpoint &endpoint, const dialect::EntitySettings &entity)
{
    WEIR_TRY(perform(endpoint, {"PUT",
                                entity.path,
                                "create " + entity.path,
                                {},
                                dialect::writeAtomCreation(entity, endpoint.webUrl())}));
    return {};
}

Result<> Administration::setAvailability(const Endpoint &endpoint, const std::string &path,
                                         dialect::Availability availability)
{
    WEIR_TRY(entity(endpoint, path));
    WEIR_ASSIGN(const std::string entry, perform(endpoint, {"GET", path, "describe " + path}));
    WEIR_ASSIGN(const std::string changed, dialect::withAvailability(entry, availability));
    WEIR_TRY(perform(endpoint, {"PUT", path, "change " + path, {}, changed, true}));
    return {};
}

Result<> Administration::remove(const Endpoint &endpoint, const std::string &path)
{
    WEIR_TRY(perform(endpoint, {"DELETE", path, "delete " + path}));
    return {};
}

Result<> Administration::addRule(const Endpoint &endpoint, const std::string &subscription,
                                 const dialect::Rule &rule)
{
    WEIR_TRY(perform(endpoint, {"PUT",
                                subscription + "/Rules/" + rule.name,
                                "create the rule " + rule.name,
                                {},
                                dialect::writeAtomRule(rule)}));
    return {};
}

Result<> Administration::removeRule(const Endpoint &endpoint, const std::string &subscription,
                                    const std::string &name)
{
    return remove(endpoint, subscription + "/Rules/" + name);
}

Result<std::string> Administration::perform(const Endpoint &endpoint, const Call &call)
{
    if (call.verb != std::string_view("GET"))
        WEIR_TRY(endpoint.checkWritable());
    Backoff backoff;
    for (const auto deadline = SteadyClock::now() + std::chrono::seconds(30);;) {
        while (!m_budget->allows(m_readyAt)) {
            if (!sleepFor(Milliseconds(20), m_stop))
                return fail(ErrorKind::Cancelled, "Stopped.");
        }
        m_readyAt = m_budget->spend(dialect::limit::entityOperationCredits);
        Result<std::string> answer = performOnce(endpoint, call);
        if (answer || SteadyClock::now() > deadline)
            return answer;
        if (dialect::isThrottling(answer.error()))
            m_budget->noteThrottling();
        else if (answer.error().condition == changeUnderWay)
            WEIR_TRY(backoff.waitAfter(answer.error(), m_stop));
        else
            return answer;
    }
}

Result<std::string> Administration::performOnce(const Endpoint &endpoint, const Call &call)
{
    // Forwarding needs a token for its target too, so ours is then for the whole namespace.
    const bool forwards = call.body.find("<ForwardTo>") != std::string::npos;
    const bool forwardsDeadLetters =
        call.body.find("<ForwardDeadLetteredMessagesTo>") != std::string::npos;
    const std::string scope = forwards || forwardsDeadLetters ? "" : endpoint.entityPath;
    WEIR_ASSIGN(
        const Credential credential,
        credentialFor(endpoint, endpoint.webUrl() + '/' + scope, std::chrono::hours(1), m_stop));
    const QByteArray token = QByteArray::fromStdString(credential.forHttp());
    QNetworkRequest request(urlFor(endpoint, call.path, call.query));
    request.setRawHeader("Authorization", token);
    if (!call.body.empty())
        request.setHeader(QNetworkRequest::ContentTypeHeader,
                          "application/atom+xml;type=entry;charset=utf-8");
    if (call.replaces)
        request.setRawHeader("If-Match", "*");
    if (forwards)
        request.setRawHeader("ServiceBusSupplementaryAuthorization", token);
    if (forwardsDeadLetters)
        request.setRawHeader("ServiceBusDlqSupplementaryAuthorization", token);

    WEIR_ASSIGN(Web::Answer answer, m_web->send(call.verb, request, call.body, endpoint));
    if (answer.status == 200 || answer.status == 201)
        return std::move(answer.body);
    const std::string message = fmt::format("{} would not {} (HTTP {}). {}", endpoint.authority(),
                                            oneLine(call.purpose, 300), answer.status,
                                            oneLine(dialect::readAtomError(answer.body), 1000));
    // Only to a creation does 409 say that the entity exists.
    if (answer.status == 409 && (call.replaces || call.body.empty()))
        return Failure(Error{ErrorKind::Transient, message, changeUnderWay});
    return Failure(
        Error{kindOfStatus(answer.status), message,
              answer.status == 503 || answer.status == 429 ? dialect::condition::busy : ""});
}

} // namespace weir::bus
