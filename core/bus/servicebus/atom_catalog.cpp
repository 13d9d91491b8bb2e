#include "core/bus/servicebus/atom_catalog.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/atom_creation.h"
#include "core/bus/servicebus/connection_string.h"
#include "core/bus/servicebus/credentials.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::servicebus {
namespace {

constexpr const char *changeUnderWay = "weir:conflict";

QUrl urlFor(const bus::Endpoint &endpoint, const std::string &path, const std::string &query = {})
{
    QUrl url(QString::fromStdString(webUrlOf(endpoint)));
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

Result<std::vector<EntityStatus>> AtomCatalog::entities()
{
    Result<std::vector<EntityStatus>> all = listAll();
    if (!all && all.error().kind == ErrorKind::Denied
        && all.error().message.find("HTTP 401") != std::string::npos)
        all.error().message += " A valid key with lesser rights gives no lists or counts, but "
                               "works on an entity that you name.";
    if (!all)
        return all;
    std::erase_if(*all,
                  [](const EntityStatus &each) { return dialect::isTeamLog(each.settings.path); });
    m_access.tier();                  // The budget depends on it.
    for (EntityStatus &each : *all) { // The bus may list names in lower case.
        if (const EntitySettings *declared = m_access.options.layout->entity(each.settings.path))
            each.settings.path = declared->path;
    }
    return all;
}

Result<std::vector<EntityStatus>> AtomCatalog::listAll()
{
    WEIR_ASSIGN(const Endpoint endpoint, m_access.endpoint());
    std::vector<EntityStatus> all;
    std::vector<EntityStatus> rest(1);
    if (endpoint.entityPath.empty()) {
        WEIR_ASSIGN(all, list("$Resources/Queues", readAtomFeed));
        // The Basic tier has no topics, and may refuse even to list them.
        auto topics = list("$Resources/Topics", readAtomFeed);
        if (!topics && topics.error().kind != ErrorKind::Refused)
            return topics;
        rest = topics.value_or(std::vector<EntityStatus>());
    } else {
        WEIR_ASSIGN(rest.front(), entity(endpoint.entityPath));
    }
    for (const EntityStatus &each : rest) {
        all.push_back(each);
        if (each.settings.kind != EntityKind::Topic)
            continue;
        const std::string prefix = dialect::subscriptionPath(each.settings.path, "");
        WEIR_ASSIGN(auto subscriptions, list(prefix, readAtomFeed));
        for (EntityStatus &subscription : subscriptions)
            all.emplace_back(std::move(subscription)).settings.path.insert(0, prefix);
    }
    return all;
}

Result<EntityStatus> AtomCatalog::entity(const std::string &path)
{
    const Result<std::string> xml = perform({"GET", path, "describe " + path});
    if (!xml && xml.error().kind != ErrorKind::NotFound)
        return Failure(xml.error());
    WEIR_ASSIGN(std::vector<EntityStatus> entries, readAtomFeed(xml.value_or("<feed/>")));
    if (entries.size() != 1) // A missing queue is an empty feed with a good status.
        return fail(ErrorKind::NotFound, "The bus has no {}.", oneLine(path, 300));
    entries.front().settings.path = path;
    return entries.front();
}

Result<std::vector<dialect::Rule>> AtomCatalog::rules(const std::string &subscription)
{
    return list(subscription + "/Rules/", readAtomRules);
}

Result<std::string> AtomCatalog::tier()
{
    return perform({"GET", "$namespaceinfo", "name its tier"}).map(readAtomTier);
}

std::optional<Timestamp> AtomCatalog::time()
{
    const Result<http::Answer> answer =
        m_access.endpoint().and_then([this](const Endpoint &endpoint) {
            return send(endpoint, {"GET", QNetworkRequest(urlFor(endpoint, "$namespaceinfo"))});
        });
    return answer ? answer->timeIn("date") : std::nullopt;
}

template<typename T>
Result<std::vector<T>> AtomCatalog::list(const std::string &path,
                                         Result<std::vector<T>> (*read)(const std::string &))
{
    constexpr std::size_t pageSize = dialect::limit::listPage;
    for (std::vector<T> all;;) {
        WEIR_ASSIGN(const std::string xml,
                    perform({"GET",
                             path,
                             "list its entities",
                             {},
                             fmt::format("&$skip={}&$top={}", all.size(), pageSize)}));
        WEIR_ASSIGN(const std::vector<T> page, read(xml));
        all.insert(all.end(), page.begin(), page.end());
        if (page.empty() || (page.size() < pageSize && !hasNextPage(xml)))
            return all;
    }
}

Result<> AtomCatalog::create(const EntitySettings &entity)
{
    WEIR_ASSIGN(const Endpoint endpoint, m_access.endpoint());
    WEIR_TRY(perform({"PUT", entity.path, "create " + entity.path,
                      writeAtomCreation(entity, webUrlOf(endpoint))}));
    return {};
}

Result<> AtomCatalog::update(const EntitySettings &from, const EntitySettings &to)
{
    WEIR_ASSIGN(const Endpoint endpoint, m_access.endpoint());
    WEIR_ASSIGN(const std::string entry, perform({"GET", to.path, "describe " + to.path}));
    WEIR_ASSIGN(const std::string changed, withSettings(entry, from, to, webUrlOf(endpoint)));
    WEIR_TRY(perform({"PUT", to.path, "change " + to.path, changed, {}, true}));
    return {};
}

Result<> AtomCatalog::setAvailability(const std::string &path, Availability availability)
{
    WEIR_TRY(entity(path));
    WEIR_ASSIGN(const std::string entry, perform({"GET", path, "describe " + path}));
    WEIR_ASSIGN(const std::string changed, withAvailability(entry, availability));
    WEIR_TRY(perform({"PUT", path, "change " + path, changed, {}, true}));
    return {};
}

Result<> AtomCatalog::remove(const std::string &path)
{
    WEIR_TRY(perform({"DELETE", path, "delete " + path}));
    return {};
}

Result<> AtomCatalog::addRule(const std::string &subscription, const Rule &rule)
{
    WEIR_TRY(perform({"PUT", subscription + "/Rules/" + rule.name, "create the rule " + rule.name,
                      writeAtomRule(rule)}));
    return {};
}

Result<> AtomCatalog::removeRule(const std::string &subscription, const std::string &name)
{
    return remove(subscription + "/Rules/" + name);
}

Result<std::string> AtomCatalog::perform(const Call &call)
{
    WEIR_ASSIGN(const Endpoint endpoint, m_access.endpoint());
    if (call.verb != std::string_view("GET"))
        WEIR_TRY(endpoint.checkWritable());
    bus::Budget &budget = *m_access.options.budget;
    for (Backoff backoff(std::chrono::seconds(30));;) {
        if (!sleepFor(budget.waitFor(m_readyAt), m_access.options.stop))
            return fail(ErrorKind::Cancelled, "Stopped.");
        m_readyAt = budget.spend(dialect::limit::entityOperationCredits);
        Result<std::string> answer = performOnce(endpoint, call);
        if (!answer && dialect::isThrottling(answer.error()))
            budget.noteThrottling();
        else if (answer || answer.error().condition != changeUnderWay)
            return answer;
        WEIR_TRY(backoff.waitAfter(answer.error(), m_access.options.stop));
    }
}

Result<http::Answer> AtomCatalog::send(const Endpoint &endpoint, const http::Request &request)
{
    if (!m_client)
        m_client.emplace(http::Client::Options{endpoint.way(), m_access.timeout});
    return m_client->send(request, m_access.options.stop);
}

Result<std::string> AtomCatalog::performOnce(const Endpoint &endpoint, const Call &call)
{
    // Forwarding needs a token for its target too, so ours is then for the whole namespace.
    const bool forwards = call.body.find("<ForwardTo>") != std::string::npos;
    const bool forwardsDeadLetters =
        call.body.find("<ForwardDeadLetteredMessagesTo>") != std::string::npos;
    const std::string scope = forwards || forwardsDeadLetters ? "" : endpoint.entityPath;
    WEIR_ASSIGN(const Credential credential,
                credentialFor(endpoint, webUrlOf(endpoint) + '/' + scope, std::chrono::hours(1),
                              m_access.options.stop));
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

    WEIR_ASSIGN(http::Answer answer, send(endpoint, {call.verb, request, call.body}));
    if (answer.status == 200 || answer.status == 201)
        return std::move(answer.body);
    const std::string message = fmt::format("{} would not {} (HTTP {}). {}", endpoint.authority(),
                                            oneLine(call.purpose, 300), answer.status,
                                            oneLine(readAtomError(answer.body), 1000));
    // Only to a creation does 409 say that the entity exists.
    if (answer.status == 409 && (call.replaces || call.body.empty()))
        return Failure(Error{ErrorKind::Transient, message, changeUnderWay});
    return Failure(
        Error{kindOfStatus(answer.status), message,
              answer.status == 503 || answer.status == 429 ? dialect::condition::busy : ""});
}

} // namespace weir::servicebus
