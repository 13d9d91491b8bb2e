#include "core/bus/dialect/layout.h"

#include "core/bus/dialect/replay_rule.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::dialect {

const EntitySettings *Layout::entity(std::string_view path) const
{
    const auto found = std::ranges::find_if(entities, [path](const EntitySettings &entity) {
        return equalIgnoringCase(entity.path, path);
    });
    return found == entities.end() ? nullptr : &*found;
}

std::vector<EntitySettings> Layout::topology() const
{
    std::vector<EntitySettings> wanted = entities;
    for (EntitySettings &settings : wanted) {
        if (addressable.contains(settings.path))
            settings.filter = withReplayRule(settings.filter, settings.path);
    }
    return wanted;
}

Address Layout::spelt(const std::string &address) const
{
    Address parsed = Address::parse(address);
    if (const EntitySettings *declared = entity(parsed.entity))
        parsed.entity = declared->path;
    return parsed;
}

int Layout::creditsPerSend(const std::string &path) const
{
    return 1 + int(std::ranges::count_if(entities, [&path](const EntitySettings &each) {
               return each.kind == EntityKind::Subscription
                      && equalIgnoringCase(topLevelEntity(each.path), path);
           }));
}

} // namespace weir::dialect
