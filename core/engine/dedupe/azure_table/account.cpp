#include "core/engine/dedupe/azure_table/account.h"

#include "core/support/text.h"

#include <QDateTime>
#include <QHostAddress>
#include <QLocale>
#include <QMessageAuthenticationCode>

#include <map>

namespace weir::tables {
namespace {

Failure badString(std::string_view problem)
{
    return fail(ErrorKind::BadInput, "The storage account's connection string {}.", problem);
}

} // namespace

Result<Account> Account::parse(std::string_view connectionString)
{
    std::map<std::string, std::string> parts{{"defaultendpointsprotocol", "https"},
                                             {"endpointsuffix", "core.windows.net"}};
    for (const QString &part :
         QString::fromStdString(std::string(connectionString)).split(';', Qt::SkipEmptyParts))
        parts[part.section('=', 0, 0).trimmed().toLower().toStdString()] =
            part.section('=', 1).trimmed().toStdString();

    Account account{
        parts["tableendpoint"], parts["accountname"], {}, parts["sharedaccesssignature"]};
    if (account.url.empty() && matches(account.name, "[a-z0-9]{3,24}"))
        account.url = fmt::format("{}://{}.table.{}", parts["defaultendpointsprotocol"],
                                  account.name, parts["endpointsuffix"]);
    if (account.url.empty())
        return badString("has neither a TableEndpoint nor a valid AccountName");
    if (!matches(account.url, R"((?i)https?://[^/@?#\s]+(/[\w.-]+)*/?)")
        || !QUrl(QString::fromStdString(account.url)).isValid())
        return badString("does not lead to an http:// or https:// address");
    if (account.url.ends_with('/'))
        account.url.pop_back();

    if (account.signature.starts_with('?'))
        account.signature.erase(0, 1);
    if (!account.signature.empty()) {
        const QUrl url(QString::fromStdString(account.url));
        if (url.scheme() != "https" && url.host() != "localhost"
            && !QHostAddress(url.host()).isLoopback())
            return badString("would send its signature in clear text; use https://");
        return account;
    }
    account.key = fromBase64(parts["accountkey"]).value_or("");
    if (account.key.empty() || !matches(account.name, "[a-z0-9]{3,24}"))
        return badString(
            "needs an AccountName and an AccountKey in Base64, or a SharedAccessSignature");
    return account;
}

Result<Account> Account::fromEnvironment(const std::string &variable)
{
    if (!matches(variable, R"(\w+)"))
        return fail(ErrorKind::BadInput, "Give the name of the environment variable that has the "
                                         "connection string, not its value.");
    const std::string text = qgetenv(variable.c_str()).toStdString();
    if (trimmed(text).empty())
        return fail(ErrorKind::BadInput,
                    "Set the environment variable {} to the storage account's connection string.",
                    variable);
    return parse(text);
}

QNetworkRequest Account::request(const std::string &path, const std::string &query) const
{
    QUrl target = QUrl::fromEncoded(QByteArray::fromStdString(url + '/' + path));
    const char *joint = query.empty() || signature.empty() ? "" : "&";
    if (const std::string whole = query + joint + signature; !whole.empty())
        target.setQuery(QString::fromStdString(whole));

    const QByteArray date =
        QLocale::c()
            .toString(QDateTime::currentDateTimeUtc(), "ddd, dd MMM yyyy hh:mm:ss 'GMT'")
            .toLatin1();
    QNetworkRequest made(target);
    made.setRawHeader("x-ms-date", date);
    made.setRawHeader("x-ms-version", "2019-02-02");
    made.setRawHeader("DataServiceVersion", "3.0");
    made.setRawHeader("MaxDataServiceVersion", "3.0");
    made.setRawHeader("Accept", "application/json;odata=minimalmetadata");
    if (signature.empty()) {
        const QByteArray account = QByteArray::fromStdString(name);
        const QByteArray proof = QMessageAuthenticationCode::hash(
            date + "\n/" + account + target.path(QUrl::FullyEncoded).toLatin1(),
            QByteArray::fromStdString(key), QCryptographicHash::Sha256);
        made.setRawHeader("Authorization", "SharedKeyLite " + account + ':' + proof.toBase64());
    }
    return made;
}

} // namespace weir::tables
