#pragma once

#include "core/operations/deadletters/history/team_view.h"
#include "core/operations/deadletters/plan/preview.h"

namespace weir::deadletters {

/// What colleagues have done or written that bears on a preview.
class TeamWarnings
{
public:
    /// Reads the shared history. Blocks.
    TeamWarnings(const workspace::Workspace &workspace, const std::stop_token &stop);

    void count(const dialect::Address &queue, const Message &letter);
    Result<Preview> addTo(Result<Preview> preview, const dialect::Address &queue) const;

private:
    TeamView m_view;
    std::optional<bool> m_queueHasNotes;
    std::map<const CauseNote *, std::int64_t> m_noted;
};

} // namespace weir::deadletters
