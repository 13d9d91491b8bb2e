#pragma once

#include "core/operations/deadletters/history/announcer.h"

namespace weir::deadletters {

/// Between the operator and the history of a change.
struct Remark
{
    std::string operatorNote;
    /// Told if the change could not be shared with other desks, which does not fail it.
    std::function<void(const std::string &)> warn;
};

/// Puts changes that were made into this desk's history, and shares them over one connection. Its
/// end waits for that.
class ChangeRecorder
{
public:
    ChangeRecorder(const workspace::Workspace &workspace, Remark remark);
    ~ChangeRecorder();

    /// Other desks see `details` too.
    Result<> record(const std::string &entity, const std::string &change,
                    const std::string &details);

private:
    const workspace::Workspace &m_workspace;
    Remark m_remark;
    Announcer m_announcer;
};

/// Passes on the outcome of a change to an entity, and records one that succeeded.
Result<> recordChange(const Result<> &outcome, const workspace::Workspace &workspace,
                      const std::string &entity, const std::string &change,
                      const std::string &details = {}, const Remark &remark = {});

} // namespace weir::deadletters
