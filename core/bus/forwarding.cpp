#include "core/bus/forwarding.h"

#include "core/bus/dialect/places.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/bus/transport.h"
#include "core/support/digest.h"
#include "core/support/text.h"

namespace weir::bus {

void removeBrokerFields(Message &message)
{
    // Those of any bus, as the message may come from an archive or a bridge.
    static const encoding::Slices names = [] {
        encoding::Slices all{dialect::placeAnnotation, dialect::placeTimeAnnotation};
        for (const Transport *transport : Transport::all())
            std::ranges::copy(transport->annotations(), std::back_inserter(all));
        return all;
    }();
    message.removeAnnotations(names);
    message.removeDeliveryAnnotations();
    if (!message.header(Message::HeaderField::DeliveryCount).isNull())
        message.setHeader(Message::HeaderField::DeliveryCount, Value());
}

std::string derivedId(std::string_view purpose, const dialect::Position &input,
                      const Value &inputId)
{
    return toHex(Digest::of(fmt::format("{}\n{}\n{}\n{}", purpose, input.enqueuedMs, input.sequence,
                                        inputId.toText()))
                     .view());
}

void markAsOutput(Message &message, std::string_view purpose, const dialect::Position &input,
                  const Value &inputId)
{
    removeBrokerFields(message);
    static const encoding::Slices marker = {dialect::replayMarker};
    message.removeProperties(marker);
    message.setField(Message::Field::MessageId, Value::text(derivedId(purpose, input, inputId)));
    if (!inputId.isNull())
        message.setProperty(inputIdProperty, inputId);
}

} // namespace weir::bus
