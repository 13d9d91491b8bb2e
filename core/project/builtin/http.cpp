#include "core/bus/dialect/names.h"
#include "core/message/bodies/gzip.h"
#include "core/project/builtin/builtin.h"
#include "core/project/builtin/masking.h"
#include "core/support/http/client.h"
#include "core/support/text.h"

#include <QRegularExpression>
#include <QSslConfiguration>

namespace weir::handlers {
namespace {

constexpr qsizetype maxResponseBytes = dialect::limit::messageBytes;

/// What is the same in every request.
struct Target
{
    QNetworkRequest request;
    /// All that came from the environment, and the query, which may hold a key.
    QByteArrayList secrets;
};

const QRegularExpression &variable()
{
    static const QRegularExpression pattern(R"(\$\{(\w+)\})");
    return pattern;
}

Result<QByteArray> expand(const std::string &text, QByteArrayList &secrets)
{
    const QString source = QString::fromStdString(text);
    QByteArray expanded;
    qsizetype done = 0;
    for (const QRegularExpressionMatch &match : variable().globalMatch(source)) {
        const QByteArray name = match.captured(1).toUtf8();
        const QByteArray value = qgetenv(name).trimmed();
        if (value.isEmpty())
            return fail(ErrorKind::BadInput,
                        "The environment variable {}, which a header needs, is not set.",
                        name.toStdString());
        secrets << value;
        expanded += source.mid(done, match.capturedStart() - done).toUtf8() + value;
        done = match.capturedEnd();
    }
    return expanded + source.mid(done).toUtf8();
}

/// The query, and each value in it that is long enough for a key, as it is sent and as it is read.
QByteArrayList secretsOf(const QUrl &url)
{
    constexpr qsizetype shortestKey = 12;
    if (url.query().isEmpty())
        return {};
    const QByteArray query = url.query(QUrl::FullyEncoded).toUtf8();
    QByteArrayList secrets{query, QByteArray::fromPercentEncoding(query)};
    for (const QByteArray &item : query.split('&')) {
        if (const QByteArray value = item.mid(item.indexOf('=') + 1); value.size() >= shortestKey)
            secrets << value << QByteArray::fromPercentEncoding(value);
    }
    return secrets;
}

// Some servers pack unasked. If that cannot be undone, the work was done all the same.
void unpack(http::Answer &answer)
{
    if (!equalIgnoringCase(answer.header("content-encoding"), "gzip"))
        return;
    if (Result<std::string> plain = bodies::gunzip(answer.body)) {
        answer.isCut = answer.isCut || std::ssize(*plain) > maxResponseBytes;
        answer.body = std::move(*plain);
    } else if (plain.error().kind == ErrorKind::TooLarge) {
        answer.isCut = true;
    }
}

// A sender's text must not be able to start a header of its own.
QByteArray headerText(const std::string &text)
{
    return QByteArray::fromStdString(text).toPercentEncoding(" !\"#$&'()*+,/:;<=>?@[\\]^`{|}");
}

Milliseconds retryAfterOf(const http::Answer &answer)
{
    bool isNumber = false;
    if (const uint seconds =
            QByteArray::fromStdString(answer.header("retry-after")).toUInt(&isNumber);
        isNumber)
        return std::chrono::seconds(seconds);
    return answer.timeIn("retry-after").value_or(now()) - now();
}

/// Any other status speaks of the endpoint or of our credentials, and would meet every message.
bool blamesTheMessage(int status)
{
    constexpr std::array statuses{400, 409, 412, 413, 415, 422, 431};
    return std::ranges::find(statuses, status) != statuses.end();
}

class Http : public Handler
{
public:
    Http(Target target, const http::Way &way)
        : m_target(std::move(target)), m_client({way, {}, maxResponseBytes})
    {}

