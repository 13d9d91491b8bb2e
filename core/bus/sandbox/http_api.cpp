#include "core/bus/sandbox/http_api.h"

#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/atom_creation.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QLocale>
#include <QRegularExpression>
#include <QUrl>
#include <QUrlQuery>

namespace weir::sandbox {
namespace {

using namespace dialect;
using namespace servicebus;

constexpr QByteArrayView emptyLine = "\r\n\r\n";

QByteArrayList headOf(const QByteArray &bytes)
{
    return bytes.left(bytes.indexOf(emptyLine)).split('\n');
}

/// `name` is in lower case, with its colon.
QByteArray headerOf(const QByteArrayList &lines, QByteArrayView name)
{
    for (const QByteArray &line : lines) {
        if (line.toLower().startsWith(name))
            return line.mid(name.size()).trimmed();
    }
    return {};
}

/// One request that has been let in.
struct Exchange
{
    Broker &broker;
    std::string baseUrl;
    QByteArray verb;
    bool replaces;
    QUrlQuery query;
    std::string body;
    bool mayForward;
    bool mayForwardDeadLetters;

    /// Gives the address of the next page, if there is one.
    template<typename T>
    std::string cutToPage(std::vector<T> &items, const std::string &path) const
    {
        const qsizetype skip =
            std::clamp<qsizetype>(query.queryItemValue("$skip").toInt(), 0, std::ssize(items));
        const int asked =
            query.hasQueryItem("$top") ? query.queryItemValue("$top").toInt() : INT_MAX;
        const int top = std::clamp(asked, 0, broker.faults().listPage);
        const bool hasMore = skip + top < std::ssize(items);
        items = {items.begin() + skip, hasMore ? items.begin() + skip + top : items.end()};
        return hasMore ? fmt::format("{}/{}?%24skip={}&%24top={}", baseUrl, path, skip + top, top)
                       : "";
    }

    std::string list(const std::string &path) const
    {
        const std::string folded = caseFolded(path);
        std::vector<const Entity *> listed;
        for (const auto &[name, entity] : broker.directory().all()) {
            const EntityKind kind = entity.settings.kind;
            if (kind == EntityKind::Subscription
                    ? name.starts_with(folded + '/') && folded.ends_with("/subscriptions")
                    : folded
                          == (kind == EntityKind::Queue ? "$resources/queues"
                                                        : "$resources/topics"))
                listed.push_back(&entity);
        }
        const std::string next = cutToPage(listed, path);
        std::vector<EntityStatus> page;
        page.reserve(listed.size());
        for (const Entity *entity : listed)
            page.push_back(broker.statusOf(*entity));
        return writeAtomFeed(page, baseUrl, next);
    }

    Ruling<std::string> onRules(const std::string &subscription, const std::string &name) const
    {
        WEIR_ASSIGN(const Place place, broker.find({subscription}));
        const std::string url = baseUrl + '/' + place.entity->settings.path;
        std::vector<dialect::Rule> rules = place.entity->ruleTexts();
        if (verb == "DELETE")
            return broker.directory().removeRule(*place.entity, name).map([] {
                return std::string();
            });
        if (verb == "PUT") {
            rules = readAtomRules(body).value_or(std::vector<dialect::Rule>());
            dialect::Rule rule = rules.empty() ? dialect::Rule() : rules.front();
            rule.name = name;
            WEIR_TRY(broker.directory().saveRule(*place.entity, rule, replaces));
            return writeAtomRule(rule, url);
        }
        for (const dialect::Rule &rule : rules) {
            if (equalIgnoringCase(rule.name, name))
                return writeAtomRule(rule, url);
        }
        if (!name.empty())
            return refuse(condition::notFound, "There is no rule '{}'.", oneLine(name, 80));
        cutToPage(rules, {});
        return writeAtomRules(rules, url);
    }

    Ruling<std::string> put(const std::string &path) const
    {
        WEIR_ASSIGN(auto settings, orRefuse(readAtomCreation(body), condition::argumentError));
        settings.path = Address::parse(path).text();
        if (broker.faults().tier == "Basic"
            && (settings.kind != EntityKind::Queue || settings.requiresSession
                || !settings.forwardTo.empty() || settings.duplicateWindow.count() > 0))
            return refuse(
                condition::notAllowed,
                "The Basic tier has no topics, sessions, forwarding or duplicate detection.");
        if (broker.faults().tier == "Basic" && settings.timeToLive > limit::basicTimeToLive)
            return refuse(condition::argumentError,
                          "The Basic tier keeps a message for at most {} days.",
                          limit::basicTimeToLive.count());
        if ((!settings.forwardTo.empty() && !mayForward)
            || (!settings.forwardDeadLettersTo.empty() && !mayForwardDeadLetters))
            return refuse(condition::unauthorized,
                          "MissingToken: forwarding needs a supplementary authorization.");
        if (replaces) {
            static const QRegularExpression prefixed(R"(<\w+:)");
            if (QString::fromStdString(body).contains(prefixed))
                return refuse(condition::argumentError, "An element has a namespace prefix.");
            WEIR_ASSIGN(const Place place, broker.find({path}));
            WEIR_TRY(broker.directory().update(*place.entity, settings));
            return writeAtomEntry(broker.statusOf(*place.entity), baseUrl);
        }
        dialect::Rule rule = readAtomRules(body)->front();
        if (rule.name.empty())
            rule.name = "$Default";
        WEIR_ASSIGN(const Entity *created, broker.directory().create(settings, rule));
        return writeAtomEntry(broker.statusOf(*created), baseUrl);
    }

