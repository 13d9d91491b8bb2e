#include "core/bus/rabbitmq/queue_removal.h"

#include "core/bus/queue_queries.h"
#include "core/bus/rabbitmq/amqp091/client.h"
#include "core/bus/rabbitmq/management_api.h"
#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/queue_settings.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

/// Empty if no other queue's dead letters end in the target.
std::string otherSourceOf(const Survey *survey, const std::string &target, const std::string &name)
{
    if (!survey)
        return {};
    for (const auto &[other, queue] : survey->queues) {
        if (other != name && queue.deadLetters.queue == target
            && queue.deadLetters.kind != DeadLetterRoute::Kind::Retried)
            return other;
    }
    return {};
}

struct DoomedQueue
{
    std::string name;
    RabbitQueue facts;
};

/// The entity's own comes first. Fails if one of them must stay.
Result<std::vector<DoomedQueue>> queuesGoingWith(bus::Connection &connection,
                                                 const std::string &path)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    const std::string name = nameAt(connection.nodeOf(path));
    WEIR_ASSIGN(const DeadLetterRoute route, node->deadLetterRoute(path));
    WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::seconds(2)));
    if (const std::string other = otherSourceOf(survey, name, name); !other.empty())
        return fail(ErrorKind::Refused, "The dead letters of {} go to it. Change that first.",
                    oneLine(other, 300));
    std::vector<DoomedQueue> all{{name}};
    if (route.kind == DeadLetterRoute::Kind::Own && route.queue == name + ".dlq"
        && otherSourceOf(survey, route.queue, name).empty())
        all.push_back({route.queue});
    for (DoomedQueue &queue : all) {
        // Weir's own last reading may take a moment to end.
        const Result<> unused = bus::awaitSoleUse(connection, queueNode(queue.name));
        WEIR_ASSIGN(queue.facts, node->queue(queueNode(queue.name)));
        if (queue.facts.consumers > 0)
            return fail(ErrorKind::Refused, "{} has {} attached, which must stop first.",
                        oneLine(queue.name, 300), counted(queue.facts.consumers, "consumer"));
        WEIR_TRY(unused);
        if (queue.facts.type == "stream")
            return fail(ErrorKind::Refused, "{} is a stream, whose messages Weir cannot save.",
                        oneLine(queue.name, 300));
    }
    return all;
}

// Only a classic queue can be deleted on a condition, and only over AMQP 0-9-1.
Result<> removeDoomed(RabbitNode &node, const DoomedQueue &queue)
{
    if (queue.facts.type != "classic")
        return node.remove(queueNode(queue.name));
    WEIR_ASSIGN(amqp091::Client * client, node.client());
    const amqp_queue_delete_t request{
        .queue = amqp091::bytesOf(queue.name), .if_unused = 1, .if_empty = 1};
    WEIR_TRY(amqp091::Channel(*client).call(AMQP_QUEUE_DELETE_METHOD, &request));
    return {};
}

} // namespace

Result<dialect::EntityStatus> planQueueRemoval(bus::Connection &connection,
                                               dialect::EntityStatus entity)
{
    const std::string &path = entity.settings.path;
    if (!hasQueue(entity.settings))
        return fail(ErrorKind::Refused, "{} has no queue, and on RabbitMQ Weir deletes only those.",
                    path);
    // Where the API does not answer, only a project can say what the queue was.
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::seconds(2)));
    if (survey || !connection.layout().entity(path))
        WEIR_TRY(queueWithPolicy(connection, nameAt(connection.nodeOf(path))));
    WEIR_ASSIGN(const std::vector<DoomedQueue> all, queuesGoingWith(connection, path));
    entity.counts = {.active = all.front().facts.ready,
                     .deadLetters = all.size() > 1 ? all.back().facts.ready : 0};
    return entity;
}

Result<> removeEmptyQueue(bus::Connection &connection, const std::string &path)
{
    WEIR_TRY(connection.endpoint().checkWritable());
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const std::vector<DoomedQueue> all, queuesGoingWith(connection, path));
    WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::hours(1)));
    // The entity's own is counted last, just before it goes.
    for (auto queue = all.rbegin(); queue != all.rend(); ++queue) {
        WEIR_ASSIGN(const RabbitQueue last, node->queue(queueNode(queue->name)));
        if (last.ready + last.consumers > 0)
            return fail(ErrorKind::Refused, "{} is still in use. Stop its senders and consumers.",
                        oneLine(queue->name, 300));
    }
    WEIR_TRY(removeDoomed(*node, all.front()));
    // A later queue of this name should not inherit its policy, but only a policymaker can remove
    // that.
    const std::string &name = all.front().name;
    if (survey && survey->queues.contains(name)
        && survey->queues.at(name).policyName == ownPolicyOf(name))
        std::ignore =
            removePolicy(connection.endpoint(), ownPolicyOf(name), connection.options().stop);
    // One that has just got a letter stays, and shows as a queue of its own.
    if (all.size() > 1)
        std::ignore = removeDoomed(*node, all.back());
    return {};
}

} // namespace weir::rabbitmq
