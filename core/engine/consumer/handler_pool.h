#pragma once

#include "core/engine/consumer/delivery.h"
#include "core/project/project.h"

namespace weir::consumer {

/// Runs a consumer's handler on so many threads at once. Owned by the consumer's thread, whose
/// event loop it wakes when deliveries have finished.
///
/// A handler whose time is up is asked to stop. If it does not, its delivery fails without it and
/// another thread takes its place.
class HandlerPool
{
public:
    struct Load
    {
        std::size_t waiting = 0;
        std::size_t running = 0;
        std::size_t finished = 0;
        /// How long a success has taken of late; empty before the first.
        std::optional<SteadyClock::duration> usualTime;
    };

    explicit HandlerPool(const project::ConsumerSettings &settings);
    /// Asks running handlers to stop, and waits a moment for them.
    ~HandlerPool();

    /// Lowering it interrupts nothing.
    void setConcurrency(int concurrency);
    /// No delivery starts after this time, when its lock may be gone. A sleep can end at any
    /// moment.
    void allowUntil(Timestamp time);
    void add(const Deliveries &deliveries);
    /// Gives back the deliveries that have not started.
    Deliveries withdraw();
    /// Each has its verdict. Call it often, since it also checks the timeouts.
    Deliveries takeFinished();
    /// Some have finished, and no others are about to join them.
    bool wantsEmptying() const;
    /// So many `outputBytes` have left memory. No delivery starts while too many have not.
    void releaseOutputs(std::size_t bytes);
    /// Until none runs but those that have been left behind, or until a stop.
    void waitForRunning(const std::stop_token &stop);
    Load load() const;

private:
    struct Shared;

    std::shared_ptr<Shared> m_shared;
};

} // namespace weir::consumer
