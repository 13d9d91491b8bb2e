#include "core/operations/deadletters/history/changes.h"

#include "core/operations/deadletters/history/journal.h"
#include "core/operations/deadletters/history/shared_entries.h"

namespace weir::deadletters {

ChangeRecorder::ChangeRecorder(const workspace::Workspace &workspace, Remark remark)
    : m_workspace(workspace), m_remark(std::move(remark)), m_announcer(workspace, jobKind)
{}

ChangeRecorder::~ChangeRecorder()
{
    const std::string problem = sharingProblemOf(m_announcer.finish());
    if (!problem.empty() && m_remark.warn)
        m_remark.warn(problem);
}

Result<> ChangeRecorder::record(const std::string &entity, const std::string &change,
                                const std::string &details)
{
    const Request request{.action = Action::Change,
                          .source = {entity},
                          .change = change,
                          .operatorNote = m_remark.operatorNote};
    const Result<JobRecord> recorded =
        Journal::open(m_workspace).and_then([&](const Journal &journal) {
            return journal.addChange(request, details);
        });
    if (!recorded)
        return fail(ErrorKind::Storage, "The change was made, but is not in the history. {}",
                    recorded.error().message);
    m_announcer.post(sharedEntryOf(*recorded));
    return {};
}

Result<> recordChange(const Result<> &outcome, const workspace::Workspace &workspace,
                      const std::string &entity, const std::string &change,
                      const std::string &details, const Remark &remark)
{
    WEIR_TRY(outcome);
    return ChangeRecorder(workspace, remark).record(entity, change, details);
}

} // namespace weir::deadletters
