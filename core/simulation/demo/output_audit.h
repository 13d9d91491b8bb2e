#pragma once

#include "core/project/workspace/workspace.h"
#include "core/support/threads/guarded.h"

#include <deque>
#include <unordered_map>

namespace weir::demo {

/// Stands in for the system behind the notifications: it receives each one, and counts those whose
/// id it has seen before. It knows nothing of the engine but the mode that it is told.
class OutputAudit
{
public:
    static constexpr const char *consumer = "notification";

    struct Count
    {
        std::int64_t outputs = 0;
        std::int64_t repeats = 0;
    };
    struct Counts
    {
        Count withTransactions;
        Count without;
    };

    /// Receives until stopped. One thread only; any may call the other functions.
    Result<> run(const workspace::Workspace &workspace, const std::stop_token &stop);

    /// Starts counting for this mode, or with nothing stops counting.
    void setMode(std::optional<bool> usesTransactions);
    Counts counts() const { return m_state.copy().counts; }

private:
    struct State
    {
        Counts counts;
        std::optional<bool> mode;
        Timestamp since;
    };

    void observe(const Message &output);

    Guarded<State> m_state;
    std::unordered_map<std::string, std::optional<bool>> m_firstSeenIn;
    std::deque<std::string> m_order;
};

} // namespace weir::demo
