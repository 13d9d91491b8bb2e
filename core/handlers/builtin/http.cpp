#include "core/bus/dialect/names.h"
#include "core/handlers/catalog.h"
#include "core/support/text.h"
#include "core/support/threads/event_loop.h"
#include "core/support/version.h"

#include <QDateTime>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QRegularExpression>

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

// A sender's text must not be able to start a header of its own.
QByteArray headerText(const std::string &text)
{
    return QByteArray::fromStdString(text).toPercentEncoding(" !\"#$&'()*+,/:;<=>?@[\\]^`{|}");
}

Milliseconds retryAfterOf(const QNetworkReply &reply)
{
    const QByteArray text = reply.rawHeader("Retry-After").trimmed();
    bool isNumber = false;
    if (const uint seconds = text.toUInt(&isNumber); isNumber)
        return std::chrono::seconds(seconds);
    const QDateTime time =
        QDateTime::fromString(QString(text).replace("GMT", "+0000"), Qt::RFC2822Date);
    return Milliseconds(time.isValid() ? QDateTime::currentDateTimeUtc().msecsTo(time) : 0);
}

/// Any other status speaks of the endpoint or of our credentials, and would meet every message.
bool blamesTheMessage(int status)
{
    constexpr std::array statuses{400, 409, 412, 413, 415, 422, 431};
    return std::ranges::find(statuses, status) != statuses.end();
}

/// A request that is taken up and then fails may owe that to its message.
bool showsAnOutage(int status, QNetworkReply::NetworkError error)
{
    if (status != 0)
        return status / 100 != 2 && status != 408 && status != 500 && status != 504;
    return error != QNetworkReply::RemoteHostClosedError && error != QNetworkReply::TimeoutError;
}

class Http : public Handler
{
public:
    explicit Http(Target target) : m_target(std::move(target))
    {
        m_network.setProxy(QNetworkProxy::NoProxy);
    }

    Result<> chooseWay(const Settings &settings)
    {
        return settings.chooseWay ? settings.chooseWay(m_network, m_target.request) : Result<>();
    }

    Handled handle(const Message &message, HandlerContext &context) override
    {
        QEventLoop loop;
        QByteArray response;
        const std::unique_ptr<QNetworkReply> reply(m_network.post(
            requestFor(message, context), QByteArray::fromStdString(message.body().bytes)));
        reply->setReadBufferSize(maxResponseBytes);
        QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
        QObject::connect(reply.get(), &QNetworkReply::readyRead, &loop, [&] {
            if (response.append(reply->readAll()).size() > maxResponseBytes)
                loop.quit();
        });
        runUnlessStopped(loop, context.stop());

        const bool isTooLarge = response.size() > maxResponseBytes;
        if (!reply->isFinished() && !isTooLarge)
            return transientFailure("Stopped", "The server had not answered.");
        WEIR_TRY(verdictOf(*reply, response));
        if (response.isEmpty() || !context.hasDestination())
            return {};
        if (isTooLarge)
            return permanentFailure(
                "OutputTooLarge",
                fmt::format("The response has more than the {} bytes that a message may have.",
                            grouped(maxResponseBytes)));
        Message output = followUp(message, response.toStdString());
        if (const QByteArray type = reply->rawHeader("Content-Type"); !type.isEmpty())
            output.setField(Message::Field::ContentType,
                            Value::symbol(headerText(type.toStdString()).toStdString()));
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

    Handled verdictOf(const QNetworkReply &reply, const QByteArray &response) const
    {
        const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
        const bool isSuccess = status / 100 == 2;
        if (isSuccess && reply.error() == QNetworkReply::NoError)
            return {};
        const auto transient = [&](const char *reason, std::string description) {
            auto failure = transientFailure(reason, std::move(description), retryAfterOf(reply));
            failure.value().isOutage = showsAnOutage(status, reply.error());
            return failure;
        };
        if (isSuccess || status == 0)
            return transient("HttpUnreachable",
                             fmt::format("No whole answer from {}: {}.",
                                         reply.url().authority().toStdString(),
                                         withoutSecrets(reply.errorString().toUtf8())));

        const std::string answer = fmt::format(
            "HTTP {}{}{}", status, response.isEmpty() ? "" : ": ", withoutSecrets(response));
        if (blamesTheMessage(status))
            return permanentFailure("HttpRejected", answer);
        return transient("HttpFailed", answer);
    }

    // Servers quote the request in their complaints.
    std::string withoutSecrets(QByteArray text) const
    {
        for (const QByteArray &secret : m_target.secrets)
            text.replace(secret, "[secret]");
        return shortened(QString::fromUtf8(text).trimmed().toStdString(), 3000);
    }

    Target m_target;
    QEventLoop m_firstLoop; ///< Gives a plain thread the event dispatcher that the network needs.
    QNetworkAccessManager m_network;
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
    if (const QString query = request.url().query(); !query.isEmpty())
        target.secrets << query.toUtf8();
    // Following a redirect would turn the POST into a GET, and carry the headers elsewhere.
    request.setAttribute(QNetworkRequest::RedirectPolicyAttribute,
                         QNetworkRequest::ManualRedirectPolicy);
    request.setAttribute(QNetworkRequest::CookieLoadControlAttribute, QNetworkRequest::Manual);
    request.setAttribute(QNetworkRequest::CookieSaveControlAttribute, QNetworkRequest::Manual);
    request.setHeader(QNetworkRequest::UserAgentHeader, QString("Weir/%1").arg(version()));
    for (const auto &[name, text] : settings.headers) {
        WEIR_ASSIGN(const QByteArray value, expand(text, target.secrets));
        if (value.contains('\r') || value.contains('\n'))
            return fail(ErrorKind::BadInput, "The header {} has a line break.", name);
        request.setRawHeader(QByteArray::fromStdString(name), value);
    }
    auto handler = std::make_unique<Http>(std::move(target));
    WEIR_TRY(handler->chooseWay(settings));
    return handler;
}

} // namespace weir::handlers
