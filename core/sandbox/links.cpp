#include "core/sandbox/links.h"

#include "core/amqp/transfer.h"
#include "core/dialect/names.h"
#include "core/sandbox/access.h"
#include "core/sandbox/transactions.h"

#include <proton/engine.h>

namespace weir::sandbox {
namespace {

using namespace dialect;
using Role = LinkEnd::Role;

std::string addressOf(pn_link_t *link)
{
    const char *address = pn_terminus_get_address(
        pn_link_is_sender(link) ? pn_link_remote_source(link) : pn_link_remote_target(link));
    return pathOf(address ? address : "");
}

std::optional<std::string> sendViaDestination(pn_link_t *link)
{
    pn_data_t *properties = pn_link_remote_properties(link);
    for (const auto &[name, value] :
         propertiesOf(properties ? amqp::encodedFrom(properties) : "")) {
        if (name == transferDestination)
            return value.toText();
    }
    return std::nullopt;
}

Ruling<> checkReceivable(Place place)
{
    const EntitySettings &settings = place.entity->settings;
    if (settings.kind == EntityKind::Topic)
        return refuse(condition::notAllowed,
                      "'{}' is a topic; receive from one of its subscriptions.", settings.path);
    if (place.subQueue != SubQueue::Main)
        return {};
    if (!settings.forwardTo.empty())
        return refuse(condition::notAllowed,
                      "'{}' forwards its messages to '{}', so it cannot be read.", settings.path,
                      settings.forwardTo);
    if (settings.requiresSession)
        return refuse(condition::notAllowed,
                      "'{}' needs a session receiver, which the sandbox does not have.",
                      settings.path);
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

Ruling<LinkEnd> admitLink(pn_link_t *link, SessionState &session, Broker &broker,
                          const Access &access)
{
    const bool isFirst = !std::exchange(session.hasLinks, true);
    if (pn_terminus_get_type(pn_link_remote_target(link)) == PN_COORDINATOR) {
        session.isCrossEntity = session.isCrossEntity || isFirst;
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
        end.role = Role::Management;
        return end;
    }

    const bool clientReceives = pn_link_is_sender(link);
    if (const auto destination = clientReceives ? std::nullopt : sendViaDestination(link)) {
        WEIR_TRY(access.check(*destination));
        WEIR_ASSIGN(end.place, broker.find(Address::parse(*destination)));
    }
    WEIR_TRY(clientReceives ? checkReceivable(end.place) : checkSendable(end.place));

    if (session.isCrossEntity) {
        if (address.subQueue != SubQueue::Main
            && broker.faults().deadLetterTransactions == Faults::Refusal::OnAttach)
            return refuse(condition::notAllowed,
                          "Transactions cannot pass through a dead-letter queue.");
        if (session.via.empty())
            session.via = end.scope;
        if (clientReceives && end.scope != session.via)
            return spansEntities(session.via, end.scope);
        end.scope = session.via;
    }
    return end;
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
        return pn_link_open(link);
    }
    pn_terminus_set_type(pn_link_source(link), PN_UNSPECIFIED);
    pn_terminus_set_type(pn_link_target(link), PN_UNSPECIFIED);
    pn_link_open(link);
    amqp::setCondition(pn_link_condition(link), verdict.error());
    pn_link_close(link);
}

} // namespace weir::sandbox
