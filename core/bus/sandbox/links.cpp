#include "core/bus/sandbox/links.h"

#include "core/bus/amqp/transfer.h"
#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/access.h"
#include "core/bus/sandbox/transactions.h"

#include "core/bus/sandbox/session_claim.h"
#include <proton/engine.h>

namespace weir::sandbox {
namespace {

using namespace dialect;
using namespace servicebus;
using Role = LinkEnd::Role;

std::string addressOf(pn_link_t *link)
{
    const char *address = pn_terminus_get_address(
        pn_link_is_sender(link) ? pn_link_remote_source(link) : pn_link_remote_target(link));
    return pathOf(address ? address : "");
}

Ruling<> checkReceivable(const LinkEnd &end)
{
    const EntitySettings &settings = end.place.entity->settings;
    const bool isMain = end.place.subQueue == SubQueue::Main;
    if (settings.kind == EntityKind::Topic)
        return refuse(condition::notAllowed,
                      "'{}' is a topic; receive from one of its subscriptions.", settings.path);
    if (!settings.givesMessages())
        return refuse(condition::disabled, "Messaging entity '{}' is currently disabled.",
                      settings.path);
    if (isMain && !settings.forwardTo.empty())
        return refuse(condition::notAllowed,
                      "'{}' forwards its messages to '{}', so it cannot be read.", settings.path,
                      settings.forwardTo);
    if (end.session.has_value() != (isMain && settings.requiresSession))
        return refuse(condition::notAllowed, "'{}' {} a session receiver.", end.address,
                      end.session ? "does not take" : "needs");
    return {};
}

Ruling<> checkSendable(Place place)
{
    if (place.entity->settings.kind == EntityKind::Subscription || place.subQueue != SubQueue::Main)
        return refuse(condition::notAllowed,
                      "Messages can be sent to a queue or a topic, but not to a "
                      "subscription or a dead-letter queue.");
    return {};
}

} // namespace

std::vector<LockToken> LinkEnd::tokens() const
{
    std::vector<LockToken> all;
    all.reserve(unsettled.size());
    for (const auto &entry : unsettled)
        all.push_back(entry.first);
    return all;
}

Ruling<LinkEnd> admitLink(pn_link_t *link, SessionState &session, Broker &broker,
                          const Access &access)
{
    const bool isFirst = !std::exchange(session.hasLinks, true);
    if (pn_terminus_get_type(pn_link_remote_target(link)) == PN_COORDINATOR) {
        if (broker.faults().refusesTransactions(Faults::Refusal::OnAttach))
            return basicHasNoTransactions();
        session.isCrossEntity = session.isCrossEntity || isFirst;
        if (broker.faults().coordinator == Faults::Coordinator::OrdinaryTarget) {
            pn_terminus_set_type(pn_link_remote_target(link), PN_TARGET); // Our attach copies it.
            pn_terminus_set_address(pn_link_remote_target(link), "anything");
        }
        return LinkEnd{Role::Coordinator};
    }
    LinkEnd end{.address = addressOf(link)};
    if (end.address == tokenNode)
        return LinkEnd{Role::Tokens};

    WEIR_TRY(access.check(end.address));
    const Address address = Address::parse(end.address);
    WEIR_ASSIGN(end.place, broker.find(address));
    end.scope = topLevelEntity(end.place.entity->settings.path);
    if (address.isManagement) {
        if (broker.faults().refusesForeignPeeks && !session.via.empty() && end.scope != session.via)
            return spansEntities(session.via, end.scope);
        end.role = Role::Management;
        return end;
    }

    const bool clientReceives = pn_link_is_sender(link);
    if (const auto destination =
            clientReceives ? std::nullopt
                           : amqp::entryOf(pn_link_remote_properties(link), transferDestination)) {
        WEIR_TRY(access.check(destination->toText(), Right::Send));
        WEIR_ASSIGN(end.place, broker.find(Address::parse(destination->toText())));
    } else {
        WEIR_TRY(access.check(end.address, clientReceives ? Right::Listen : Right::Send));
    }
    end.session = claimOf(link);
    WEIR_TRY(clientReceives ? checkReceivable(end) : checkSendable(end.place));
    if (const auto &echoes = broker.faults().echoedSessionFilters; echoes && end.session) {
        ++*echoes;
        return LinkEnd{Role::Tokens}; // Nothing is ever sent on it.
    }

    if (session.isCrossEntity) {
        if (address.subQueue != SubQueue::Main
            && broker.faults().deadLetterTransactions == Faults::Refusal::OnAttach)
            return refuse(condition::notAllowed,
                          "Transactions cannot pass through a dead-letter queue.");
        if (session.via.empty()) {
            session.via = end.scope;
            session.beganOnDeadLetters = address.subQueue != SubQueue::Main;
        }
        if (clientReceives
                ? end.scope != session.via
                : session.beganOnDeadLetters
                      && broker.faults().deadLetterTransactions == Faults::Refusal::OnSenderAttach)
            return spansEntities(session.via, end.scope);
        end.scope = session.via;
    }
    return end;
}

Ruling<> reviewLink(pn_link_t *link, const LinkEnd &end, const Broker &broker, const Access &access)
{
    const Milliseconds idleTime = broker.faults().idleLinkTime;
    if (idleTime.count() > 0 && SteadyClock::now() - end.lastUse > idleTime && !end.session
        && end.unsettled.empty())
        return refuse(condition::detachForced, "The link was idle for too long.");
    if (end.address.empty())
        return {};
    WEIR_TRY(access.check(end.address));
    if (end.place.entity->isDeleted)
        return broker.router().checkRoom(*end.place.entity);
    if (hasLostSession(end, broker.time()))
        return refuse(condition::sessionLockLost, "The session's lock has expired.");
    return end.role == Role::Messages && pn_link_is_sender(link) ? checkReceivable(end)
                                                                 : Ruling<>();
}

void openLink(pn_link_t *link, const Ruling<LinkEnd> &verdict)
{
    pn_link_set_snd_settle_mode(link, pn_link_remote_snd_settle_mode(link));
    pn_link_set_rcv_settle_mode(link, pn_link_remote_rcv_settle_mode(link));
    const Entity *entity = verdict ? verdict->place.entity : nullptr;
    if (pn_link_is_receiver(link))
        pn_link_set_max_message_size(link,
                                     entity ? entity->maxMessageBytes() : limit::messageBytes);
    if (verdict) {
        pn_terminus_copy(pn_link_source(link), pn_link_remote_source(link));
        pn_terminus_copy(pn_link_target(link), pn_link_remote_target(link));
        if (verdict->holdsSession())
            announceSession(link, *verdict);
        return pn_link_open(link);
    }
    pn_terminus_set_type(pn_link_source(link), PN_UNSPECIFIED);
    pn_terminus_set_type(pn_link_target(link), PN_UNSPECIFIED);
    pn_link_open(link);
    amqp::setCondition(pn_link_condition(link), verdict.error());
    pn_link_close(link);
}

} // namespace weir::sandbox
