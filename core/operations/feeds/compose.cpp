#include "core/operations/feeds/compose.h"

#include "core/bus/connection.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/sender.h"
#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/project/workspace/workspace.h"
#include "core/support/json/node.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::feeds {

Message Draft::toMessage() const
{

    const char *guessed = json::parse(body) ? "application/json"
                          : isUtf8(body)    ? "text/plain"
                                            : "application/octet-stream";
    Message message = freshMessage(body, guessed);
    if (!id.empty())
        message.setField(Message::Field::MessageId, Value::text(id));
    if (scheduledFor)
        message.setAnnotation(dialect::annotation::scheduledTime, Value::time(*scheduledFor));
    if (timeToLive.count() > 0)
        message.setHeader(Message::HeaderField::TimeToLive,
                          Value::uint32(std::uint32_t(
                              std::min<std::int64_t>(1000 * timeToLive.count(), UINT32_MAX))));
    return message;
}

Result<> sendOne(const workspace::Workspace &workspace, const std::string &entity,
                 const Message &message, const std::string &confirmation,
                 const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkWritable());
    WEIR_TRY(workspace.checkConfirmed(entity, confirmation));
    WEIR_ASSIGN(const auto connection, withRetries(stop, [&] { return workspace.connect(stop); }));
    if (dialect::scheduledTimeOf(message) && !connection->capabilities().sessions)
        return fail(ErrorKind::BadInput, "{} cannot schedule a message.",
                    connection->capabilities().name);
    WEIR_ASSIGN(const auto sender, bus::Sender::open(*connection, entity));
    if (workspace.settingsOf(entity, stop).isPartitioned)
        sender->givePartitionKeys();

    keys::Withdrawals withdrawals(workspace, stop);
    const auto tellStages = [&] {
        return withdrawals.add(message, {{entity}}).and_then([&] { return withdrawals.send(); });
    };
    WEIR_TRY(tellStages());
    WEIR_TRY(connection->await(sender->send(message)));
    connection->close();
    return tellStages();
}

} // namespace weir::feeds
