#include "core/engine/dedupe/keys/downstream.h"

#include "core/support/text.h"

namespace weir::keys {

std::map<std::string, Bodies> downstreamOf(const std::vector<std::string> &entities,
                                           const project::Project &project)
{
    std::map<std::string, Bodies> reached;
    std::vector<std::pair<std::string, Bodies>> open;
    open.reserve(entities.size());
    for (const std::string &entity : entities)
        open.emplace_back(entity, Bodies::Unchanged);
    while (!open.empty()) {
        const auto [path, bodies] = std::move(open.back());
        open.pop_back();
        if (path.empty())
            continue;
        const auto [known, isNew] = reached.try_emplace(caseFolded(path), bodies);
        if (!isNew && std::exchange(known->second, std::max(known->second, bodies)) >= bodies)
            continue;
        for (const dialect::EntitySettings &entity : project.entities) {
            if (entity.path == path)
                open.insert(open.end(),
                            {{entity.forwardTo, bodies}, {entity.forwardDeadLettersTo, bodies}});
            else if (dialect::topLevelEntity(entity.path) == path)
                open.emplace_back(entity.path, bodies);
        }
        for (const project::DedupeSettings &stage : project.dedupeStages) {
            if (stage.from == path)
                open.emplace_back(stage.to, bodies);
        }
        for (const project::ConsumerSettings &consumer : project.consumers) {
            const std::string &handler = consumer.handler.name;
            const bool keepsBody =
                handler == "forward" || handler == "validate" || handler == "index";
            if (consumer.from == path)
                open.emplace_back(consumer.to, keepsBody ? bodies : Bodies::MayDiffer);
        }
    }
    return reached;
}

} // namespace weir::keys