    Ruling<std::string> onEntity(const std::string &path) const
    {
        if (verb == "PUT")
            return put(path);
        const Ruling<Place> place = broker.find({path});
        if (verb == "DELETE") {
            WEIR_TRY(place);
            broker.directory().remove(*place->entity);
            return std::string();
        }
        if (place)
            return writeAtomEntry(broker.statusOf(*place->entity), baseUrl);
        if (equalIgnoringCase(path, "$namespaceinfo"))
            return writeAtomTier(broker.faults().tier);
        if (broker.faults().missingIs404 && !path.starts_with('$')
            && !caseFolded(path).ends_with("/subscriptions"))
            WEIR_TRY(place);
        return list(path); // An empty feed is also Azure's "not found".
    }
};

Ruling<std::string> perform(const QByteArray &bytes, Broker &broker, const bus::Endpoint &identity)
{
    const QByteArrayList lines = headOf(bytes);
    const QByteArrayList request = lines.front().split(' ');
    if (request.size() != 3 || !QByteArrayList{"GET", "PUT", "DELETE"}.contains(request[0]))
        return refuse(condition::argumentError, "The request is not a GET, PUT or DELETE.");
    const QUrl url = QUrl::fromEncoded(request[1]);
    const std::string path = pathOf(url.path().toStdString());
    static const QRegularExpression rulePath("(?i)^(.+/Subscriptions/[^/]+)/Rules(?:/([^/]+))?$");
    const QRegularExpressionMatch rule = rulePath.match(QString::fromStdString(path));

    if (broker.faults().managementIsDown)
        return refuse(condition::internalError, "The service cannot answer now.");
    const auto grantIn = [&](QByteArrayView header) {
        const std::string token = headerOf(lines, header).toStdString();
        return token.starts_with("Bearer ") ? verifyJwt(token.substr(7), identity, now())
                                            : verifySasToken(token, identity, now());
    };
    const Result<Grant> grant = grantIn("authorization:");
    if (!grant || !grant->covers(path, now()))
        return refuse(condition::unauthorized, "{}",
                      grant ? "The token is for another entity." : grant.error().message);
    if (!grant->allows(rule.hasMatch() && request[0] == "GET" ? Right::Listen : Right::Manage))
        return refuse(condition::unauthorized, "This needs the Manage right.");
    WEIR_TRY(broker.throttle().charge(limit::entityOperationCredits));

    const Exchange exchange{broker,
                            "http://" + identity.authority(),
                            request[0],
                            !headerOf(lines, "if-match:").isEmpty(),
                            QUrlQuery(url.query(QUrl::FullyDecoded)),
                            bytes.mid(bytes.indexOf(emptyLine) + emptyLine.size()).toStdString(),
                            grantIn("servicebussupplementaryauthorization:").has_value(),
                            grantIn("servicebusdlqsupplementaryauthorization:").has_value()};
    if (std::atomic<int> &conflicts = *broker.faults().conflicts;
        conflicts > 0 && (exchange.replaces || exchange.verb == "DELETE")) {
        --conflicts;
        return refuse(condition::alreadyExists, "Another change to the entity is under way.");
    }
    return rule.hasMatch()
               ? exchange.onRules(rule.captured(1).toStdString(), rule.captured(2).toStdString())
               : exchange.onEntity(path);
}

} // namespace

bool isWholeHttpRequest(const QByteArray &bytes)
{
    const qsizetype headEnd = bytes.indexOf(emptyLine);
    return headEnd >= 0
           && bytes.size() - headEnd - emptyLine.size()
                  >= headerOf(headOf(bytes), "content-length:").toLongLong();
}

QByteArray answerHttpRequest(const QByteArray &bytes, Broker &broker, const bus::Endpoint &identity)
{
    const Ruling<std::string> answer = perform(bytes, broker, identity);
    const bool creates = bytes.startsWith("PUT") && headerOf(headOf(bytes), "if-match:").isEmpty();
    const int status = !answer ? httpStatusOf(answer.error()) : creates ? 201 : 200;
    const std::string xml = answer ? *answer : writeAtomError(status, answer.error().description);
    const QString date =
        QLocale::c().toString(QDateTime::fromMSecsSinceEpoch(toUnixMs(broker.time()), Qt::UTC),
                              "ddd, dd MMM yyyy HH:mm:ss 'GMT'");
    return QByteArray::fromStdString(fmt::format(
        "HTTP/1.1 {} {}\r\nDate: {}\r\nContent-Type: application/atom+xml; charset=utf-8\r\n"
        "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
        status, answer ? "OK" : "Refused", date.toStdString(), xml.size(), xml));
}

} // namespace weir::sandbox
