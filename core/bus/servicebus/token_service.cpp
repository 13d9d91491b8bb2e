#include "core/bus/servicebus/token_service.h"

#include "core/support/http/client.h"
#include "core/support/text.h"

#include <QHostAddress>

namespace weir::servicebus {

std::string encodedForm(const Form &form)
{
    std::vector<std::string> pairs;
    for (const auto &[name, value] : form)
        pairs.push_back(fmt::format(
            "{}={}", name, QByteArray::fromStdString(value).toPercentEncoding().toStdString()));
    return joined(pairs, "&");
}

std::string givenOr(const std::string &given, const char *variable, const char *lastResort)
{
    const std::string value = given.empty() ? qEnvironmentVariable(variable).toStdString() : given;
    return value.empty() ? lastResort : value;
}

TokenAnswer TokenAnswer::of(int status, const std::string &body, std::vector<std::string> secrets)
{
    return {status, json::parse(body).value_or(json::Node()), std::move(secrets)};
}

std::string TokenAnswer::operator[](std::string_view name) const
{
    const json::Node &member = members[name];
    return member.kind == json::Node::Kind::Null ? std::string() : member.text;
}

std::int64_t TokenAnswer::number(std::string_view name) const
{
    // Some services quote their numbers. The bound keeps sums of times from overflowing.
    return std::clamp(QByteArray::fromStdString((*this)[name]).toLongLong(), 0LL, 1LL << 36);
}

std::string TokenAnswer::reason() const
{
    QString words;
    for (const char *name : {"error_description", "message", "error"}) {
        if (words.isEmpty())
            words = QString::fromStdString((*this)[name]);
    }
    for (const std::string &secret : secrets) {
        const QString plain = QString::fromStdString(secret);
        if (!plain.isEmpty())
            words.replace(plain, "***").replace(QString(QUrl::toPercentEncoding(plain)), "***");
    }
    return oneLine(words.simplified().toStdString(), 400);
}

ErrorKind TokenAnswer::refusalKind() const
{
    return status >= 500 || status == 429 ? ErrorKind::Transient : ErrorKind::Denied;
}

Result<EntraToken> tokenFrom(const std::string &text, Timestamp expiry, const char *issuer)
{
    if (text.empty())
        return fail(ErrorKind::Denied, "{} gave no token.", issuer);
    if (expiry <= now())
        return fail(ErrorKind::Denied,
                    "{} gave a token that expired at {}. Is this machine's clock right?", issuer,
                    isoText(expiry));
    return EntraToken{text, expiry};
}

Authority::Authority(const bus::Endpoint &endpoint, const std::string &tenant)
    : m_base(QUrl::fromUserInput(QString::fromStdString(
        givenOr({}, "AZURE_AUTHORITY_HOST", "https://login.microsoftonline.com")))),
      m_way{endpoint.caFile, endpoint.proxy, true}
{
    if (!QHostAddress(m_base.host()).isLoopback())
        m_base.setScheme("https");
    else if (m_base.scheme() != "https") // A proxy would see the secrets.
        m_way = {};
    m_base.setPath(QString::fromStdString('/' + tenant + "/oauth2/v2.0/"));
}

QUrl Authority::url(const char *action) const
{
    QUrl whole = m_base;
    whole.setPath(m_base.path() + action);
    return whole;
}

Result<TokenAnswer> Authority::post(const char *action, const Form &form,
                                    const std::stop_token &stop) const
{
    std::vector<std::string> secrets;
    for (const auto &[name, value] : form) {
        if (matches(name,
                    "client_secret|client_assertion|refresh_token|device_code|code|code_verifier"))
            secrets.push_back(value);
    }
    QNetworkRequest request(url(action));
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/x-www-form-urlencoded");
    WEIR_ASSIGN(const http::Answer reply, http::Client({.way = m_way, .cutsAt = largestTokenAnswer})
                                              .send({"POST", request, encodedForm(form)}, stop));
    return TokenAnswer::of(reply.status, reply.body, std::move(secrets));
}

} // namespace weir::servicebus
