#include "core/bus/servicebus/sas_token.h"

#include "core/bus/dialect/address.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QMap>
#include <QMessageAuthenticationCode>
#include <array>

namespace weir::servicebus {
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

QMap<QByteArray, QByteArray> fieldsOf(std::string_view token)
{
    QMap<QByteArray, QByteArray> fields;
    for (const QByteArray &field : toArray(token).mid(scheme.size()).split('&'))
        fields[field.left(field.indexOf('='))] = field.mid(field.indexOf('=') + 1);
    return fields;
}

Timestamp fromUnixSeconds(qlonglong seconds)
{
    constexpr qlonglong lastSecondOf9999 = 253'402'300'799;
    return fromUnixMs(std::clamp(seconds, 0LL, lastSecondOf9999) * 1000);
}

Result<Grant> unlessExpired(Grant grant, Timestamp time)
{
    if (grant.expiry <= time)
        return fail(ErrorKind::Denied, "The token expired at {}.", isoText(grant.expiry));
    return grant;
}

} // namespace

std::string sasToken(const bus::Endpoint &endpoint, std::string_view audience, Timestamp expiry)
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

std::optional<Timestamp> expiryOfSasToken(std::string_view token)
{
    const qlonglong seconds = fieldsOf(token).value("se").toLongLong();
    return seconds > 0 ? std::optional(fromUnixSeconds(seconds)) : std::nullopt;
}

std::string nameOf(Right right)
{
    return std::array{"Manage", "Listen", "Send"}.at(std::size_t(right));
}

bus::Endpoint limitedTo(Right right, bus::Endpoint sandbox)
{
    if (right != Right::Manage) {
        sandbox.keyName += '.' + caseFolded(nameOf(right));
        sandbox.key = sign(toArray(sandbox.keyName), {}, sandbox.key).toStdString();
    }
    return sandbox;
}

bool Grant::covers(std::string_view address, Timestamp time) const
{
    return time < expiry
           && (path.empty()
               || (caseFolded(dialect::pathOf(address)) + '/').starts_with(path + '/'));
}

Result<Grant> verifySasToken(std::string_view token, const bus::Endpoint &endpoint, Timestamp time)
{
    if (!token.starts_with(scheme))
        return fail(ErrorKind::Denied, "The token is not a shared access signature.");
    const QMap<QByteArray, QByteArray> fields = fieldsOf(token);
    const auto decoded = [&fields](const char *name) {
        return QByteArray::fromPercentEncoding(fields[name]).toStdString();
    };

    for (const Right right : {Right::Manage, Right::Listen, Right::Send}) {
        const bus::Endpoint policy = limitedTo(right, endpoint);
        if (decoded("skn") == policy.keyName
            && sameSecret(decoded("sig"),
                          sign(fields["sr"], fields["se"], policy.key).toStdString()))
            return unlessExpired({caseFolded(dialect::pathOf(decoded("sr"))),
                                  fromUnixSeconds(fields["se"].toLongLong()), right},
                                 time);
    }
    return fail(ErrorKind::Denied, "The key or its name is wrong for this bus.");
}

Result<Grant> verifyJwt(std::string_view token, const bus::Endpoint &endpoint, Timestamp time)
{
    constexpr auto base64Url = QByteArray::Base64UrlEncoding;
    const QByteArrayList parts = toArray(token).split('.');
    const QByteArray expected = QMessageAuthenticationCode::hash(
        parts.value(0) + '.' + parts.value(1), toArray(endpoint.key), QCryptographicHash::Sha256);
    if (!sameSecret(QByteArray::fromBase64(parts.value(2), base64Url).toStdString(),
                    expected.toStdString()))
        return fail(ErrorKind::Denied, "The token was not issued for this bus.");
    const Result<json::Node> claims =
        json::parse(QByteArray::fromBase64(parts[1], base64Url).toStdString());
    return unlessExpired(
        {{}, fromUnixSeconds(toArray(claims.value_or(json::Node())["exp"].text).toLongLong())},
        time);
}

bool sameSecret(std::string_view a, std::string_view b)
{
    return QCryptographicHash::hash(toArray(a), QCryptographicHash::Sha256)
           == QCryptographicHash::hash(toArray(b), QCryptographicHash::Sha256);
}

} // namespace weir::servicebus
