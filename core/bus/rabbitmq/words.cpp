#include "core/bus/rabbitmq/words.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/bus/rabbitmq/amqp091/content.h"

#include <QByteArray>
#include <QtEndian>

#include <QList>
#include <algorithm>
#include <array>

namespace weir::rabbitmq {
namespace {

constexpr std::string_view exchanges = "/exchanges/";
constexpr std::string_view ownPrefix = "x-weir-";

std::string stepOf(std::string_view node, int index)
{
    return QByteArray::fromPercentEncoding(
               QByteArray(node.data(), qsizetype(node.size())).split('/').value(index))
        .toStdString();
}

Value annotationOn(const Message &message, std::string_view name)
{
    return message.annotation(name).value_or(Value());
}

/// Of an array, whose items share one type code, or of a list.
std::string firstItemOf(const Value &items)
{
    constexpr char array8 = char(0xE0);
    constexpr char array32 = char(0xF0);
    const std::string_view bytes = items.encoded();
    if (bytes.front() == array8 || bytes.front() == array32)
        return std::string(encoding::firstValue(bytes.substr(std::min<std::size_t>(
                                                    bytes.front() == array8 ? 3 : 9, bytes.size())))
                               .value_or(encoding::null));
    const encoding::Slices all = encoding::itemsOf(bytes).value_or(encoding::Slices());
    return std::string(all.empty() ? encoding::null : all.front());
}

/// The latest. AMQP 0-9-1 has the list `x-death`, which an application that parks a message copies.
/// In it the expiries of a retry loop come before the failure.
Properties deathOf(const Message &message)
{
    if (const Value deaths = annotationOn(message, "x-opt-deaths"); !deaths.isNull())
        return propertiesOf(firstItemOf(deaths));
    const Value copied = annotationOn(message, "x-death");
    for (const std::string_view item :
         encoding::itemsOf(copied.encoded()).value_or(encoding::Slices())) {
        if (Properties death = propertiesOf(item); valueIn(death, "reason").toText() != "expired")
            return death;
    }
    return propertiesOf(firstItemOf(copied));
}

void noteWayIn(Message &message, const Properties &death)
{
    const Value key = Value::fromEncoded(firstItemOf(valueIn(death, "routing-keys")));
    if (key.toText().empty() || key.toText() == valueIn(death, "queue").toText())
        return;
    // A replayed copy has come by the default exchange.
    if (!valueIn(death, "exchange").toText().empty() || !message.annotation(originalExchangeHeader))
        message.setAnnotation(originalExchangeHeader, valueIn(death, "exchange"));
    message.setAnnotation(originalKeyHeader, key);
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
    return stepOf(node, 2);
}

std::string keyAt(std::string_view node)
{
    return stepOf(node, 3);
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
            amqp091::moreRecipientsAnnotation,
            "x-delivery-count",
            "x-acquired-count",
            "x-opt-deaths",
            "x-death",
            unverifiedAnnotation,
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

std::int64_t returnsOf(const Message &message)
{
    return std::max(annotationOn(message, "x-delivery-count").asInteger().value_or(0),
                    annotationOn(message, "x-acquired-count").asInteger().value_or(0));
}

void presentAsPeeked(Message &message, std::int64_t place)
{
    const Properties death = deathOf(message);
    std::optional<Timestamp> time;
    for (const Value &each : {valueIn(death, "last-time"), valueIn(death, "time"),
                              message.field(Message::Field::CreationTime)})
        time = time ? time : each.asTime();
    dialect::givePlace(message, place, time.value_or(Timestamp()));
    const Value cause = valueIn(death, "reason");
    if (cause.isNull())
        return;
    noteWayIn(message, death);
    const auto [reason, description] = inServiceBusWords(cause.toText());
    for (const auto &[property, fallback] :
         {std::pair(dialect::deadLetterReason, reason),
          std::pair(dialect::deadLetterDescription, description),
          std::pair(dialect::lastErrorProperty, std::string())}) {
        const Value own = annotationOn(message, annotationFor(property));
        if (!own.isNull() || !fallback.empty())
            message.setProperty(property, own.isNull() ? Value::text(fallback) : own);
    }
    message.setAnnotation(dialect::annotation::deadLetterSource, valueIn(death, "queue"));
}

} // namespace weir::rabbitmq