    Handled handle(const Message &message, HandlerContext &context) override
    {
        Result<http::Answer> answer = m_client.send(
            {"POST", requestFor(message, context), message.body().bytes}, context.stop());
        if (answer)
            unpack(*answer);
        WEIR_TRY(verdictOf(answer));
        if (answer->body.empty() || !context.hasDestination())
            return {};
        if (answer->isCut)
            return permanentFailure(
                "OutputTooLarge",
                fmt::format("The response has more than the {} bytes that a message may have.",
                            grouped(maxResponseBytes)));
        Message output = followUp(message, answer->body);
        if (const std::string type = answer->header("content-type"); !type.empty())
            output.setField(Message::Field::ContentType,
                            Value::symbol(headerText(type).toStdString()));
        context.publish(std::move(output));
        return {};
    }

private:
    QNetworkRequest requestFor(const Message &message, const HandlerContext &context) const
    {
        QNetworkRequest request = m_target.request;
        const std::string type = message.field(Message::Field::ContentType).toText();
        if (!request.hasRawHeader("Content-Type"))
            request.setRawHeader("Content-Type",
                                 type.empty() ? "application/octet-stream" : headerText(type));
        request.setRawHeader("Idempotency-Key", headerText(context.idempotencyKey()));
        request.setRawHeader("Weir-Attempt", QByteArray::number(context.attempt()));
        request.setRawHeader("Weir-Message-Id",
                             headerText(message.field(Message::Field::MessageId).toText()));
        for (const auto &[name, value] : message.properties())
            request.setRawHeader("Weir-Property-"
                                     + QByteArray::fromStdString(name).toPercentEncoding(),
                                 headerText(value.toText()));
        return request;
    }

    // A request that is taken up and then fails may owe that to its message. Any other shows an
    // outage.
    Handled verdictOf(const Result<http::Answer> &answer) const
    {
        if (!answer && answer.error().kind == ErrorKind::Cancelled)
            return transientFailure("Stopped", "The server had not answered.");
        if (!answer)
            return tl::unexpected(
                HandlerFailure{.reason = "HttpUnreachable",
                               .description = withoutSecrets(answer.error().message),
                               .isOutage = answer.error().condition != http::brokeOff});
        const int status = answer->status;
        if (status / 100 == 2)
            return {};
        const std::string text = fmt::format(
            "HTTP {}{}{}{}", status, status / 100 == 3 ? ", a redirect, which is not followed" : "",
            answer->body.empty() ? "" : ": ", withoutSecrets(answer->body));
        if (blamesTheMessage(status))
            return permanentFailure("HttpRejected", text);
        return tl::unexpected(
            HandlerFailure{.reason = "HttpFailed",
                           .description = text,
                           .retryAfter = retryAfterOf(*answer),
                           .isOutage = status != 408 && status != 500 && status != 504});
    }

    // Servers quote the request in their complaints.
    std::string withoutSecrets(const std::string &said) const
    {
        const QByteArray text = masked(QByteArray::fromStdString(said), m_target.secrets);
        return shortened(QString::fromUtf8(text).trimmed().toStdString(), 3000);
    }

    Target m_target;
    http::Client m_client;
};

} // namespace

std::set<std::string> variablesOf(const Settings &settings)
{
    std::set<std::string> found;
    for (const auto &header : settings.headers) {
        for (const QRegularExpressionMatch &match :
             variable().globalMatch(QString::fromStdString(header.second)))
            found.insert(match.captured(1).toStdString());
    }
    return found;
}

Result<std::unique_ptr<Handler>> makeHttp(const Settings &settings)
{
    Target target{QNetworkRequest(QUrl(QString::fromStdString(settings.url)))};
    QNetworkRequest &request = target.request;
    target.secrets = secretsOf(request.url());
    for (const auto &[name, text] : settings.headers) {
        WEIR_ASSIGN(const QByteArray value, expand(text, target.secrets));
        if (value.contains('\r') || value.contains('\n'))
            return fail(ErrorKind::BadInput, "The header {} has a line break.", name);
        request.setRawHeader(QByteArray::fromStdString(name), value);
    }
    if (request.url().scheme() == "https")
        WEIR_TRY(settings.way.tls());
    return std::make_unique<Http>(std::move(target), settings.way);
}

} // namespace weir::handlers
