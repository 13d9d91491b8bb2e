#include "core/bus/sending_link.h"

#include "core/bus/amqp/transaction_command.h"
#include "core/bus/amqp/transfer.h"
#include "core/bus/dialect/address.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"

#include <proton/engine.h>

namespace weir::bus {

SendingLink::SendingLink(Connection &connection, const std::string &address)
    : Link(connection, Direction::Sending, address),
      m_carriesMessages(!address.empty() && address != dialect::tokenNode
                        && !dialect::Address::parse(address).isManagement),
      m_creditsPerSend(connection.layout().creditsPerSend(address))
{
    pn_link_set_snd_settle_mode(link(), PN_SND_UNSETTLED);
}

Result<std::unique_ptr<SendingLink>> SendingLink::open(Connection &connection,
                                                       const std::string &address)
{
    if (!connection.via().empty() && connection.roomForLinks() == 0
        && !dialect::Address::parse(address).isManagement)
        return openVia(connection, connection.via(), address);
    if (address != dialect::tokenNode)
        WEIR_TRY(connection.authorize(address));
    std::unique_ptr<SendingLink> sender(new SendingLink(connection, address));
    WEIR_TRY(sender->attach());
    return sender;
}

Result<std::unique_ptr<SendingLink>> SendingLink::openCoordinator(Connection &connection)
{
    std::unique_ptr<SendingLink> sender(new SendingLink(connection, {}));
    pn_terminus_t *target = pn_link_target(sender->link());
    pn_terminus_set_type(target, PN_COORDINATOR);
    amqp::decodeInto(pn_terminus_capabilities(target),
                     Value::symbol("amqp:local-transactions").encoded());
    WEIR_TRY(sender->attach());
    return sender;
}

Result<std::unique_ptr<SendingLink>>
SendingLink::openVia(Connection &connection, const std::string &via, const std::string &address)
{
    WEIR_TRY(connection.authorize(via));
    WEIR_TRY(connection.authorize(address));
    std::unique_ptr<SendingLink> sender(new SendingLink(connection, via));
    amqp::setEntry(pn_link_properties(sender->link()), dialect::transferDestination,
                   Value::text(address));
    WEIR_TRY(sender->attach());
    return sender;
}

std::size_t SendingLink::maxMessageBytes() const
{
    const std::uint64_t limit = pn_link_remote_max_message_size(link());
    return limit != 0 ? limit : SIZE_MAX;
}

Result<> SendingLink::fits(const Message &message) const
{
    return connection().transport().checkMessage(message, maxMessageBytes());
}

bool SendingLink::hasCredit() const
{
    return pn_link_credit(link()) > 0;
}

Answer SendingLink::transfer(const Message &message, const std::string &transaction)
{
    if (!m_givesPartitionKeys || !dialect::partitionKeyOf(message).empty())
        return sendEncoded(message.encode(), transaction);
    // One key's messages keep their order only within one partition.
    std::string key = dialect::bucketOf(message);
    if (key.empty())
        key = message.field(Message::Field::MessageId).toText();
    Message keyed = message;
    if (!key.empty())
        keyed.setAnnotation(dialect::annotation::partitionKey, Value::text(key));
    return sendEncoded(keyed.encode(), transaction);
}

Answer SendingLink::sendEncoded(std::string bytes, const std::string &transaction)
{
    if (const Result<> state = health(); !state)
        return Answer::of(Failure(state.error()));
    if (m_carriesMessages) {
        if (const Result<> allowed = connection().endpoint().checkWritable(); !allowed)
            return Answer::of(Failure(allowed.error()));
        connection().spend(m_creditsPerSend);
    }
    Answer answer = m_unsent.emplace_back(Unsent{std::move(bytes), transaction}).answer;
    noteCredit();
    return answer;
}

void SendingLink::noteCredit()
{
    static const std::string declare = amqp::TransactionCommand{}.encode();
    for (; !m_unsent.empty() && hasCredit(); m_unsent.pop_front()) {
        auto &[bytes, transaction, answer] = m_unsent.front();
        pn_delivery_t *delivery = amqp::transfer(link(), std::to_string(m_nextTag++), bytes);
        amqp::setOutcome(delivery, {.transaction = std::move(transaction)});
        if (address().empty() && bytes == declare) // The context only marks it.
            pn_delivery_set_context(delivery, this);
        m_unanswered.emplace(delivery, std::move(answer));
    }
}

void SendingLink::handle(pn_delivery_t *delivery)
{
    using Kind = amqp::Outcome::Kind;
    const auto entry = m_unanswered.find(delivery);
    const amqp::Outcome outcome = amqp::remoteOutcome(delivery);
    if (entry == m_unanswered.end()
        || (outcome.kind == Kind::None && !pn_delivery_settled(delivery)))
        return;

    const Answer &answer = entry->second;
    if (outcome.kind == Kind::Accepted && pn_delivery_get_context(delivery))
        answer.resolve(Failure(connection().noteRefusal(
            {dialect::condition::notImplemented,
             "The bus has no transactions: it took a declare for a message."},
            true)));
    else if (outcome.kind == Kind::Accepted || outcome.kind == Kind::Declared)
        answer.resolve(outcome.transaction);
    else if (!outcome.error.name.empty())
        answer.resolve(Failure(connection().noteRefusal(
            outcome.error, address().empty() || pn_delivery_local_state(delivery) != 0)));
    else
        answer.resolve(fail(ErrorKind::Transient, "The bus did not accept a message for {}{}.",
                            address(),
                            outcome.kind == Kind::Released ? ": it found no queue for it" : ""));
    m_unanswered.erase(entry);
    pn_delivery_settle(delivery);
}

void SendingLink::abort(const Error &reason)
{
    for (const auto &entry : std::exchange(m_unanswered, {}))
        entry.second.resolve(Failure(reason));
    for (const Unsent &unsent : std::exchange(m_unsent, {}))
        unsent.answer.resolve(Failure(reason));
}

} // namespace weir::bus
