#include "core/engine/stage/onward_entities.h"

#include "core/bus/dialect/address.h"
#include "core/bus/route.h"
#include "core/support/text.h"

namespace weir::engine {
namespace {

constexpr std::chrono::minutes waitAfterNoAnswer(10);

void addOnward(const std::string &from, const project::Project &project,
               std::set<std::string> &paths)
{
    std::vector<std::string> known = project.stageInputs();
    for (const dialect::EntitySettings &entity : project.entities)
        known.push_back(entity.path);
    const dialect::EntitySettings *source = project.entity(from);
    for (const std::string &path : known) {
        const bool isNext = (source && equalIgnoringCase(source->forwardTo, path))
                            || (path != dialect::topLevelEntity(path)
                                && equalIgnoringCase(dialect::topLevelEntity(path), from));
        if (isNext && paths.insert(path).second)
            addOnward(path, project, paths);
    }
}

} // namespace

OnwardEntities::OnwardEntities(std::unique_ptr<bus::Catalog> catalog,
                               const project::Project &project, const std::string &destination)
    : m_catalog(std::move(catalog))
{
    addOnward(destination, project, m_paths);
}

Result<> OnwardEntities::look()
{
    for (const std::string &path : m_paths) {
        if (SteadyClock::now() < m_unreadableUntil)
            break;
        const Result<dialect::EntityStatus> status = m_catalog->entity(path);
        if (!status && status.error().kind != ErrorKind::NotFound)
            m_unreadableUntil = SteadyClock::now() + waitAfterNoAnswer;
        if (status && status->isDisabled)
            return Failure(Error{ErrorKind::Refused,
                                 fmt::format("'{}' is disabled, and would miss what is sent now. "
                                             "Enable it, or take it out of the project.",
                                             path),
                                 bus::destinationDown});
    }
    return {};
}

} // namespace weir::engine
