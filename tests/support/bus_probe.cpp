#include "tests/support/bus_probe.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/route.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/operations/feeds/publisher.h"
#include "core/project/workspace/looking.h"
#include "tests/support/testing.h"

namespace weir::testing {

void send(const workspace::Workspace &workspace, const std::string &entity,
          const std::vector<Message> &messages)
{
    feeds::Publisher publisher(workspace, entity, {});
    for (const Message &message : messages)
        must(publisher.publish(message));
    must(publisher.flush());
}

std::vector<Message> peekAll(const workspace::Workspace &workspace, const std::string &address)
{
    std::vector<Message> messages;
    const auto keep = [&messages](Message &message) {
        messages.push_back(std::move(message));
        return true;
    };
    must(workspace::peek(workspace, address, INT64_MAX, keep, {}));
    return messages;
}

std::vector<Message> takeAll(const workspace::Workspace &workspace, const std::string &address)
{
    const auto route =
        must(bus::Route::open(must(workspace.connect({})),
                              {.from = address, .wantsTransactions = false, .needsSoleUse = true}));
    std::vector<Message> messages;
    for (bool hasMore = true; hasMore;) {
        const Result<bool> fetched = route->receiver().fetchAtHand(1000);
        if (!fetched && dialect::isRoutine(fetched.error())) { // RabbitMQ needs its other protocol.
            route->close();
            std::ranges::move(takeAll(workspace, address), std::back_inserter(messages));
            return messages;
        }
        hasMore = must(fetched);
        for (bus::Received &received : route->receiver().take(SIZE_MAX)) {
            route->receiver().settle(received.lock, bus::settlement::complete());
            messages.push_back(std::move(received.message));
        }
    }
    route->close();
    return messages;
}

dialect::EntityCounts countsOf(const workspace::Workspace &workspace, const std::string &entity)
{
    for (const auto &[settings, counts, isDisabled] :
         must(workspace::readEntities(workspace, {}))) {
        if (settings.path == entity)
            return counts;
    }
    giveUp("the bus does not list " + entity);
}

Message keyed(const std::string &key, std::string_view body)
{
    return feeds::keyedMessage({"P", key}, body);
}

std::vector<Message> snapshotOf(const std::string &id, const Texts &rows)
{
    std::vector<Message> messages;
    for (const std::string &row : rows) {
        const std::size_t sign = row.find('=');
        messages.push_back(keyed(row.substr(0, sign), row.substr(sign + 1)));
        messages.back().setProperty("WeirSnapshot", Value::text(id));
    }
    messages.back().setProperty("WeirFeedSize", Value::int64(std::ssize(rows)));
    return messages;
}

Texts backendAfter(const std::vector<Message> &outputs)
{
    std::map<std::string, std::string> contents;
    for (const Message &output : outputs) {
        if (output.propertyText("WeirChange") == "deleted")
            contents.erase(output.propertyText("PrimaryKey"));
        else if (output.propertyText("IsDuplicate") == "FALSE")
            contents[output.propertyText("PrimaryKey")] = output.body().bytes;
    }
    Texts rows;
    for (const auto &[key, body] : contents)
        rows.push_back(fmt::format("{}={}", key, body));
    return rows;
}

std::string propertyOf(const Message &message, const char *name)
{
    return message.property(name).value_or(Value::text("(missing)")).toText();
}

std::string idOf(const Message &message)
{
    return message.field(Message::Field::MessageId).toText();
}

Texts bodiesOf(const std::vector<Message> &messages)
{
    Texts bodies;
    for (const Message &message : messages)
        bodies.push_back(message.body().bytes);
    return bodies;
}

Texts propertiesOf(const std::vector<Message> &messages, const char *name)
{
    Texts values;
    for (const Message &message : messages)
        values.push_back(propertyOf(message, name));
    return values;
}

} // namespace weir::testing
