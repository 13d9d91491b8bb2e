#pragma once

#include "core/bus/servicebus/entra.h"
#include "core/support/json/node.h"

#include <QUrl>

// What the ways of signing in to Entra ID have in common.
namespace weir::servicebus {

constexpr const char *busResource = "https://servicebus.azure.net/";
constexpr const char *busScope = "https://servicebus.azure.net//.default";
/// No answer of a token service comes near it.
constexpr qint64 largestTokenAnswer = 1 << 20;

using Form = std::vector<std::pair<std::string, std::string>>;
std::string encodedForm(const Form &form);

/// The setting, or else the environment variable, or else the last resort.
std::string givenOr(const std::string &given, const char *variable, const char *lastResort = "");

/// The JSON with which a token service answered.
struct TokenAnswer
{
    /// `secrets` are those of the request, which a service may quote.
    static TokenAnswer of(int status, const std::string &body, std::vector<std::string> secrets);

    /// Empty if there is no such member.
    std::string operator[](std::string_view name) const;
    std::int64_t number(std::string_view name) const;
    /// The service's words on a refusal, in one line and without secrets.
    std::string reason() const;
    /// Transient if the service is busy or down.
    ErrorKind refusalKind() const;

    int status = 0;
    json::Node members;
    std::vector<std::string> secrets;
};

/// Fails if it is empty or has expired.
Result<EntraToken> tokenFrom(const std::string &text, Timestamp expiry, const char *issuer);

/// One tenant's OAuth 2.0 endpoints, at AZURE_AUTHORITY_HOST or else in the public cloud.
class Authority
{
public:
    Authority(const bus::Endpoint &endpoint, const std::string &tenant);

    /// Of "authorize", "devicecode" or "token".
    QUrl url(const char *action) const;
    /// It blocks. Any status is an answer.
    Result<TokenAnswer> post(const char *action, const Form &form,
                             const std::stop_token &stop) const;

private:
    QUrl m_base;
    http::Way m_way;
};

} // namespace weir::servicebus
