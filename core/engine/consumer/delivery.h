#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/receiver.h"
#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/turn.h"
#include "core/handlers/handler.h"

namespace weir::consumer {

/// One locked message on its way through a consumer. It is in one part's hands at a time.
struct Delivery
{
    /// Without positions, the bus's count of deliveries is not one of attempts.
    static std::shared_ptr<Delivery> of(bus::Received received);

    // These never change, so a handler that hangs may go on reading them.
    bus::Lock lock{};
    Message message;
    dialect::Position position;
    std::optional<dedupe::Key> key;
    /// It came through a dedupe stage, or is an upload, so a newer one replaces it.
    bool isFullState = false;
    bool isDuplicate = false;                  ///< So it replaces none itself.
    std::optional<dialect::Position> identity; ///< For derived ids, if the position will not do.
    std::optional<dedupe::Turn> turn;          ///< If it has an id, and the bus no positions.
    std::optional<dialect::Partition> partition;
    std::optional<dedupe::Key> session; ///< Set if its session's order must be kept.

    /// Deliveries with one lane run one at a time, in order.
    const std::optional<dedupe::Key> &lane() const { return session ? session : key; }

    int attempt = 1;
    int lostLocks = 0; ///< Its earlier deliveries, if no handler has failed on it.
    SteadyClock::time_point started;
    bool isStale = false;
    handlers::Handled verdict;
    handlers::HandlerContext::Effects effects;
    std::size_t outputBytes = 0; ///< Until the bus has taken or refused them.
};

using DeliveryPointer = std::shared_ptr<Delivery>;
using Deliveries = std::vector<DeliveryPointer>;

} // namespace weir::consumer
