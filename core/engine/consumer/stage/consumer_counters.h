#pragma once

#include "core/engine/consumer/breaker.h"
#include "core/engine/consumer/delivery.h"
#include "core/engine/stage/in_doubt_commits.h"
#include "core/engine/stage/stage.h"
#include "core/project/project.h"

namespace weir::engine {

/// What a consumer remembers from one connection to the next: its counts, and whether it has
/// paused itself. Owned by the consumer's thread.
class ConsumerCounters
{
public:
    /// A destination can be down while the handler works, so each has its own run of failures.
    enum class Source { Handler, Destination };

    ConsumerCounters(const project::ConsumerSettings &settings, StageContext &context);

    void noteAnswer(Source source, const consumer::Delivery &delivery);
    /// The delivery has a transient failure as its verdict. `isOutage` if that is known for
    /// certain.
    void noteFailure(Source source, const consumer::Delivery &delivery, bool isOutage = false);
    bool isOwnFault(Source source, const consumer::Delivery &delivery) const;
    bool tripIfSeveralFail(Source source);
    bool isTripped() const { return m_breakers[0].isTripped() || m_breakers[1].isTripped(); }
    void reset();

    void countRetry();
    /// The deliveries have left the input for good.
    void record(const consumer::Deliveries &settled);
    void doubt(const consumer::DeliveryPointer &unanswered);
    Result<> reconcile(bus::Receiver &input);

private:
    void publishPause();

    StageContext &m_context;
    std::array<consumer::Breaker, 2> m_breakers;
    bool m_showsPause = false;
    InDoubtCommits<consumer::DeliveryPointer> m_inDoubt;
};

} // namespace weir::engine
