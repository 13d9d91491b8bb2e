#pragma once

#include "app/weirctl/commentary.h"
#include "core/engine/engine.h"

namespace weir::app {

/// Keeps the engine of `run`, and puts another in its place when the project is reloaded. A new
/// project is on trial until its stages have started, and gives way to the old one if they fail.
class Reloader
{
public:
    Reloader(const Invocation &invocation, const RunArguments &arguments, Commentary &commentary);

    Result<> start();
    /// Another one after each `advance`.
    engine::Engine &engine() const { return *m_engine; }

    void requestReload() { m_isRequested = true; }
    /// Call often. It waits for the stages that it replaces, and fails only if none run afterwards.
    Result<> advance();
    bool isOnTrial() const { return m_fallback != nullptr; }

    /// With the counts of all engines so far, and the stages that only earlier ones had.
    metrics::EngineSnapshot wholeRun() const;

private:
    using SharedWorkspace = std::shared_ptr<const workspace::Workspace>;

    Result<SharedWorkspace> readProject() const;
    Result<> reload();
    Result<> judgeTrial();
    Result<> goBack(const Error &cause);
    Result<> switchTo(const SharedWorkspace &next, Milliseconds connectTimeout);

    std::string m_projectFile;
    Commentary &m_commentary;
    engine::Engine::Options m_options;
    SharedWorkspace m_workspace;
    SharedWorkspace m_fallback;
    std::unique_ptr<engine::Engine> m_engine;
    bool m_isRequested = false;
    SteadyClock::time_point m_lastSeenStarting;
    metrics::EngineSnapshot m_earlier;
    std::int64_t m_ignoredEarlier = 0;
    metrics::ProcessFigures m_figures;
};

Result<> firstFailure(const metrics::EngineSnapshot &snapshot);

} // namespace weir::app
