#pragma once

#include "core/engine/engine.h"
#include "core/engine/team/channel.h"
#include "core/engine/team/claims.h"
#include "core/engine/team/engine_report.h"
#include "core/support/threads/worker.h"

namespace weir::engine {

/// What an engine is to its team. It outlasts a reload.
struct Membership
{
    explicit Membership(team::EngineReport own) : identity(std::move(own)), claims(identity.id) {}

    team::EngineReport identity;
    team::Claims claims;
};

/// An engine's part in its team, on threads of its own so that no stage waits for it. One sends
/// heartbeats, and the other follows the control log and answers. Both end when the stages have.
class TeamAgent
{
public:
    TeamAgent(Engine &engine, const workspace::Workspace &workspace, Controls &controls,
              std::shared_ptr<Membership> membership);

    const std::string &id() const { return m_membership->identity.id; }
    std::optional<Error> problem() const { return m_problem.copy(); }
    std::int64_t ignoredNotes() const { return m_ignored; }
    /// Before the stages stop. It then says no goodbye.
    std::shared_ptr<Membership> keepMembership();
    bool finished() const { return m_heart.finished() && m_control.finished(); }
    /// After the stages have ended. It waits a few seconds at most for the goodbye.
    void finish();

private:
    class Control;

    /// A project that fails as it is reloaded is soon replaced, and the team is not to notice.
    bool isOnTrial() const;
    bool isEnding() const;
    void sendHeartbeats(const std::stop_token &stop);

    Engine &m_engine;
    const workspace::Workspace &m_workspace;
    Controls &m_controls;
    std::shared_ptr<Membership> m_membership;
    std::atomic<bool> m_isHandingOver = false;
    std::atomic<bool> m_hasNews = false; ///< The next heartbeat should not wait.
    std::atomic<std::int64_t> m_ignored = 0;
    Guarded<std::optional<Error>> m_problem;
    Guarded<std::vector<team::Pause>> m_pauses; ///< For the heartbeats.
    SteadyClock::time_point m_startedAt = SteadyClock::now();
    Worker m_heart;
    Worker m_control;
};

} // namespace weir::engine
