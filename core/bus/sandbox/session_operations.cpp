#include "core/bus/sandbox/operations.h"

namespace weir::sandbox::operations {
namespace {

Body renewSessionLock(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const std::string id, lockedSession(request, broker, place));
    const Timestamp until = broker.time() + place.entity->settings.lockDuration;
    place.queue().sessions()->lock(id, until);
    return proton::value(amqp::ControlMap{{"expiration", proton::timestamp(toUnixMs(until))}});
}

Body getSessionState(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const std::string id, lockedSession(request, broker, place));
    const std::optional<std::string> state = place.queue().sessionState(id);
    return proton::value(amqp::ControlMap{
        {"session-state", state ? proton::value(proton::binary(*state)) : proton::value()}});
}

Body setSessionState(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const std::string id, lockedSession(request, broker, place));
    const auto state = amqp::entryAs<proton::binary>(request, "session-state");
    place.queue().setSessionState(id, state ? std::optional<std::string>(*state) : std::nullopt);
    return proton::value();
}

} // namespace

Ruling<std::string> lockedSession(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(std::string id, argument<std::string>(request, "session-id"));
    const Sessions *sessions = place.entity->queues.empty() ? nullptr : place.queue().sessions();
    if (!sessions || sessions->lockEnd(id) <= broker.time())
        return refuse(dialect::condition::sessionLockLost, "The session is not locked.");
    return id;
}

Operation onSessions(std::string_view name)
{
    using namespace dialect;
    return name == operation::renewSessionLock  ? renewSessionLock
           : name == operation::getSessionState ? getSessionState
           : name == operation::setSessionState ? setSessionState
                                                : nullptr;
}

} // namespace weir::sandbox::operations
