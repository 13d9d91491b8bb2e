#pragma once

#include <string>
#include <vector>

namespace weir::bus {

/// What a kind of bus can do.
struct Capabilities
{
    const char *name = "";
    bool isAssumed = false;    ///< The broker behind a URL has not said yet what it is.
    bool amqp10 = true;        ///< Otherwise its transport makes the whole connection.
    bool transactions = false; ///< It may have them, which shows when a route asks.
    bool tiers = false;        ///< And credits, which it counts.
    bool locks = false;        ///< Locks run out and are renewed, and a settlement is confirmed.
    bool positions = false;    ///< Each message has its enqueued time and a sequence number.
    bool safePeek = false;
    bool scans = false;   ///< Some queues can be read by holding all their messages for a moment.
    bool reasons = false; ///< A dead letter keeps the reason that we give.
    bool counts = false;
    bool listing = false;  ///< It lists all its entities, and they and their rules can be changed.
    bool closes = false;   ///< An entity can be closed to senders.
    bool sessions = false; ///< And scheduling, deferral and transfer dead-letter queues.
    bool sendsToSubscriptions = false;
    bool freesOnClose = false; ///< What a connection held is back in its queue as it ends.
    bool drainsAtOnce = false; ///< It fills credit that comes together with a drain.
    bool logs = false;         ///< It can have a team's.
    bool keepsBatons = false;  ///< Beside a queue, and not as messages in it.

    /// What it lacks and what follows from that, a sentence each.
    std::vector<std::string> limits() const;
};

} // namespace weir::bus
