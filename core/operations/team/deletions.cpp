#include "core/operations/team/deletions.h"

#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/keys/stage_inputs.h"
#include "core/project/workspace/workspace.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

namespace weir::feeds {

std::string describeDecision(const ledger::Arrival &arrival, bool approves)
{
    return fmt::format("{} the deletion of {} of {} of {}", approves ? "Approve" : "Refuse",
                       grouped(arrival.gone), counted(arrival.keys, "key"),
                       oneLine(arrival.process, 100));
}

Result<> decideDeletions(const workspace::Workspace &workspace,
                         const project::DedupeSettings &stage, const ledger::Arrival &arrival,
                         bool approves, const std::string &confirmation,
                         const std::stop_token &stop, const deadletters::Remark &remark)
{
    WEIR_TRY(workspace.checkWritable());
    if (!arrival.holdsDeletions())
        return fail(ErrorKind::Refused, "That feed of {} holds no deletions.",
                    oneLine(arrival.process, 100));
    WEIR_TRY(workspace.checkConfirmed(arrival.process, confirmation));

    Message model; // A subscription may select by the process.
    model.setProperty(dialect::processProperty, Value::text(arrival.process));
    const dedupe::Decision decision{arrival.process, arrival.id, approves, storage::operatorName()};
    keys::StageInputs inputs(workspace, stop);
    WEIR_ASSIGN(const Outgoing notice,
                inputs.address(decision.toMessage(), stage.from, "weir-decisions", model));
    return deadletters::recordChange(
        inputs.send({notice}), workspace, stage.from, describeDecision(arrival, approves),
        fmt::format("The snapshot {} of {}, at the stage {}.", oneLine(arrival.id, 200),
                    isoText(arrival.first), stage.name),
        remark);
}

} // namespace weir::feeds
