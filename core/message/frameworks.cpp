#include "core/message/frameworks.h"

#include "core/support/text.h"

#include <QDateTime>
#include <QRegularExpression>
#include <QUrl>

namespace weir::frameworks {
namespace {

/// The names of a framework's headers. Those that it lacks are empty.
struct Framework
{
    const char *name;
    encoding::Slices marks; ///< Any of these shows a failure.
    std::string_view type;
    std::string_view message;
    std::string_view stackTrace;
    std::string_view time;
    std::string_view source;
    encoding::Slices removed;  ///< On return. One that ends in * is a prefix.
    std::string_view identity; ///< With this header, the AMQP id may change.
    std::string_view envelope; ///< And so it may with this in the content type.
    std::string_view exchange; ///< If this names one, the source is only a routing key.
};

const std::vector<Framework> &known()
{
    static const std::vector<Framework> all{
        {.name = "NServiceBus",
         .marks = {"NServiceBus.FailedQ"},
         .type = "NServiceBus.ExceptionInfo.ExceptionType",
         .message = "NServiceBus.ExceptionInfo.Message",
         .stackTrace = "NServiceBus.ExceptionInfo.StackTrace",
         .time = "NServiceBus.TimeOfFailure",
         .source = "NServiceBus.FailedQ",
         .removed = {"NServiceBus.Retries*", "NServiceBus.FailedQ", "NServiceBus.TimeOfFailure",
                     "NServiceBus.ExceptionInfo.*", "ServiceControl.EditOf"},
         .identity = "NServiceBus.MessageId"},
        {.name = "MassTransit",
         .marks = {"MT-Reason", "MT-Fault-ExceptionType", "MT-Fault-InputAddress"},
         .type = "MT-Fault-ExceptionType",
         .message = "MT-Fault-Message",
         .stackTrace = "MT-Fault-StackTrace",
         .time = "MT-Fault-Timestamp",
         .source = "MT-Fault-InputAddress",
         .removed = {"MT-Fault*", "MT-Reason"},
         .identity = "MessageId",
         .envelope = "vnd.masstransit"},
        {.name = "Rebus",
         .marks = {"rbs2-error-details"},
         .stackTrace = "rbs2-error-details",
         .source = "rbs2-source-queue",
         .removed = {"rbs2-error-details", "rbs2-source-queue"}},
        {.name = "Wolverine",
         .marks = {"exception-type"},
         .type = "exception-type",
         .message = "exception-message",
         .stackTrace = "exception-stack",
         .time = "failed-at",
         .source = "original-destination",
         .removed = {"exception-type", "exception-message", "exception-stack", "failed-at",
                     "original-destination", "attempts"}},
        {.name = "Spring",
         .marks = {"x-exception-stacktrace"},
         .message = "x-exception-message",
         .stackTrace = "x-exception-stacktrace",
         .source = "x-original-routingKey",
         .removed = {"x-exception-*", "x-original-exchange", "x-original-routingKey"},
         .exchange = "x-original-exchange"},
    };
    return all;
}

// RabbitMQ makes annotations of the headers that start with x-.
std::optional<Value> headerOf(const Message &message, std::string_view name)
{
    if (name.empty())
        return std::nullopt;
    std::optional<Value> value = message.property(name);
    return value ? value : message.annotation(name);
}

// And bytes of a long text.
std::string headerText(const Message &message, std::string_view name)
{
    const Value value = headerOf(message, name).value_or(Value());
    return value.kind() == Value::Kind::Binary
               ? QString::fromUtf8(*encoding::contentOf(value.encoded())).toStdString()
               : value.toText();
}

// Every letter is asked several times, and the length of a name rules out nearly all.
const Framework *frameworkOf(const Message &message)
{
    static const auto marksByLength = [] {
        std::vector<std::vector<std::pair<std::string_view, const Framework *>>> all;
        for (const Framework &framework : known()) {
            for (const std::string_view mark : framework.marks) {
                all.resize(std::max(all.size(), mark.size() + 1));
                all[mark.size()].emplace_back(mark, &framework);
            }
        }
        return all;
    }();
    const Framework *first = nullptr;
    for (encoding::Items headers : {message.propertyItems(), message.annotationItems()}) {
        while (const auto header = headers.nextEntry()) {
            if (header->name.size() >= marksByLength.size())
                continue;
            for (const auto &[mark, framework] : marksByLength[header->name.size()]) {
                if ((!first || framework < first) && equalIgnoringCase(mark, header->name))
                    first = framework;
            }
        }
    }
    return first;
}

std::optional<Timestamp> timeFrom(const std::string &text)
{
    static const QRegularExpression nServiceBus(R"(^(\S+) (\d+:\d+:\d+):(\d+) Z$)");
    QString spelt = QString::fromStdString(text);
    if (const qint64 milliseconds = spelt.toLongLong(); milliseconds > 0)
        return fromUnixMs(milliseconds);
    const QDateTime time =
        QDateTime::fromString(spelt.replace(nServiceBus, "\\1T\\2.\\3Z"), Qt::ISODateWithMs);
    return time.isValid() ? std::optional(fromUnixMs(time.toMSecsSinceEpoch())) : std::nullopt;
}

std::string entityAt(const std::string &address)
{
    if (address.find("://") == std::string::npos)
        return address;
    const QUrl url(QString::fromStdString(address));
    const QStringList steps = url.path().split('/', Qt::SkipEmptyParts);
    if (url.scheme().startsWith("rabbitmq")) // The virtual host comes first.
        return url.host() == "exchange" ? "" : steps.value(steps.size() - 1).toStdString();
    return steps.join(url.host() == "topic" ? "/Subscriptions/" : "/").toStdString();
}

/// Java puts the root cause last, and .NET the exception that was caught first.
void readException(Fault &failure)
{
    static const QRegularExpression exception(
        R"((?<![\w.$])([A-Za-z_][\w.$`+]{0,300}(?:Exception|Error))(?: \([^)\n]{0,40}\))?(?:: ([^\r\n]*)|(?=[\r\n]|$)))");
    const QString trace = QString::fromStdString(failure.stackTrace);
    const QRegularExpressionMatch found =
        exception.match(trace, std::max<qsizetype>(trace.lastIndexOf("Caused by: "), 0));
    failure.type = found.captured(1).toStdString();
    if (failure.message.empty())
        failure.message = found.hasMatch() ? found.captured(2).toStdString()
                                           : trace.section('\n', 0, 0).toStdString();
}

} // namespace

std::optional<Fault> faultOf(const Message &message)
{
    const Framework *framework = frameworkOf(message);
    if (!framework)
        return std::nullopt;
    const auto text = [&message](std::string_view name) { return headerText(message, name); };
    const bool hasEnvelope =
        !framework->envelope.empty()
        && message.field(Message::Field::ContentType).toText().find(framework->envelope)
               != std::string::npos;
    Fault failure{framework->name,
                  text(framework->type),
                  text(framework->message),
                  text(framework->stackTrace),
                  timeFrom(text(framework->time)),
                  text(framework->exchange).empty() ? entityAt(text(framework->source)) : "",
                  !hasEnvelope && text(framework->identity).empty()};
    if (failure.type.empty() && !failure.stackTrace.empty())
        readException(failure);
    if (failure.type.empty()) // As when no consumer took it.
        failure.type = fmt::format("{} gave no exception", framework->name);
    return failure;
}

void removeFault(Message &message)
{
    const Framework *framework = frameworkOf(message);
    if (!framework)
        return;
    Properties headers = message.properties();
    std::ranges::copy(message.annotations(), std::back_inserter(headers));
    encoding::Slices names;
    for (const Property &header : headers) {
        if (std::ranges::any_of(framework->removed, [&header](std::string_view name) {
                return name.ends_with('*')
                           ? caseFolded(header.name)
                                 .starts_with(caseFolded(name.substr(0, name.size() - 1)))
                           : equalIgnoringCase(header.name, name);
            }))
            names.push_back(header.name);
    }
    message.removeProperties(names);
    message.removeAnnotations(names);
}

bool isErrorQueueName(std::string_view name)
{
    return matches(
        name,
        R"((?i)(.*[._/-])?(errors?|skipped)|error\..+|.+-err|.+\.errors\..+|wolverine-dead-letter-queue)");
}

std::string queueBehind(std::string_view errorQueue)
{
    return matches(errorQueue, ".+_(error|skipped)")
               ? std::string(errorQueue.substr(0, errorQueue.rfind('_')))
               : "";
}

} // namespace weir::frameworks
