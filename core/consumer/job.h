#pragma once

#include "core/bus/receiver.h"
#include "core/dedupe/key.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/partition.h"
#include "core/handlers/handler.h"

namespace weir::consumer {

/// One locked message on its way through a consumer. It is in one part's hands at a time.
struct Job
{
    static std::shared_ptr<Job> of(bus::Received received);

    // These never change, so a handler that hangs may go on reading them.
    bus::Lock lock{};
    Message message;
    dialect::Position position;
    std::optional<dedupe::Key> key;
    int attempt = 1;
    std::optional<dialect::Position> identity; ///< For derived ids, if the position will not do.
    std::optional<dialect::Partition> partition;
    std::optional<dedupe::Key> session; ///< Set if its session's order must be kept.

    /// Jobs with one lane run one at a time, in order.
    const std::optional<dedupe::Key> &lane() const { return session ? session : key; }

    SteadyClock::time_point started;
    bool isStale = false;
    handlers::Handled verdict;
    handlers::HandlerContext::Effects effects;
};

using JobPointer = std::shared_ptr<Job>;
using Jobs = std::vector<JobPointer>;

} // namespace weir::consumer
