#include "core/sandbox/http_api.h"

#include "core/base/text.h"
#include "core/dialect/names.h"
#include "core/dialect/sas_token.h"

#include <QUrlQuery>

namespace weir::sandbox {
namespace {

using namespace dialect;

QByteArray response(int status, const char *phrase, const std::string &xml)
{
    return QByteArray::fromStdString(
        fmt::format("HTTP/1.1 {} {}\r\nContent-Type: application/atom+xml; charset=utf-8\r\n"
                    "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
                    status, phrase, xml.size(), xml));
}

QByteArray refusal(int status, const char *phrase, const std::string &detail)
{
    return response(status, phrase, writeAtomError(status, detail));
}

std::string authorizationOf(const QByteArrayList &lines)
{
    constexpr QByteArrayView name = "authorization:";
    for (const QByteArray &line : lines) {
        if (line.toLower().startsWith(name))
            return line.mid(name.size()).trimmed().toStdString();
    }
    return {};
}

bool isListedUnder(const std::string &path, const EntitySettings &entity)
{
    if (entity.kind == EntityKind::Subscription)
        return equalIgnoringCase(path + '/', subscriptionPath(topLevelEntity(entity.path), ""));
    return equalIgnoringCase(path, entity.kind == EntityKind::Queue ? "$Resources/Queues"
                                                                    : "$Resources/Topics");
}

std::string document(const std::string &path, const QUrlQuery &query, const Broker &broker,
                     const std::string &baseUrl)
{
    const int top =
        query.hasQueryItem("$top") ? query.queryItemValue("$top").toInt() : limit::listPage;
    int toSkip = query.queryItemValue("$skip").toInt();
    std::vector<EntityStatus> page;
    for (const EntityStatus &entity : broker.entities()) {
        if (equalIgnoringCase(entity.settings.path, path))
            return writeAtomEntry(entity, baseUrl);
        if (const std::string &filter = entity.settings.filter;
            entity.settings.kind == EntityKind::Subscription
            && equalIgnoringCase(entity.settings.path + "/Rules", path))
            return writeAtomRules(
                toSkip > 0 ? std::vector<Rule>()
                           : std::vector<Rule>{{"$Default", filter.empty() ? "1=1" : filter}});
        if (isListedUnder(path, entity.settings) && toSkip-- <= 0
            && std::ssize(page) < std::min(top, limit::listPage))
            page.push_back(entity);
    }
    return writeAtomFeed(page, baseUrl); // An empty feed is also Azure's "not found".
}

} // namespace

QByteArray answerHttpRequest(const QByteArray &head, const Broker &broker, const Endpoint &identity)
{
    const QByteArrayList lines = head.split('\n');
    const QByteArrayList request = lines.front().split(' ');
    if (request.size() != 3)
        return refusal(400, "Bad Request", "The request line is not HTTP.");
    const QUrl url = QUrl::fromEncoded(request[1]);
    const std::string path = pathOf(url.path().toStdString());

    const Result<Grant> grant = verifySasToken(authorizationOf(lines), identity, now());
    if (!grant || !grant->covers(path, now()))
        return refusal(401, "Unauthorized",
                       grant ? "The token is for another entity." : grant.error().message);
    if (request[0] != "GET")
        return refusal(405, "Method Not Allowed",
                       "The sandbox takes its entities from the project file.");
    const QUrlQuery query(url.query(QUrl::FullyDecoded));
    return response(200, "OK", document(path, query, broker, "http://" + identity.authority()));
}

} // namespace weir::sandbox
