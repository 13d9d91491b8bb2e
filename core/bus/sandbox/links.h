#pragma once

#include "core/bus/sandbox/broker.h"

struct pn_link_t;

namespace weir::sandbox {

class Access;

struct SessionClaim
{
    std::optional<std::string> id; ///< Until it is granted, empty asks for any.
    SteadyClock::time_point deadline;
    bool isGranted = false;
};

/// The sandbox's end of one link, and what it is attached to.
struct LinkEnd
{
    enum class Role {
        Messages,   ///< From a sender, or to a receiver.
        Tokens,     ///< Requests to `$cbs`, or its replies.
        Management, ///< Requests to a `$management` node, or its replies.
        Coordinator,
    };

    Role role = Role::Messages;
    std::string address;
    Place place;
    std::string scope; ///< The top-level entity that counts in a transaction.
    std::map<LockToken, pn_delivery_t *> unsettled;
    std::optional<SessionClaim> session;
    int plainCredit = 0; ///< What is left of the credit that came without a drain.
    SteadyClock::time_point lastUse = SteadyClock::now();

    bool holdsSession() const { return session && session->isGranted; }
    bool awaitsSession() const { return session && !session->isGranted; }
    std::vector<LockToken> tokens() const;
};

/// What the links of one AMQP session have decided so far.
struct SessionState
{
    bool hasLinks = false;
    bool isCrossEntity = false; ///< Its first link was a coordinator.
    std::string via;
    bool beganOnDeadLetters = false;
};

/// Decides on a client's attach, by the rules of Service Bus.
Ruling<LinkEnd> admitLink(pn_link_t *link, SessionState &session, Broker &broker,
                          const Access &access);

/// Whether a link that was admitted may stay.
Ruling<> reviewLink(pn_link_t *link, const LinkEnd &end, const Broker &broker,
                    const Access &access);
/// Answers the attach. A refusal has no terminus and is followed by a detach, as on Azure.
void openLink(pn_link_t *link, const Ruling<LinkEnd> &verdict);

} // namespace weir::sandbox
