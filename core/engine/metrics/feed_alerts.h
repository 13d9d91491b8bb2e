#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "core/engine/metrics/alerts.h"

// The rules for alerts about feeds. They have no clock and no I/O.
namespace weir::metrics {

struct FeedFacts
{
    std::string stage;
    std::string process;
    std::vector<ledger::Arrival> arrivals; ///< The newest first.
    Milliseconds every{0};                 ///< With 0 it is learnt.
    /// The stage has judged all that came before. A backlog must not make a feed late.
    Timestamp judgedUpTo;
    Timestamp watchedSince;           ///< For a feed that has never arrived.
    std::chrono::seconds utcOffset{}; ///< Of the zone whose weekends count.
};

/// Those that fire, without their time.
std::vector<Alert> feedAlerts(const FeedFacts &facts, const project::AlertSettings &settings);

} // namespace weir::metrics
