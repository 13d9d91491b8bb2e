#include "core/bus/sandbox/planting.h"

#include "core/bus/sandbox/broker.h"

namespace weir::sandbox {

Result<> plantDeadLetters(const std::string &storePath,
                          const std::vector<dialect::EntitySettings> &entities,
                          const std::function<std::optional<PlantedLetter>()> &next)
{
    WEIR_ASSIGN(const auto store, Store::open(storePath));
    WEIR_ASSIGN(const auto broker, Broker::load(*store, now, entities));
    while (const std::optional<PlantedLetter> letter = next()) {
        const Ruling<Place> main = broker->find({letter->entity});
        if (!main || main->entity->queues.empty())
            return fail(ErrorKind::NotFound, "{} is no queue or subscription.", letter->entity);
        Place{main->entity, letter->subQueue}.queue().put(
            main->queue().number(letter->message, letter->enqueued));
    }
    return broker->commit();
}

} // namespace weir::sandbox
