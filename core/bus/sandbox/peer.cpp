#include "core/bus/sandbox/peer.h"

#include "core/bus/amqp/transaction_command.h"
#include "core/bus/amqp/transfer.h"
#include "core/bus/dialect/names.h"
#include "core/support/digest.h"

#include "core/bus/sandbox/session_claim.h"
#include <QTcpSocket>
#include <proton/engine.h>

namespace weir::sandbox {
namespace {

using namespace dialect;
using amqp::Outcome;
using Role = LinkEnd::Role;

constexpr int creditWindow = 1000;
constexpr std::size_t maxLinks = 1024;
constexpr std::size_t maxTransferBytes = 16 * limit::messageBytes;
constexpr std::size_t maxUnsentBytes = 512 << 10;
constexpr std::chrono::seconds signInTime(20);

} // namespace

Peer::Peer(std::unique_ptr<QTcpSocket> socket, Surroundings surroundings)
    : m_surroundings(std::move(surroundings)), m_broker(m_surroundings.broker),
      m_access(m_surroundings.identity), m_transactions(m_broker),
      m_driver(amqp::Driver::Role::Server, std::move(socket),
               {[this](pn_event_t *event) { handle(event); }, m_surroundings.requestCommit})
{
    m_driver.setIdleTimeout(m_broker.faults().idleTimeout);
    m_access.guard(m_driver.transport());
    m_driver.read();
}

Peer::~Peer()
{
    for (auto &[link, end] : m_links)
        letGo(end);
}

void Peer::letGo(LinkEnd &end)
{
    releaseClaim(end, m_broker);
    if (m_broker.faults().freesLocksOnDetach && !end.unsettled.empty())
        m_broker.giveBack(end.place, end.tokens(), false);
}

void Peer::committed()
{
    for (const std::function<void()> &step : std::exchange(m_afterCommit, {}))
        step();
    const bool isOpen =
        pn_connection_state(m_driver.connection()) == (PN_LOCAL_ACTIVE | PN_REMOTE_ACTIVE);
    if (isOpen && !m_finished)
        grantSessions();
    for (auto &[link, end] : m_links) {
        if (!isOpen || m_finished)
            break;
        if (pn_link_is_receiver(link) && pn_link_credit(link) <= creditWindow / 2)
            pn_link_flow(link, creditWindow - pn_link_credit(link));
        else if (pn_link_is_sender(link) && end.role == Role::Messages && !end.awaitsSession())
            dispatch(link, end);
    }
    m_driver.flush();
    if (pn_connection_state(m_driver.connection()) & PN_LOCAL_CLOSED) {
        m_driver.finishWriting();
        m_finished = true;
    }
}

void Peer::tick()
{
    m_driver.tick();
    if (!m_access.hasSignedIn() && SteadyClock::now() - m_connectedAt > signInTime)
        return close({condition::unauthorized, "No token was put in time."});

    std::vector<std::pair<pn_link_t *, amqp::Condition>> expired;
    for (const auto &[link, end] : m_links) {
        if (const Ruling<> allowed = reviewLink(link, end, m_broker, m_access); !allowed)
            expired.emplace_back(link, allowed.error());
    }
    for (const auto &[link, reason] : expired)
        detach(link, reason);
}

void Peer::close(const amqp::Condition &reason)
{
    m_afterCommit.clear();
    amqp::setCondition(pn_connection_condition(m_driver.connection()), reason);
    pn_connection_close(m_driver.connection());
    committed();
}

void Peer::handle(pn_event_t *event)
{
    pn_link_t *link = pn_event_link(event);
    switch (pn_event_type(event)) {
    case PN_CONNECTION_REMOTE_OPEN:
        pn_connection_set_container(m_driver.connection(), "weir-sandbox");
        return pn_connection_open(m_driver.connection());
    case PN_CONNECTION_REMOTE_CLOSE:
        m_afterCommit.emplace_back([this] { pn_connection_close(m_driver.connection()); });
        return;
    case PN_SESSION_REMOTE_OPEN:
        return pn_session_open(pn_event_session(event));
    case PN_SESSION_REMOTE_CLOSE:
        return endSession(pn_event_session(event));
    case PN_LINK_REMOTE_OPEN:
        return attach(link);
    case PN_LINK_REMOTE_CLOSE:
    case PN_LINK_REMOTE_DETACH:
        detach(link, {});
        m_afterCommit.emplace_back([link] { pn_link_free(link); });
        return;
    case PN_LINK_FLOW:
        if (const auto entry = m_links.find(link);
            entry != m_links.end() && !pn_link_get_drain(link))
            entry->second.plainCredit = pn_link_credit(link);
        return;
    case PN_DELIVERY:
        if (const auto entry = m_links.find(link); entry != m_links.end())
            pn_link_is_receiver(link) ? receive(pn_event_delivery(event), entry->second)
                                      : settle(pn_event_delivery(event), entry->second);
        return;
    case PN_TRANSPORT_CLOSED:
        m_finished = true;
        return;
    default:
        return;
    }
}

void Peer::attach(pn_link_t *link)
{
    pn_session_t *session = pn_link_session(link);
    if (pn_session_state(session) & PN_LOCAL_CLOSED)
        return;
    const auto isSibling = [session](const auto &entry) {
        return pn_link_session(entry.first) == session;
    };
    if (std::size_t(std::ranges::count_if(m_links, isSibling)) >= limit::linksPerAmqpSession) {
        amqp::setCondition(
            pn_session_condition(session),
            {condition::quotaExceeded, fmt::format("An AMQP session may have at most {} links.",
                                                   limit::linksPerAmqpSession)});
        return pn_session_close(session);
    }
    Ruling<LinkEnd> end = admitLink(link, m_sessions[session], m_broker, m_access);
    if (m_links.size() >= maxLinks)
        end = refuse(condition::quotaExceeded, "A connection may have at most {} links.", maxLinks);
    else if (end && end->role == Role::Coordinator && !m_surroundings.offersTransactions)
        end = refuse(condition::notImplemented, "This bus has no transactions.");
    if (!end || !end->awaitsSession())
        openLink(link, end);
    if (end)
        m_links[link] = std::move(*end);
}

void Peer::grantSessions()
{
    std::erase_if(m_links, [this](const auto &entry) {
        if (!entry.second.awaitsSession())
            return false;
        LinkEnd &end = m_links.at(entry.first);
        const Ruling<bool> granted = tryToGrant(end, m_broker.time());
        if (granted.value_or(true))
            openLink(entry.first, granted.map([&end](bool) { return end; }));
        return !granted;
    });
}

// As on Azure, the link's messages stay locked until their locks run out.
void Peer::detach(pn_link_t *link, const amqp::Condition &reason)
{
    const auto entry = m_links.extract(link);
    if (!entry)
        return;
    LinkEnd &end = entry.mapped();
    if (end.awaitsSession()) // It has had no answer to its attach yet.
        return openLink(link, tl::unexpected(reason));
    if (end.role == Role::Coordinator)
        m_transactions.rollBackAll();
    letGo(end);
    m_afterCommit.emplace_back([link, reason] {
        amqp::setCondition(pn_link_condition(link), reason);
        pn_link_close(link);
    });
}

void Peer::endSession(pn_session_t *session)
{
    for (pn_link_t *link = pn_link_head(m_driver.connection(), 0); link;
         link = pn_link_next(link, 0)) {
        if (pn_link_session(link) == session)
            detach(link, {});
    }
    m_sessions.erase(session);
    m_afterCommit.emplace_back([session] {
        pn_session_close(session);
        pn_session_free(session);
    });
}

void Peer::receive(pn_delivery_t *delivery, LinkEnd &end)
{
    end.lastUse = SteadyClock::now();
    if (pn_delivery_pending(delivery)
        > maxTransferBytes + pn_link_max_message_size(pn_delivery_link(delivery))) {
        amqp::setCondition(
            pn_transport_condition(m_driver.transport()),
            {condition::sizeExceeded, "A message is far larger than the bus takes."});
        pn_transport_close_tail(m_driver.transport());
        return;
    }
    if (!amqp::hasArrived(delivery))
        return;
    if (pn_delivery_aborted(delivery))
        return pn_delivery_settle(delivery);

    Ruling<Outcome> answer = perform(delivery, end);
    if (!answer && m_broker.faults().omitsConditions)
        answer.error().name.clear();
    m_afterCommit.emplace_back([delivery, answer] {
        amqp::setOutcome(delivery, answer ? *answer : Outcome::rejected(answer.error()));
        pn_delivery_settle(delivery);
    });
}

Ruling<Outcome> Peer::perform(pn_delivery_t *delivery, const LinkEnd &end)
{
    const std::string bytes = amqp::takeBytes(delivery);
    const std::string transaction = amqp::remoteOutcome(delivery).transaction;
    if (end.role == Role::Coordinator)
        return coordinate(bytes);
    if (end.role == Role::Messages) {
        WEIR_TRY(accept(bytes, end, transaction));
        return Outcome{Outcome::Kind::Accepted, transaction};
    }
    if (!transaction.empty())
        return refuse(condition::notImplemented,
                      "The sandbox has no management requests in transactions.");
    WEIR_ASSIGN(Reply answer, end.role == Role::Tokens
                                  ? answerTokenRequest(bytes, m_access)
                                  : answerManagementRequest(bytes, m_broker, end.place, m_access));
    if (!answer.isToPeek || !m_broker.faults().ignoresPeeks)
        m_afterCommit.emplace_back([this, answer = std::move(answer)] { reply(answer); });
    return Outcome::accepted();
}

Ruling<> Peer::accept(std::string_view bytes, const LinkEnd &end, const std::string &transaction)
{
    Entity &entity = *end.place.entity;
    std::vector<Message> messages(1);
    WEIR_ASSIGN(messages.front(), orRefuse(Message::parse(bytes), condition::decodeError));
    if (m_driver.frameInHand().beginsBatch()) {
        if (bytes.size() > limit::messageBytes)
            return refuse(condition::sizeExceeded, "The batch is larger than {} bytes.",
                          limit::messageBytes);
        const Message envelope = std::move(messages.front());
        messages.clear();
        for (const std::string_view inner : envelope.dataSections()) {
            WEIR_ASSIGN(messages.emplace_back(),
                        orRefuse(Message::parse(inner), condition::decodeError));
        }
    }
    for (const Message &message : messages)
        WEIR_TRY(m_broker.router().admit(entity, message));
    if (transaction.empty() || end.scope == entity.settings.path || entity.isDeleted)
        WEIR_TRY(m_broker.router().checkRoom(entity));
    WEIR_TRY(m_broker.throttle().charge(std::ssize(messages)));
    for (Message &message : messages) {
        if (transaction.empty())
            m_broker.router().publish(entity, std::move(message));
        else
            WEIR_TRY(m_transactions.addSend(transaction, end.scope, entity, std::move(message)));
    }
    return {};
}

Ruling<Outcome> Peer::coordinate(std::string_view bytes)
{
    using Command = amqp::TransactionCommand;
    if (m_broker.faults().coordinator != Faults::Coordinator::Real)
        return Outcome::accepted();
    const std::optional<Command> command = Command::decode(bytes);
    if (!command)
        return refuse(condition::decodeError, "The message is neither a declare nor a discharge.");
    if (command->kind == Command::Kind::Declare) {
        WEIR_ASSIGN(std::string id, m_transactions.declare());
        return Outcome{Outcome::Kind::Declared, std::move(id)};
    }
    if (command->kind == Command::Kind::RollBack)
        return m_transactions.rollBack(command->transaction).map(Outcome::accepted);
    WEIR_ASSIGN(const auto settlements, m_transactions.commit(command->transaction));
    for (const Transactions::Settlement &settlement : settlements)
        confirm(settlement.token, Outcome::accepted());
    return Outcome::accepted();
}

void Peer::reply(const Reply &reply)
{
    for (auto &[link, end] : m_links) {
        const char *target = pn_terminus_get_address(pn_link_remote_target(link));
        const bool isNamed =
            reply.address == pn_link_name(link) || (target && reply.address == target);
        if (isNamed && pn_link_is_sender(link) && end.role != Role::Messages
            && pn_link_queued(link) < creditWindow) {
            end.lastUse = SteadyClock::now();
            return pn_delivery_settle(amqp::transfer(link, randomBytes(8), reply.bytes));
        }
    }
}

void Peer::dispatch(pn_link_t *link, LinkEnd &end)
{
    Queue &queue = end.place.queue();
    const bool deletesOnSend = pn_link_snd_settle_mode(link) == PN_SND_SETTLED;
    if (pn_link_credit(link) <= 0 || m_driver.unsentBytes() > maxUnsentBytes
        || end.place.entity->isDeleted)
        return;
    // On Azure, credit that comes together with a drain seldom yields a message.
    end.plainCredit = std::min(end.plainCredit, pn_link_credit(link));
    const auto most =
        std::size_t(std::min<std::int64_t>(end.plainCredit, m_broker.throttle().left()));
    const Timestamp until = end.session ? *queue.sessions()->lockEnd(*end.session->id)
                                        : m_broker.time() + end.place.entity->settings.lockDuration;
    std::vector<Queue::Delivery> deliveries =
        end.session ? queue.lockNextOf(*end.session->id, most) : queue.lockNext(most, until);
    std::ignore = m_broker.throttle().charge(std::ssize(deliveries));
    for (auto &[token, message] : deliveries) {
        end.lastUse = SteadyClock::now();
        if (!deletesOnSend)
            message.setAnnotation(annotation::lockedUntil, Value::time(until));
        pn_delivery_t *delivery = amqp::transfer(link, token.tag(), message.encode());
        if (deletesOnSend) {
            pn_delivery_settle(delivery);
            queue.remove(token);
        } else {
            end.unsettled[token] = delivery;
        }
        m_surroundings.requestCommit(); // There may be more than one call gives.
    }
    end.plainCredit -= int(deliveries.size());
    if (end.plainCredit == 0 || (end.session ? deliveries.size() < most : !queue.hasFreeMessages()))
        pn_link_drained(link);
}

void Peer::settle(pn_delivery_t *delivery, LinkEnd &end)
{
    const LockToken token = LockToken::fromTag(amqp::tagOf(delivery));
    const Outcome outcome = amqp::remoteOutcome(delivery);
    if (!end.unsettled.contains(token))
        return;
    if (outcome.kind == Outcome::Kind::None)
        return pn_delivery_settled(delivery) ? confirm(token, {}) : void();

    m_broker.strikeAt(end.place, token, outcome);
    Ruling<> verdict = m_broker.maySettle(end.place, token, outcome);
    if (verdict && !outcome.transaction.empty())
        verdict = m_transactions.addSettlement(outcome.transaction, end.scope,
                                               {end.place, token, outcome});
    if (!verdict)
        return confirm(token, Outcome::rejected(verdict.error()));
    // The delivery stays unsettled, so that it can be settled again after a rollback.
    if (!outcome.transaction.empty())
        return amqp::setOutcome(delivery, {Outcome::Kind::Accepted, outcome.transaction});
    m_broker.settle(end.place, token, outcome);
    // The JavaScript SDK takes an echo of its dead-letter error as a failure.
    confirm(token, m_broker.faults().echoesOutcomes ? outcome : Outcome{outcome.kind});
}

void Peer::confirm(const LockToken &token, const Outcome &outcome)
{
    for (auto &[link, end] : m_links) {
        if (const auto entry = end.unsettled.extract(token)) {
            m_afterCommit.emplace_back([delivery = entry.mapped(), outcome] {
                amqp::setOutcome(delivery, outcome);
                pn_delivery_settle(delivery);
            });
            return;
        }
    }
}

} // namespace weir::sandbox
