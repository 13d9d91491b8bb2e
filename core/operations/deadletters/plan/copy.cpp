#include "core/operations/deadletters/plan/copy.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/bus/forwarding.h"
#include "core/bus/route.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/message/frameworks.h"
#include "core/operations/deadletters/letter.h"
#include "core/project/project.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QRegularExpression>

namespace weir::deadletters {
namespace {

using Field = Message::Field;

/// A stage marks its outputs. Of any other, only the words of the refusal say where it was going.
std::string transferDestinationOf(const Message &letter, const std::string &via,
                                  const project::Project &project)
{
    if (const std::optional<Value> marked = letter.annotation(bus::destinationAnnotation))
        return marked->toText();
    static const QRegularExpression quoted("(?i)entity '(?:[^':]+:\\w+:)?([^']+)'");
    const std::string named =
        quoted.match(QString::fromStdString(descriptionOf(letter))).captured(1).toStdString();
    if (!named.empty())
        return dialect::Address::parse(named).entity;
    for (const project::DedupeSettings &stage : project.dedupeStages) {
        if (equalIgnoringCase(stage.from, via))
            return stage.to;
    }
    for (const project::ConsumerSettings &consumer : project.consumers) {
        if (equalIgnoringCase(consumer.from, via))
            return consumer.to;
    }
    return {};
}

/// A copy lives as long as the original was meant to, from now.
void renewLifetime(Message &copy, Timestamp time)
{
    constexpr std::int64_t unlimited = 0xFFFFFFFF;
    const auto lifetime = copy.header(Message::HeaderField::TimeToLive).asInteger();
    const auto expiry = copy.field(Field::AbsoluteExpiryTime).asTime();
    const auto creation = copy.field(Field::CreationTime).asTime();
    if (lifetime == unlimited)
        copy.setHeader(Message::HeaderField::TimeToLive, Value());
    if (!expiry)
        return;
    if (lifetime && *lifetime != unlimited) {
        // Microsoft's SDKs take the time to live from the distance between these two.
        copy.setField(Field::AbsoluteExpiryTime, Value::time(time + Milliseconds(*lifetime)));
        if (creation)
            copy.setField(Field::CreationTime, Value::time(time));
    } else if (lifetime || *expiry <= time) {
        copy.setField(Field::AbsoluteExpiryTime, Value());
    }
}

} // namespace

Result<std::string> destinationOf(const Message &letter, const Request &request,
                                  const project::Project &project)
{
    using dialect::SubQueue;
    if (request.areActive && request.removes()
        && (request.to.empty() || equalIgnoringCase(request.to, request.source.entity)))
        return fail(ErrorKind::BadInput, "It is there already. Name another destination.");
    if (!request.to.empty())
        return request.to;
    const std::string diedIn =
        dialect::Address::parse(
            letter.annotation(dialect::annotation::deadLetterSource).value_or(Value()).toText())
            .entity;
    // Where dead-letter queues are ordinary ones, other queues may lead to the same one.
    const bool mayBeShared = request.areLetters() && letter.annotation(dialect::placeAnnotation)
                             && !project.entity(request.source.entity);
    if (request.source.subQueue == SubQueue::DeadLetters || !request.areLetters())
        return mayBeShared && !diedIn.empty() ? diedIn : request.source.entity;

    std::string destination;
    if (const auto fault = frameworks::faultOf(letter);
        fault && request.source.subQueue == SubQueue::Main) {
        destination =
            fault->source.empty() ? frameworks::queueBehind(request.source.entity) : fault->source;
        if (equalIgnoringCase(destination, request.source.entity))
            return fail(ErrorKind::BadInput,
                        "It failed in this very queue, so it may be live. Name a destination.");
    } else if (request.source.subQueue == SubQueue::Main) {
        destination = diedIn;
    } else {
        destination = transferDestinationOf(letter, request.source.entity, project);
        const std::string marked =
            dialect::Address::parse(letter.propertyText(dialect::replayMarker)).entity;
        if (!marked.empty() && equalIgnoringCase(dialect::topLevelEntity(marked), destination))
            destination = marked;
    }
    if (destination.empty())
        return fail(ErrorKind::BadInput, "It does not say where it was going. Name a destination.");
    return destination;
}

Result<> addWithdrawal(keys::Withdrawals &withdrawals, const Message &letter, const Item &item,
                       const Request &request)
{
    const std::vector<dialect::Address> places{request.source, {item.destination}};
    WEIR_TRY(withdrawals.add(letter, places));
    if (request.edit.properties.empty())
        return {};
    Message edited = letter;
    std::ignore = request.edit.applyTo(edited); // If that fails, it is not sent.
    return dedupe::keyOf(edited).value_or(dedupe::Key())
                   == dedupe::keyOf(letter).value_or(dedupe::Key())
               ? Result<>()
               : withdrawals.add(edited, places);
}

Copier::Copier(const Request &request)
    : m_request(request),
      m_purpose(fmt::format("{}\n{}\n{}\n{}\n", nameOf(request.action),
                            caseFolded(request.source.text()), request.salt,
                            toHex(Digest::of(json::compact(request.edit.toJson())).view())))
{}

Result<Message> Copier::copyOf(Message letter, const Item &item, Timestamp time) const
{
    static const encoding::Slices dropped = {
        dialect::deadLetterReason, dialect::deadLetterDescription, dialect::lastErrorProperty,
        dialect::replayMarker, copyIdProperty};
    const auto fault = m_request.areLetters() ? frameworks::faultOf(letter) : std::nullopt;
    if (fault)
        frameworks::removeFault(letter);
    const std::optional<Timestamp> due = dialect::scheduledTimeOf(letter);
    bus::removeBrokerFields(letter);
    if (m_request.areSetAside && due > time)
        letter.setAnnotation(dialect::annotation::scheduledTime, Value::time(*due));
    letter.removeProperties(dropped);
    letter.removeAnnotations({bus::destinationAnnotation});
    renewLifetime(letter, time);
    WEIR_TRY(m_request.edit.applyTo(letter));
    giveId(letter, item, fault && fault->needsItsId);
    if (letter.property(dedupe::snapshotProperty))
        letter.setProperty(dedupe::snapshotCopyProperty, Value::boolean(true));
    if (fault)
        letter.setProperty(copyIdProperty, Value::text(letter.field(Field::MessageId).toText()));
    if (dialect::topLevelEntity(item.destination) != item.destination)
        letter.setProperty(dialect::replayMarker,
                           Value::text(dialect::replayMarkerFor(item.destination)));
    return letter;
}

void Copier::giveId(Message &copy, const Item &item, bool keepsId) const
{
    const Value oldId = copy.field(Field::MessageId);
    if (oldId.isNull() || !(keepsId || m_request.keepsIds)) {
        copy.setField(Field::MessageId,
                      Value::text(bus::derivedId(m_purpose + caseFolded(item.destination),
                                                 item.position, oldId)));
        if (!oldId.isNull())
            copy.setProperty(
                copy.property(originalIdProperty) ? previousIdProperty : originalIdProperty, oldId);
    }
    if (m_request.action == Action::Import || m_request.areActive)
        return;
    const auto count = copy.property(replayCountProperty).value_or(Value()).asInteger();
    copy.setProperty(replayCountProperty,
                     Value::int32(std::int32_t(
                         std::clamp<std::int64_t>(count.value_or(0), 0, INT32_MAX - 1) + 1)));
}

} // namespace weir::deadletters
