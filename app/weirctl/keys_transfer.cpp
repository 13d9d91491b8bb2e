#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/operations/keys/transfer.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

Result<keys::Transfer> transferFor(const Invocation &invocation, const std::string &stage,
                                   ProgressBar &status)
{
    std::vector<std::string> names;
    const auto &stages = invocation.workspace->project().dedupeStages;
    for (const project::DedupeSettings &settings : stages) {
        if (settings.name == stage || (stage.empty() && stages.size() == 1))
            return keys::Transfer{{*invocation.workspace, settings},
                                  [&status](std::int64_t keys) {
                                      status.show(keys, 0, [keys] { return counted(keys, "key"); });
                                  },
                                  invocation.stop};
        names.push_back(settings.name);
    }
    if (names.empty())
        return fail(ErrorKind::BadInput, "The project has no dedupe stage.");
    return fail(ErrorKind::BadInput, "Name one of the project's dedupe stages with --stage: {}.",
                joined(names, ", "));
}

} // namespace

Result<> exportKeysCommand(const Invocation &invocation, const KeyTransferArguments &arguments)
{
    ProgressBar status("Exporting");
    WEIR_ASSIGN(const keys::Transfer transfer, transferFor(invocation, arguments.stage, status));
    WEIR_TRY(confirmReplacing(invocation, arguments.file, arguments.force));
    WEIR_ASSIGN(const std::int64_t count, transfer.exportTo(arguments.file));
    status.wipe();
    printResult(invocation, json::Node::object().add("exported", count),
                fmt::format("Exported {} to {}.", counted(count, "key"), arguments.file));
    return {};
}

Result<> importKeysCommand(const Invocation &invocation, const KeyTransferArguments &arguments)
{
    using Foreign = keys::Transfer::Foreign;
    if (arguments.file.empty() == arguments.table.empty())
        return fail(ErrorKind::BadInput, "Name either a FILE or a --table to import from.");
    ProgressBar status("Importing");
    WEIR_ASSIGN(const keys::Transfer transfer, transferFor(invocation, arguments.stage, status));
    const project::DedupeSettings &stage = transfer.state.settings;
    WEIR_TRY(confirmChange(invocation, stage.name));
    WEIR_ASSIGN(const keys::ImportReport report,
                arguments.table.empty()
                    ? transfer.importFrom(arguments.file, arguments.fromElsewhere ? Foreign::Accept
                                                                                  : Foreign::Refuse)
                    : transfer.seedFrom(arguments.table, arguments.variable.empty()
                                                             ? stage.connectionVariable
                                                             : arguments.variable));
    status.wipe();
    if (invocation.json) {
        printJson(json::Node::object()
                      .add("imported", report.imported)
                      .add("kept", report.kept)
                      .add("unusable", report.unusable));
        return {};
    }
    printLine(fmt::format("Imported {} into {}.", counted(report.imported, "key"), stage.name));
    if (report.kept > 0)
        printLine(
            fmt::format("For {} the stage keeps its own state.", counted(report.kept, "key")));
    if (report.unusable > 0)
        printLine(fmt::format("{} had no key or no JsonText.", counted(report.unusable, "row")));
    if (!arguments.table.empty() && stage.compare == project::DedupeSettings::Compare::Bytes)
        printNote("This stage compares bytes. Unless JsonText has the very bytes that were sent, "
                  "set compare = \"json\" and import again.");
    return {};
}

} // namespace weir::app
