#include "core/engine/consumer/delivery.h"
#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/output.h"
#include "core/project/builtin/place.h"

namespace weir::consumer {

DeliveryPointer Delivery::of(bus::Received received)
{
    auto delivery = std::make_shared<Delivery>();
    delivery->lock = received.lock;
    delivery->position = received.position();
    delivery->attempt = received.arrival ? 1 : received.attempt();
    delivery->message = std::move(received.message);
    if (received.arrival)
        delivery->identity = received.arrival->identity;
    else
        delivery->partition = dialect::Partition::of(delivery->message);
    if (delivery->identity && delivery->identity != delivery->position)
        delivery->turn = dedupe::Turn::firstOf(delivery->message.field(Message::Field::MessageId));

    if (auto key = dedupe::keyOf(delivery->message)) {
        delivery->key = std::move(*key);
        const std::string verdict = delivery->message.propertyText(dedupe::verdictProperty);
        delivery->isDuplicate = verdict == "TRUE";
        delivery->isFullState = delivery->isDuplicate || verdict == "FALSE";
    } else if (const auto place = readmodel::documentPlaceOf(delivery->message)) {
        delivery->key = {{}, place->path()}; // No process has the empty name.
        delivery->isFullState = true;
    }
    if (delivery->attempt > 1) {
        delivery->lostLocks =
            delivery->message.property(dialect::lastErrorProperty) ? 0 : delivery->attempt - 1;
        delivery->message.removeProperties({dialect::lastErrorProperty});
    }
    return delivery;
}

} // namespace weir::consumer
