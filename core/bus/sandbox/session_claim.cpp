#include "core/bus/sandbox/session_claim.h"

#include "core/bus/amqp/transfer.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"

#include <proton/engine.h>

namespace weir::sandbox {

using namespace dialect;

std::optional<SessionClaim> claimOf(pn_link_t *link)
{
    constexpr std::int64_t longestWaitMs = 65'000;
    const std::optional<Value> wanted =
        amqp::entryOf(pn_terminus_filter(pn_link_remote_source(link)), sessionFilter);
    if (!wanted || pn_link_is_receiver(link))
        return std::nullopt;
    const auto waitMs =
        amqp::entryOf(pn_link_remote_properties(link), sessionWait).value_or(Value()).asInteger();
    return SessionClaim{wanted->isNull() ? std::nullopt : std::optional(wanted->toText()),
                        SteadyClock::now()
                            + Milliseconds(std::clamp<std::int64_t>(waitMs.value_or(longestWaitMs),
                                                                    0, longestWaitMs))};
}

Ruling<bool> tryToGrant(LinkEnd &end, Timestamp time)
{
    SessionClaim &claim = *end.session;
    Sessions &sessions = *end.place.queue().sessions();
    if (claim.id && sessions.lockEnd(*claim.id))
        return refuse(condition::sessionBusy, "Another receiver holds the session.");
    claim.id = claim.id ? claim.id : sessions.nextFree();
    if (!claim.id && SteadyClock::now() >= claim.deadline)
        return refuse(condition::timeout, "No session came free in time.");
    claim.isGranted = claim.id.has_value();
    if (claim.isGranted)
        sessions.lock(*claim.id, time + end.place.entity->settings.lockDuration);
    return claim.isGranted;
}

void announceSession(pn_link_t *link, const LinkEnd &end)
{
    const std::string &id = *end.session->id;
    amqp::setEntry(pn_terminus_filter(pn_link_source(link)), sessionFilter, Value::text(id));
    amqp::setEntry(pn_link_properties(link), sessionLockEnd,
                   Value::int64(toTicks(*end.place.queue().sessions()->lockEnd(id))));
}

bool hasLostSession(const LinkEnd &end, Timestamp time)
{
    return end.holdsSession() && end.place.queue().sessions()->lockEnd(*end.session->id) <= time;
}

void releaseClaim(LinkEnd &end, Broker &broker)
{
    if (!end.holdsSession())
        return;
    const bool isLost = hasLostSession(end, broker.time());
    broker.giveBack(end.place, end.tokens(), isLost);
    end.place.queue().sessions()->unlock(*end.session->id);
    end.session->isGranted = false;
}

} // namespace weir::sandbox
