#include "core/bus/rabbitmq/amqp091/consumer.h"

#include "core/support/text.h"

namespace weir::amqp091 {
namespace {

using namespace std::chrono_literals;

/// With more subscriptions, RabbitMQ 3 would take their messages back in any order.
constexpr std::int64_t mostKeptInOrder = 30;

// When a channel closes, a quorum queue takes its messages back in the order of these names.
std::string subscriptionName(std::uint64_t number)
{
    return fmt::format("weir-{:012}", number);
}

std::uint64_t subscriptionNamed(amqp_bytes_t name)
{
    return QByteArrayView(viewOf(name).substr(viewOf(name).find('-') + 1)).toULongLong();
}

/// As RabbitMQ would have noted it.
void noteDeath(Message &letter, const std::string &queue)
{
    const Value key = letter.annotation("x-routing-key").value_or(Value());
    const Value death =
        mapOf({{"count", Value::int64(1)},
               {"exchange", letter.annotation("x-exchange").value_or(Value())},
               {"queue", Value::text(queue)},
               {"reason", Value::text("rejected")},
               {"routing-keys", Value::fromEncoded(encoding::list({key.encoded()}))},
               {"time", Value::time(now())}},
              Value::text);
    letter.setAnnotation("x-death", Value::fromEncoded(encoding::list({death.encoded()})));
    letter.removeAnnotations(
        {"x-exchange", "x-routing-key", "x-delivery-count", moreRecipientsAnnotation});
    letter.setHeader(Message::HeaderField::TimeToLive, Value());
}

} // namespace

Consumer::Consumer(Client &client, Queue queue, Use use, Handlers handlers)
    : Channel(client), m_client(client), m_queue(std::move(queue)), m_use(use),
      m_handlers(std::move(handlers))
{}

Consumer::~Consumer()
{
    m_wanted = m_lowerLimit = 0;
    Consumer::doChores();
    if (m_use == Use::Holding && Consumer::consumers() > mostKeptInOrder)
        giveBackAll();
}

Result<Channel::Counts> Consumer::count()
{
    const bool isFirst = m_subscription == 0;
    WEIR_ASSIGN(const Counts counts, countsOf(m_queue.name));
    m_others = isFirst ? counts.consumers : m_others;
    return counts;
}

Result<> Consumer::attach()
{
    WEIR_TRY(count());
    subscribe(1);
    WEIR_TRY(count());
    return {};
}

void Consumer::keepWithin(std::size_t most)
{
    constexpr std::size_t slack = 16; // Limits waver, and subscribing is not free.
    if (m_limit > 2 * most + slack)
        m_lowerLimit = std::max<std::size_t>(most - std::min(most, m_unsettled.size()), 1);
}

void Consumer::subscribe(std::size_t limit)
{
    const std::string old = m_limit > 0 ? subscriptionName(m_subscription) : "";
    m_limit = std::min<std::size_t>(limit, UINT16_MAX);
    m_heldByLatest = m_acceptedOfLatest = m_wanted = m_lowerLimit = 0;
    const std::string name = subscriptionName(++m_subscription);
    if (m_limit > 0) {
        const amqp_basic_qos_t prefetch{.prefetch_count = std::uint16_t(m_limit)};
        ask(AMQP_BASIC_QOS_METHOD, &prefetch);
        const amqp_basic_consume_t consuming{.queue = bytesOf(m_queue.name),
                                             .consumer_tag = bytesOf(name)};
        ask(AMQP_BASIC_CONSUME_METHOD, &consuming);
    }
    if (!old.empty()) {
        const amqp_basic_cancel_t cancelling{.consumer_tag = bytesOf(old)};
        const Future<Counts> cancelled = ask(AMQP_BASIC_CANCEL_METHOD, &cancelling);
        if (m_limit == 0)
            m_cancelled = cancelled;
    }
}

// The count leaves out what is on its way to us, which the next answer comes after.
Result<bool> Consumer::fetchAtHand(std::size_t most)
{
    const std::size_t before = arrived;
    for (auto heardAt = SteadyClock::now(); arrived - before < most;) {
        const std::size_t earlier = arrived;
        WEIR_ASSIGN(const Counts counts, count());
        if (counts.ready == 0) {
            WEIR_TRY(count());
            if (arrived == earlier)
                return false;
        } else if (arrived - before < most) {
            if (isFull())
                subscribe(most - (arrived - before));
            const std::size_t expected = std::min(before + most, arrived + counts.ready);
            WEIR_TRY(connection().waitFor(
                [&] { return arrived >= expected || room() == 0 || !health(); }, 100ms));
        }
        if (arrived > earlier)
            heardAt = SteadyClock::now();
        else if (SteadyClock::now() - heardAt > 30s)
            return fail(ErrorKind::Transient, "The bus counts messages in {}, and hands out none.",
                        oneLine(m_queue.name, 300));
    }
    return true;
}

void Consumer::settle(bus::Delivery delivery, const amqp::Outcome &outcome)
{
    const auto tag = std::uint64_t(delivery);
    if (outcome.kind == amqp::Outcome::Kind::Accepted)
        acknowledge(tag);
    else if (outcome.undeliverable)
        deadLetter(tag, outcome.details);
    else
        reject(tag, true);
}

Result<> Consumer::awaitSettlements()
{
    WEIR_TRY(connection().waitUntil([this] { return !isBusy(); }));
    WEIR_TRY(count());
    return {};
}

// A quorum queue goes on counting a subscription for as long as that holds a message.
std::int64_t Consumer::consumers() const
{
    std::set<std::uint64_t> counted;
    if (m_limit > 0)
        counted.insert(m_subscription);
    for (auto each = m_unsettled.begin(); m_queue.isQuorum && each != m_unsettled.end(); ++each)
        counted.insert(each->second.subscription);
    return std::ssize(counted);
}

void Consumer::deadLetter(std::uint64_t tag, const Properties &reasons)
{
    std::optional<Message> &letter = m_unsettled.at(tag).message;
    if (!letter)
        return reject(tag, false);
    noteDeath(*letter, m_queue.name);
    for (const auto &[name, value] : reasons)
        letter->setAnnotation(name, value);
    const Result<Content> content = contentOf(*letter);
    // Sending in another user's name would end the channel, and a copy without it is not exact.
    const Value user = letter->field(Message::Field::UserId);
    if (!content || (!user.isNull() && user != Value::binary(connection().endpoint().keyName)))
        return reject(tag, false);
    if (!m_deadLetters)
        m_deadLetters = std::make_unique<Publisher>(m_client);
    m_deadLettered.emplace_back(tag, m_deadLetters->publish({}, m_queue.deadLetters, *content));
}

void Consumer::acknowledge(std::uint64_t tag)
{
    m_hasAcknowledged = true;
    m_accepted.push_back(tag);
    m_acceptedOfLatest += release(tag) ? 1 : 0;
}

void Consumer::reject(std::uint64_t tag, bool requeues)
{
    const amqp_basic_reject_t rejection{tag, requeues};
    send(AMQP_BASIC_REJECT_METHOD, &rejection);
    release(tag);
}

bool Consumer::release(std::uint64_t tag)
{
    const auto entry = m_unsettled.extract(tag);
    const bool isOfLatest = entry && entry.mapped().subscription == m_subscription;
    m_heldByLatest -= isOfLatest ? 1 : 0;
    return isOfLatest;
}

void Consumer::handle(amqp_method_number_t method, const void *arguments, Content &&content)
{
    if (method == AMQP_BASIC_CANCEL_METHOD)
        return connection().failWith(
            {ErrorKind::Transient,
             fmt::format("The bus has stopped handing out the messages of {}.",
                         oneLine(m_queue.name, 300))});
    if (method != AMQP_BASIC_DELIVER_METHOD)
        return;
    const auto &delivery = *static_cast<const amqp_basic_deliver_t *>(arguments);
    Result<Message> message = messageOf(content);
    if (message) {
        message->setAnnotation("x-exchange", Value::text(viewOf(delivery.exchange)));
        message->setAnnotation("x-routing-key", Value::text(viewOf(delivery.routing_key)));
    }
    Unsettled &unsettled =
        m_unsettled[delivery.delivery_tag] = {subscriptionNamed(delivery.consumer_tag)};
    if (message && !m_queue.deadLetters.empty())
        unsettled.message = *message;
    m_heldByLatest += unsettled.subscription == m_subscription ? 1 : 0;
    ++arrived;
    m_handlers.arrival(*this, bus::Delivery(delivery.delivery_tag), std::move(message),
                       content.properties.size() + content.body.size());
}

void Consumer::doChores()
{
    for (; !m_deadLettered.empty() && m_deadLettered.front().second.ready();
         m_deadLettered.pop_front()) {
        const auto &[tag, answer] = m_deadLettered.front();
        answer.result() ? acknowledge(tag) : reject(tag, false);
    }
    // A quorum queue takes back what is on its way to a subscription that ends, and hands that out
    // again behind later messages. Only a full one has nothing on its way.
    if ((m_wanted > 0 || m_lowerLimit > 0) && isFull())
        subscribe(m_lowerLimit > 0 ? m_lowerLimit : m_unsettled.size() + credit());
    // One acknowledgement covers all that lie before the oldest message in hand.
    std::ranges::sort(m_accepted);
    const std::uint64_t oldest = m_unsettled.empty() ? UINT64_MAX : m_unsettled.begin()->first;
    for (auto each = m_accepted.begin(); each != m_accepted.end(); ++each) {
        const amqp_basic_ack_t ack{*each, *each < oldest};
        if (each + 1 == m_accepted.end() || each[1] > oldest)
            send(AMQP_BASIC_ACK_METHOD, &ack);
    }
    m_accepted.clear();
    m_acceptedOfLatest = 0;
}

void Consumer::giveBackAll()
{
    subscribe(0);
    for (auto each = m_unsettled.begin(); each != m_unsettled.end(); ++each) {
        const auto next = std::next(each);
        const amqp_basic_nack_t nack{each->first, 1, 1};
        if (next == m_unsettled.end() || next->second.subscription != each->second.subscription)
            send(AMQP_BASIC_NACK_METHOD, &nack);
    }
    m_unsettled.clear();
}

// A channel that is ahead of a quorum queue keeps acknowledgements back, and drops them if it
// closes. The queue counts a subscription until it has had the last of them.
void Consumer::prepareToClose()
{
    subscribe(0);
    doChores();
    const bool mustWait = m_queue.isQuorum && m_hasAcknowledged;
    if (m_use == Use::Holding && (mustWait || consumers() > mostKeptInOrder))
        giveBackAll();
    for (const auto end = SteadyClock::now() + 3s; mustWait && SteadyClock::now() < end;) {
        const Result<Counts> counts = count();
        if (!counts || counts->consumers <= m_others + consumers())
            return;
        if (m_use == Use::Holding) // Some may have crossed the end of their subscription.
            giveBackAll();
    }
}

} // namespace weir::amqp091
