#include "core/operations/feeds/stages.h"

#include "core/engine/dedupe/keys/downstream.h"
#include "core/engine/dedupe/keys/key_access.h"
#include "core/operations/feeds/send.h"
#include "core/support/files/key_field.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

namespace weir::feeds {
namespace {

/// The pointer as the shape spells it, if it is there in any letter case.
std::optional<std::string> spellingIn(const json::Node &shape, std::span<const std::string> steps)
{
    if (steps.empty())
        return "";
    const bool isAny = steps.front() == "*";
    for (const json::Node &member : shape.children) {
        if (!isAny && !equalIgnoringCase(member.name, steps.front()))
            continue;
        if (const std::optional<std::string> rest = spellingIn(member, steps.subspan(1)))
            return json::pointerStep(isAny ? steps.front() : member.name) + *rest;
    }
    return std::nullopt;
}

void warnOfIdlePointers(const project::DedupeSettings &stage, const json::Node &shape,
                        std::vector<std::string> &warnings)
{
    for (const std::string &text : stage.ignore) {
        const std::optional<json::Pointer> pointer = json::parsePointer(text);
        if (json::Node copy = shape; !pointer || pointer->empty() || json::erase(copy, *pointer))
            continue;
        const std::optional<std::string> spelling = spellingIn(shape, *pointer);
        warnings.push_back(
            fmt::format("The stage {} ignores {}, which no record of this feed has.{}", stage.name,
                        text, spelling ? " Did you mean " + oneLine(*spelling, 200) + "?" : ""));
    }
}

} // namespace

std::vector<project::DedupeSettings> stagesFedBy(const std::string &entity,
                                                 const project::Project &project)
{
    project::Project busAlone;
    busAlone.entities = project.entities;
    const auto reached = keys::downstreamOf({entity}, busAlone);
    std::vector<project::DedupeSettings> stages = project.dedupeStages;
    std::erase_if(stages, [&](const project::DedupeSettings &stage) {
        return !reached.contains(caseFolded(stage.from))
               && !equalIgnoringCase(dialect::topLevelEntity(stage.from), entity);
    });
    return stages;
}

std::vector<project::DedupeSettings> stagesFedBy(const std::string &entity,
                                                 const workspace::Workspace &workspace,
                                                 const team::Crew &crew)
{
    // The demo says nothing about somebody else's queues.
    if (crew.engines.empty() && !workspace.checkProjectChosen())
        return {};
    project::Project all = crew.outline();
    const auto &own = workspace.project().entities;
    all.entities.insert(all.entities.end(), own.begin(), own.end());
    all.dedupeStages = keys::stagesInSight(workspace, crew);
    return stagesFedBy(entity, all);
}

Result<std::string> pointerIn(const CheckedFeed &checked, const std::string &field)
{
    for (const std::string &text : {field, json::pointerStep(field)}) {
        const std::optional<json::Pointer> pointer = json::parsePointer(text);
        if (!pointer)
            continue;
        if (std::optional<json::Node> copy = checked.shape; !copy || json::erase(*copy, *pointer))
            return text;
        if (const std::optional<std::string> spelling = spellingIn(*checked.shape, *pointer))
            return *spelling;
    }
    return fail(ErrorKind::BadInput, "No record has the field '{}'. There are {}.",
                oneLine(field, 200),
                files::listOfNames(files::fieldNamesOf(checked.shape.value_or(json::Node()))));
}

std::vector<std::string> warningsFor(const CheckedFeed &checked, const project::Project &project,
                                     const std::string &entity)
{
    std::vector<std::string> warnings = checked.warnings;
    const auto needsKeys = [&](const project::DedupeSettings &stage) {
        return equalIgnoringCase(stage.from, entity)
               && (stage.process.empty() || stage.keyFields.empty());
    };
    if (!checked.feed.isKeyed() && std::ranges::any_of(project.dedupeStages, needsKeys))
        warnings.push_back(fmt::format(
            "A dedupe stage reads {}, and dead-letters messages without a process and a key.",
            entity));
    for (const project::DedupeSettings &stage : stagesFedBy(entity, project)) {
        if (checked.shape && checked.messages > 0)
            warnOfIdlePointers(stage, *checked.shape, warnings);
        if (checked.feed.isSnapshot && !stage.deletions)
            warnings.push_back(fmt::format("The stage {} does not have deletions = true, so it "
                                           "will not delete the keys that this snapshot lacks.",
                                           stage.name));
    }
    return warnings;
}

} // namespace weir::feeds
