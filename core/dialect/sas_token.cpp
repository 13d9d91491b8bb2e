#include "core/dialect/sas_token.h"

#include "core/base/text.h"
#include "core/dialect/address.h"

#include <QMap>
#include <QMessageAuthenticationCode>

namespace weir::dialect {
namespace {

constexpr std::string_view scheme = "SharedAccessSignature ";

QByteArray toArray(std::string_view text)
{
    return {text.data(), qsizetype(text.size())};
}

/// The key is used as text, although it looks like Base64.
QByteArray sign(const QByteArray &encodedAudience, const QByteArray &expiry, std::string_view key)
{
    return QMessageAuthenticationCode::hash(encodedAudience + '\n' + expiry, toArray(key),
                                            QCryptographicHash::Sha256)
        .toBase64();
}

} // namespace

std::string sasToken(const Endpoint &endpoint, std::string_view audience, Timestamp expiry)
{
    if (!endpoint.signature.empty())
        return endpoint.signature;
    const QByteArray resource = toArray(audience).toPercentEncoding();
    const QByteArray seconds = QByteArray::number(qlonglong(toUnixMs(expiry) / 1000));
    return fmt::format("{}sr={}&sig={}&se={}&skn={}", scheme, resource.toStdString(),
                       sign(resource, seconds, endpoint.key).toPercentEncoding().toStdString(),
                       seconds.toStdString(),
                       toArray(endpoint.keyName).toPercentEncoding().toStdString());
}

bool Grant::covers(std::string_view address, Timestamp time) const
{
    return time < expiry
           && (path.empty() || (caseFolded(pathOf(address)) + '/').starts_with(path + '/'));
}

Result<Grant> verifySasToken(std::string_view token, const Endpoint &endpoint, Timestamp time)
{
    if (!token.starts_with(scheme))
        return fail(ErrorKind::Denied, "The token is not a shared access signature.");
    QMap<QByteArray, QByteArray> fields;
    for (const QByteArray &field : toArray(token.substr(scheme.size())).split('&'))
        fields[field.left(field.indexOf('='))] = field.mid(field.indexOf('=') + 1);
    const auto decoded = [&fields](const char *name) {
        return QByteArray::fromPercentEncoding(fields[name]).toStdString();
    };

    if (decoded("skn") != endpoint.keyName
        || !sameSecret(decoded("sig"),
                       sign(fields["sr"], fields["se"], endpoint.key).toStdString()))
        return fail(ErrorKind::Denied, "The key or its name is wrong for this bus.");
    constexpr qlonglong lastSecondOf9999 = 253'402'300'799;
    const Timestamp expiry =
        fromUnixMs(std::clamp(fields["se"].toLongLong(), 0LL, lastSecondOf9999) * 1000);
    if (expiry <= time)
        return fail(ErrorKind::Denied, "The token expired at {}.", isoText(expiry));
    return Grant{caseFolded(pathOf(decoded("sr"))), expiry};
}

bool sameSecret(std::string_view a, std::string_view b)
{
    return QCryptographicHash::hash(toArray(a), QCryptographicHash::Sha256)
           == QCryptographicHash::hash(toArray(b), QCryptographicHash::Sha256);
}

} // namespace weir::dialect
