#include "core/operations/deadletters/plan/team_warnings.h"

#include "core/support/text.h"

namespace weir::deadletters {

TeamWarnings::TeamWarnings(const workspace::Workspace &workspace, const std::stop_token &stop)
    : m_view(TeamView::read(workspace, TeamView::Scope::WithJobs, stop))
{}

// Finding a letter's cause takes long enough to matter in a million.
void TeamWarnings::count(const dialect::Address &queue, const Message &letter)
{
    if (!m_queueHasNotes)
        m_queueHasNotes = std::ranges::any_of(m_view.notes, [&queue](const auto &entry) {
            return equalIgnoringCase(entry.second.queue, queue.text());
        });
    if (const CauseNote *note =
            *m_queueHasNotes ? m_view.noteOn(queue, Cause::of(letter)) : nullptr)
        ++m_noted[note];
}

Result<Preview> TeamWarnings::addTo(Result<Preview> preview, const dialect::Address &queue) const
{
    if (!preview)
        return Failure(m_view.explained(preview.error(), queue));
    preview->jobsElsewhere = m_view.underWayOn(preview->request.source);
    if (m_view.hasFault())
        preview->jobsElsewhere.push_back("not checked. " + m_view.problem->message);
    for (const auto &[note, letters] : m_noted)
        preview->causeNotes.push_back(fmt::format("{} with {}: {}", counted(letters, "message"),
                                                  note->reason.empty() ? "no reason" : note->reason,
                                                  note->summary()));
    std::ranges::sort(preview->causeNotes);
    preview->lacksTeamLogs = m_view.problem && m_view.problem->kind == ErrorKind::NotFound;
    return preview;
}

} // namespace weir::deadletters
