#include "core/operations/deadletters/history/changes.h"

#include "core/operations/deadletters/history/journal.h"

namespace weir::deadletters {

Result<> recordChange(const Result<> &outcome, const workspace::Workspace &workspace,
                      const std::string &entity, const std::string &change, const std::string &note)
{
    WEIR_TRY(outcome);
    const Result<> recorded = Journal::open(workspace).and_then(
        [&](const Journal &journal) { return journal.addChange(entity, change, note); });
    if (!recorded)
        return fail(ErrorKind::Storage, "The change was made, but is not in the history. {}",
                    recorded.error().message);
    return {};
}

} // namespace weir::deadletters
