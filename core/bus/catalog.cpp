#include "core/bus/catalog.h"

#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::workspace {

using dialect::EntityKind;

Result<std::unique_ptr<Catalog>> Catalog::open(const Workspace &workspace,
                                               const std::stop_token &stop)
{
    WEIR_ASSIGN(const dialect::BusKind kind, workspace.kind(stop));
    if (kind == dialect::BusKind::Plain)
        return fail(ErrorKind::Refused,
                    "A plain AMQP 1.0 broker neither lists nor counts its entities, and Weir "
                    "cannot create them. Use the broker's own tools.");
    return (kind == dialect::BusKind::RabbitMq ? rabbitCatalog : atomCatalog)(workspace, stop);
}

Catalog::Settings settingsOf(const dialect::EntitySettings &entity)
{
    const auto path = [](const std::string &text) {
        return text.empty() ? "none" : caseFolded(text);
    };
    const auto flag = [](bool isSet) { return isSet ? "true" : "false"; };
    Catalog::Settings settings;
    if (entity.kind != EntityKind::Topic)
        settings = {{"max_deliveries", std::to_string(entity.maxDeliveries)},
                    {"lock_seconds", std::to_string(entity.lockDuration.count())},
                    {"sessions", flag(entity.requiresSession)},
                    {"time_to_live_seconds", std::to_string(entity.timeToLive.count())},
                    {"dead_letter_expired", flag(entity.deadLettersExpired)},
                    {"forward_to", path(entity.forwardTo)},
                    {"forward_dead_letters_to", path(entity.forwardDeadLettersTo)}};
    if (entity.kind != EntityKind::Subscription) {
        settings["duplicate_window_seconds"] = std::to_string(entity.duplicateWindow.count());
        settings["max_message_kilobytes"] = std::to_string(entity.maxMessageKilobytes);
        settings["partitioned"] = flag(entity.isPartitioned);
    }
    return settings;
}

} // namespace weir::workspace
