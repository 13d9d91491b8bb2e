#include "core/bus/rabbitmq/delivery_limit.h"

#include "core/bus/dialect/address.h"
#include "core/bus/queue_queries.h"
#include "core/bus/rabbitmq/amqp091/publisher.h"
#include "core/bus/rabbitmq/queue_settings.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/sources.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/route.h"
#include "core/message/frameworks.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

/// A letter comes back once or twice in a pass that reads it in its own protocol.
constexpr std::int64_t returnsInAPass = 2;
/// A look, then the count and the renewal before the next, and one crash.
constexpr std::int64_t lowestLimit = 2 * returnsInAPass + 1;

// A binding that no message takes warns every desk, without a look.
constexpr const char *markExchange = "amq.direct";
constexpr const char *unrenewableMark = "weir.unrenewable";

Failure unrenewable(const std::string &node)
{
    return fail(
        ErrorKind::Refused,
        "{} has a letter that Weir cannot copy, so each further look would use up its deliveries. "
        "Give the queue a policy with delivery-limit -1. If that letter is gone, remove the "
        "queue's binding {} instead.",
        oneLine(nameAt(node), 300), unrenewableMark);
}

// Not from the survey, as AMQP 1.0 shows a binding without the management API too.
bool isMarkedUnrenewable(RabbitNode &node, const std::string &queue)
{
    const auto marks = node.bindings({markExchange, queue, unrenewableMark});
    return marks && !marks->empty();
}

bool holdsFailedMessages(const Survey &survey, const std::string &name, const std::string &address)
{
    const auto leadsHere = [&name](const auto &entry) {
        const DeadLetterRoute &route = entry.second.deadLetters;
        return route.queue == name && route.kind != DeadLetterRoute::Kind::Retried;
    };
    return dialect::Address::parse(address).subQueue == dialect::SubQueue::DeadLetters
           || frameworks::isErrorQueueName(name) || std::ranges::any_of(survey.queues, leadsHere);
}

/// As in a queue of Weir's own. A policy that AMQP does not show could lower the limit, but what
/// reaches it then becomes a dead letter.
bool keepsWhatReachesItsLimit(RabbitNode &node, const Survey::Queue &queue)
{
    const auto letters = queue.setting("dead-letter-routing-key");
    return queue.deliveryLimit(std::nullopt) && queue.setting("dead-letter-exchange") == ""
           && queue.setting("dead-letter-strategy") == "at-least-once" && letters
           && node.queue(queueNode(*letters));
}

/// Goes through a queue on a connection of its own, whose end gives back what it has left.
class RenewingPass
{
public:
    RenewingPass(bus::Connection &parent, const bus::Transport &transport, std::string node)
        : m_parent(parent), m_transport(transport), m_node(std::move(node))
    {}

    /// Renews up to `most` letters that have come back at least so often. Gives the highest count
    /// of the others.
    Result<std::int64_t> run(std::int64_t fromReturns, std::int64_t most)
    {
        bus::Endpoint endpoint = m_parent.endpoint();
        endpoint.transport = &m_transport;
        WEIR_ASSIGN(const auto connection, bus::Connection::open(endpoint, m_parent.options()));
        const Result<> outcome = renewAll(*connection, fromReturns, most);
        connection->close();
        m_source.reset();
        WEIR_TRY(bus::awaitSoleUse(m_parent, m_node));
        if (m_hasMetUnrenewable) {
            WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(m_parent));
            std::ignore = node->bind({markExchange, m_node, unrenewableMark});
            return unrenewable(m_node);
        }
        return outcome.map([this] { return m_highest; });
    }

private:
    struct Letter
    {
        bus::Source *source;
        bus::Delivery delivery;
        Message message;
    };

    Result<> renewAll(bus::Connection &connection, std::int64_t fromReturns, std::int64_t most)
    {
        constexpr std::size_t step = 100;
        WEIR_ASSIGN(const auto sender, bus::Sender::open(connection, m_node));
        m_most = most;
        const auto sort = [this, fromReturns](bus::Source &source, bus::Delivery delivery,
                                              Result<Message> message, std::size_t) {
            m_hasMetUnrenewable = m_hasMetUnrenewable || !message;
            const std::int64_t returns = message ? returnsOf(*message) : 0;
            if (message && returns >= fromReturns && m_most-- > 0)
                m_worn.push_back({&source, delivery, std::move(*message)});
            else
                m_highest = std::max(m_highest, returns);
        };
        WEIR_ASSIGN(m_source, openForHolding(connection, m_node,
                                             {sort, [](auto...) {}, [](auto &, auto &) {}}));
        for (bool hasMore = true; hasMore && m_most > 0;) {
            WEIR_ASSIGN(hasMore, m_source->fetchAtHand(std::min<std::size_t>(step, m_most)));
            while (!m_worn.empty())
                WEIR_TRY(renew(connection, *sender, std::exchange(m_worn, {})));
        }
        WEIR_TRY(renew(connection, *sender, std::exchange(m_worn, {})));
        return m_source->awaitSettlements();
    }

    Result<> renew(bus::Connection &connection, bus::Sender &sender, std::vector<Letter> letters)
    {
        std::vector<bus::Answer> answers;
        for (Letter &letter : letters) {
            letter.message.removeAnnotations({"x-delivery-count", "x-acquired-count", "x-exchange",
                                              "x-routing-key", amqp091::moreRecipientsAnnotation,
                                              unverifiedAnnotation});
            // It fitted before the broker added these.
            if (!sender.fits(letter.message))
                letter.message.removeAnnotations(brokerAnnotations());
            answers.push_back(sender.send(letter.message));
        }
        WEIR_TRY(connection.waitUntil([&] { return bus::allReady(answers); }));
        for (std::size_t i = 0; i < letters.size(); ++i) {
            if (answers[i].result()) {
                letters[i].source->settle(letters[i].delivery, amqp::Outcome::accepted());
                letters[i].source->forget(letters[i].delivery);
            } else if (bus::isAboutTheMessage(answers[i].result().error()) && connection.isOpen()) {
                m_hasMetUnrenewable = true;
                answers[i] = bus::Answer::of("");
            }
        }
        return bus::firstFailure(answers);
    }

    bus::Connection &m_parent;
    const bus::Transport &m_transport;
    std::string m_node;
    std::unique_ptr<bus::Source> m_source; ///< It must last until its connection has closed.
    std::vector<Letter> m_worn;
    std::int64_t m_most = 0;
    std::int64_t m_highest = 0;
    bool m_hasMetUnrenewable = false;
};

