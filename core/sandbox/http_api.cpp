#include "core/sandbox/http_api.h"

#include "core/base/text.h"
#include "core/dialect/names.h"
#include "core/dialect/sas_token.h"

#include "core/dialect/atom_creation.h"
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

QByteArray create(const std::string &path, const std::string &xml, Broker &broker,
                  const std::string &baseUrl)
{
    if (broker.find({path}))
        return refusal(409, "Conflict",
                       fmt::format("The messaging entity '{}' already exists.", path));
    Result<EntitySettings> settings = readAtomCreation(xml);
    if (!settings)
        return refusal(400, "Bad Request", settings.error().message);
    settings->path = Address::parse(path).text();
    if (const Result<> created = broker.create(*settings); !created)
        return created.error().kind == ErrorKind::NotFound
                   ? refusal(404, "Not Found", created.error().message)
                   : refusal(400, "Bad Request", created.error().message);
    return response(201, "Created", writeAtomEntry({*settings}, baseUrl));
}

} // namespace

bool isWholeHttpRequest(const QByteArray &bytes)
{
    const qsizetype headEnd = bytes.indexOf(emptyLine);
    return headEnd >= 0
           && bytes.size() - headEnd - emptyLine.size()
                  >= headerOf(headOf(bytes), "content-length:").toLongLong();
}

QByteArray answerHttpRequest(const QByteArray &bytes, Broker &broker, const Endpoint &identity)
{
    const QByteArrayList lines = headOf(bytes);
    const QByteArrayList request = lines.front().split(' ');
    if (request.size() != 3)
        return refusal(400, "Bad Request", "The request line is not HTTP.");
    const QUrl url = QUrl::fromEncoded(request[1]);
    const std::string path = pathOf(url.path().toStdString());

    const Result<Grant> grant =
        verifySasToken(headerOf(lines, "authorization:").toStdString(), identity, now());
    if (!grant || !grant->covers(path, now()))
        return refusal(401, "Unauthorized",
                       grant ? "The token is for another entity." : grant.error().message);
    const std::string baseUrl = "http://" + identity.authority();
    if (request[0] == "PUT" && headerOf(lines, "if-match:").isEmpty())
        return create(path, bytes.mid(bytes.indexOf(emptyLine) + emptyLine.size()).toStdString(),
                      broker, baseUrl);
    if (request[0] != "GET")
        return refusal(405, "Method Not Allowed",
                       "The sandbox creates entities, but does not change or delete them.");
    const QUrlQuery query(url.query(QUrl::FullyDecoded));
    return response(200, "OK", document(path, query, broker, baseUrl));
}

} // namespace weir::sandbox
