#include "core/bus/rabbitmq/words.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"

#include <QByteArray>
#include <QtEndian>

#include <QList>
#include <algorithm>
#include <array>

namespace weir::rabbitmq {
namespace {

constexpr std::string_view exchanges = "/exchanges/";
constexpr std::string_view ownPrefix = "x-weir-";

Value annotationOn(const Message &message, std::string_view name)
{
    return message.annotation(name).value_or(Value());
}

/// The deaths are an array of maps, the latest first. An array's items share one type code.
std::optional<Timestamp> timeOfDeath(const Message &message)
{
    constexpr char array8 = char(0xE0);
    const std::string deaths = annotationOn(message, "x-opt-deaths").encoded();
    const std::size_t headerSize = deaths.front() == array8 ? 3 : 9;
    const auto latest =
        encoding::firstValue(std::string_view(deaths).substr(std::min(headerSize, deaths.size())));
    return valueIn(propertiesOf(latest.value_or("")), "last-time").asTime();
}

std::pair<std::string, std::string> inServiceBusWords(const std::string &reason)
{
    if (reason == "delivery_limit")
        return {"MaxDeliveryCountExceeded",
                "The message was delivered as often as its queue allows."};
    if (reason == "expired")
        return {"TTLExpiredException", "The message expired."};
    return {reason, reason == "rejected" ? "A consumer rejected it and gave no reason." : ""};
}

} // namespace

std::string percentEncoded(std::string_view name)
{
    return QByteArray(name.data(), qsizetype(name.size())).toPercentEncoding().toStdString();
}

std::string queueNode(std::string_view name)
{
    return "/queues/" + percentEncoded(name);
}

std::string exchangeNode(std::string_view name)
{
    return std::string(exchanges) + percentEncoded(name);
}

bool isExchange(std::string_view node)
{
    return node.starts_with(exchanges);
}

std::string nameAt(std::string_view node)
{
    return QByteArray::fromPercentEncoding(
               QByteArray(node.data(), qsizetype(node.size())).split('/').value(2))
        .toStdString();
}

std::string annotationFor(std::string_view property)
{
    return std::string(ownPrefix).append(property);
}

encoding::Slices brokerAnnotations()
{
    static const std::array own{annotationFor(dialect::deadLetterReason),
                                annotationFor(dialect::deadLetterDescription),
                                annotationFor(dialect::lastErrorProperty)};
    return {"x-exchange",
            "x-routing-key",
            "x-delivery-count",
            "x-acquired-count",
            "x-opt-deaths",
            "x-first-death-exchange",
            "x-first-death-queue",
            "x-first-death-reason",
            "x-last-death-exchange",
            "x-last-death-queue",
            "x-last-death-reason",
            own[0],
            own[1],
            own[2]};
}

void presentAsPeeked(Message &message, std::int64_t place)
{
    const std::optional<Timestamp> created = message.field(Message::Field::CreationTime).asTime();
    dialect::givePlace(message, place,
                       timeOfDeath(message).value_or(created.value_or(Timestamp())));
    const Value cause = annotationOn(message, "x-last-death-reason");
    if (cause.isNull())
        return;
    const auto [reason, description] = inServiceBusWords(cause.toText());
    for (const auto &[property, fallback] :
         {std::pair(dialect::deadLetterReason, reason),
          std::pair(dialect::deadLetterDescription, description),
          std::pair(dialect::lastErrorProperty, std::string())}) {
        const Value own = annotationOn(message, annotationFor(property));
        if (!own.isNull() || !fallback.empty())
            message.setProperty(property, own.isNull() ? Value::text(fallback) : own);
    }
    message.setAnnotation(dialect::annotation::deadLetterSource,
                          annotationOn(message, "x-last-death-queue"));
}

} // namespace weir::rabbitmq
