#pragma once

#include "core/bus/sandbox/links.h"

// A receiver's claim to a message session, from its attach to its end.
namespace weir::sandbox {

/// Empty if the link asks for no session.
std::optional<SessionClaim> claimOf(pn_link_t *link);
/// Locks the session, if it is free, and gives whether it did. It fails once the wait is over.
Ruling<bool> tryToGrant(LinkEnd &end, Timestamp time);
/// Writes the session's id and the end of its lock into our attach.
void announceSession(pn_link_t *link, const LinkEnd &end);
bool hasLostSession(const LinkEnd &end, Timestamp time);
/// Frees the session and the messages that the link holds. Only a lost lock counts as a delivery.
void releaseClaim(LinkEnd &end, Broker &broker);

} // namespace weir::sandbox
