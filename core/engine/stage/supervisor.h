#pragma once

#include "core/engine/stage/onward_entities.h"
#include "core/engine/stage/stage.h"
#include "core/project/workspace/workspace.h"
#include "core/support/threads/worker.h"

namespace weir::engine {

/// Keeps one stage running on a thread of its own: connects, pauses, and connects again.
class Supervisor
{
public:
    struct Setup
    {
        const workspace::Workspace &workspace;
        Controls &controls;
        /// How long to try for the first connection. Later ones are tried for ever.
        Milliseconds firstConnectTimeout;
    };

    /// `status` has what is known of the stage before it starts.
    Supervisor(std::unique_ptr<Stage> stage, const metrics::StageStatus &status,
               const Tuning &tuning, const Setup &setup);

    const std::string &name() const { return m_name; }
    StageContext &context() { return m_context; }
    void requestStop() { m_worker.requestStop(); }
    void wait() const { m_worker.waitFor(Milliseconds::max()); }
    bool finished() const { return m_worker.finished(); }

private:
    void run(const std::stop_token &stop);
    Result<> keepServing(const std::stop_token &stop);
    void waitWhilePaused();
    Result<> serveOnce(const std::stop_token &stop);
    Result<> serve(bus::Route &route, const std::stop_token &stop);
    Result<> lookOnward();
    Result<> doubtWhatWasMissed();
    bus::Route::Ends endsToOpen(const std::stop_token &stop);
    void report(metrics::StageStatus::State state, const std::optional<Error> &problem = {});

    std::string m_name;
    Setup m_setup;
    std::unique_ptr<Stage> m_stage;
    StageContext m_context;
    bool m_hasConnected = false;
    bool m_hasStoodBy = false;       ///< The bus may then take a while to notice the other's end.
    std::string m_whyNoTransactions; ///< Once the bus has objected to them.
    std::optional<OnwardEntities> m_onward; ///< Only where they can be disabled.
    std::uint64_t m_settlementsSeenOnward = 0;
    std::string m_whyMissed; ///< Of outputs that an onward entity may have missed.
    Worker m_worker;
};

} // namespace weir::engine