/// A missing right or a broker's alarm must show before any letter is taken.
Result<> checkMayPublish(RabbitNode &node, bus::Connection &connection)
{
    WEIR_ASSIGN(amqp091::Client * client, node.client());
    amqp091::Publisher publisher(*client);
    WEIR_ASSIGN(const amqp091::Content nothing, amqp091::contentOf({}));
    const bus::Answer returned = publisher.publish({}, {}, nothing);
    WEIR_TRY(connection.waitUntil([&] { return returned.ready(); }));
    return publisher.health();
}

} // namespace

std::optional<std::int64_t> usualDeliveryLimit(const bus::Connection &connection)
{
    return connection.product().starts_with("RabbitMQ 3") ? std::nullopt : std::optional(20);
}

Result<std::optional<std::int64_t>> limitOnHolding(bus::Connection &connection,
                                                   const std::string &address)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const RabbitQueue queue, node->queue(connection.nodeOf(address)));
    if (queue.isAutoDelete)
        return fail(
            ErrorKind::Refused,
            "{} is an auto-delete queue, so the end of a look could delete it with its messages.",
            oneLine(address, 300));
    if (queue.type == "classic")
        return std::nullopt;
    const auto refuse = [&](std::string_view cause) {
        return fail(ErrorKind::Refused,
                    "{} {} a {} queue, where each look counts as a delivery and could delete its "
                    "messages. {}",
                    oneLine(address, 300), queue.type.empty() ? "may be" : "is",
                    queue.type.empty() ? "quorum" : queue.type, cause);
    };
    WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::seconds(1)));
    const std::string name = nameAt(connection.nodeOf(address));
    if (queue.type == "stream")
        return fail(ErrorKind::Refused, "{} is a stream, and Weir reads only queues.",
                    oneLine(address, 300));
    Survey::Queue listed =
        survey && survey->queues.contains(name) ? survey->queues.at(name) : queue.withoutPolicy();
    if (survey && !listed.showsPolicy) {
        WEIR_ASSIGN(listed, queueWithPolicy(connection, name));
    }
    const bool isTaking = connection.purpose() == bus::Purpose::Taking;
    if (!listed.showsPolicy && !(isTaking && keepsWhatReachesItsLimit(*node, listed)))
        return refuse("Only RabbitMQ's management API shows its limit. Name that in the URL: "
                      "?management=http://HOST:PORT");
    const std::optional<std::int64_t> limit = listed.deliveryLimit(usualDeliveryLimit(connection));
    if (!limit)
        return limit;
    if (!isTaking && !holdsFailedMessages(*survey, name, address))
        return refuse("Weir looks at a live one only if it has no delivery limit.");
    if (isMarkedUnrenewable(*node, connection.nodeOf(address)))
        return unrenewable(connection.nodeOf(address));
    if (connection.endpoint().isReadOnly)
        return refuse(
            "Weir prevents that by putting back fresh copies, which a read-only profile cannot.");
    if (*limit < lowestLimit || listed.setting("max-length") || listed.setting("max-length-bytes"))
        return refuse(fmt::format("Weir prevents that by putting back fresh copies, which needs a "
                                  "delivery limit of at least {} and no max-length.",
                                  lowestLimit));
    return limit;
}

// The count goes by AMQP 0-9-1, in which a letter at its limit most likely was published: it can be
// read only once more.
Result<> renewWornLetters(bus::Connection &connection, const std::string &address,
                          std::int64_t limit)
{
    const std::string queue = connection.nodeOf(address);
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const RabbitQueue before, node->queue(queue));
    WEIR_TRY(checkMayPublish(*node, connection));
    const Result<std::int64_t> highest =
        RenewingPass(connection, version3(), queue).run(limit - 1, INT64_MAX);
    if (!highest && highest.error().condition != amqp091::internalError)
        return Failure(highest.error());
    if (highest && *highest + lowestLimit + limit / 4 <= limit)
        return {};
    // All of them, so that they keep their order. The count has given each a return, which tells it
    // from a fresh copy.
    WEIR_TRY(RenewingPass(connection, connection.transport(), queue).run(1, before.ready));
    return {};
}

} // namespace weir::rabbitmq
