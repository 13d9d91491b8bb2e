#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::monitoring {

/// Applies the rules about feeds to the ledgers of an engine's stages, on a thread of its own:
/// twice a minute, and when a stage's held deletions come or go. Any thread may call it.
class LedgerWatch
{
public:
    /// What fires, by stage.
    using Findings = std::map<std::string, Result<std::vector<metrics::Alert>>>;

    LedgerWatch();

    /// Gives what has been found since the last call. It does not wait.
    Findings observe(std::shared_ptr<const workspace::Workspace> workspace,
                     const metrics::EngineSnapshot &engine, Timestamp time);
    /// For when the inputs are known to be empty. It waits on the disk.
    void readNow(std::shared_ptr<const workspace::Workspace> workspace,
                 const metrics::EngineSnapshot &engine, const std::stop_token &stop);

private:
    struct Stage
    {
        bool isOurs = false;
        Timestamp watchedSince;
        Timestamp busyAt;
        std::int64_t received = 0;
        std::optional<Timestamp> judgedUpTo; ///< When it was last found idle.
        std::set<std::string> holding;
    };
    struct State
    {
        std::shared_ptr<const workspace::Workspace> workspace;
        std::map<std::string, Stage> stages;
        Timestamp nextReading;
        bool isDue = false;
        Findings findings;
    };

    static void follow(State &state, const metrics::EngineSnapshot &engine, Timestamp time,
                       bool areInputsEmpty);
    void read(const std::stop_token &stop);

    Guarded<State> m_state;
    std::mutex m_reading; ///< So that an older reading cannot replace a newer one.
    Worker m_reader;
};

} // namespace weir::monitoring
