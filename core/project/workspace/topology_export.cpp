#include "core/project/workspace/topology_export.h"

#include "core/bus/catalog.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/looking.h"
#include "core/support/files/output_file.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

using ExportedEntities = std::map<std::string, dialect::EntitySettings>;

bool hasDeclarableName(const dialect::EntitySettings &entity)
{
    return project::checkName(dialect::topLevelEntity(entity.path), dialect::EntityKind::Queue)
           && (entity.kind != dialect::EntityKind::Subscription
               || project::checkName(entity.path.substr(entity.path.rfind('/') + 1), entity.kind));
}

/// A project forwards only to what it declares, and dead letters only to a queue that keeps them.
void dropUndeclarableForwarding(dialect::EntitySettings &entity, const ExportedEntities &all,
                                std::vector<std::string> &notes)
{
    for (std::string *path : {&entity.forwardTo, &entity.forwardDeadLettersTo}) {
        const auto target = all.find(caseFolded(*path));
        const bool fits = target != all.end()
                          && (path == &entity.forwardTo
                              || (target->second.kind == dialect::EntityKind::Queue
                                  && target->second.forwardTo.empty()));
        if (!path->empty() && !fits)
            notes.push_back(oneLine(fmt::format("{}: its forwarding to {} is left out.",
                                                entity.path, std::exchange(*path, {})),
                                    700));
    }
}

} // namespace

Result<TopologyExport> exportTopology(const Workspace &workspace, const std::string &file,
                                      const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    WEIR_TRY(withRetries(stop, [&] { return catalog->checkListsAll(); }));
    WEIR_ASSIGN(const auto listed, readEntities(workspace, stop));
    TopologyExport result;
    ExportedEntities all;
    for (const dialect::EntityStatus &each : listed) {
        // A project ignores case, and not every bus does.
        if (!hasDeclarableName(each.settings)
            || !all.emplace(caseFolded(each.settings.path), each.settings).second)
            result.notes.push_back(oneLine(each.settings.path, 300)
                                   + " is left out, as a project cannot have that name.");
    }
    result.entities = std::ssize(all);

    std::string text = "# Written by 'weirctl topology export'.\n";
    for (const std::string &note : result.notes)
        text += "# " + note + '\n';
    for (const auto &entry : all) {
        WEIR_ASSIGN(auto definition,
                    withRetries(stop, [&] { return catalog->definitionOf(entry.second); }));
        dialect::EntitySettings &entity = definition.settings;
        dropUndeclarableForwarding(entity, all, result.notes);
        std::vector<dialect::Rule> rules;
        if (entity.kind == dialect::EntityKind::Subscription) {
            WEIR_ASSIGN(rules, withRetries(stop, [&] { return catalog->rules(entity.path); }));
        }
        text += '\n' + project::tableOf(definition, rules, result.notes);
    }
    WEIR_ASSIGN(const auto output, files::OutputFile::create(file));
    output->write(text);
    WEIR_TRY(output->finish());
    if (const auto parsed = project::Project::parse(text, file); !parsed)
        return fail(ErrorKind::Refused, "The file was written, but must be mended by hand. {}",
                    parsed.error().message);
    return result;
}

} // namespace weir::workspace
