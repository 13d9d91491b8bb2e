#pragma once

#include "core/bus/sandbox/sandbox.h"
#include "core/engine/engine.h"
#include "tests/support/bus_probe.h"
#include "tests/support/scratch.h"

namespace weir::testing {

/// A project with one dedupe stage from the queue "in" to the queue "out".
std::string stageProject(std::string_view stageSettings = {});

/// A real sandbox on loopback, with a clock that the test can push forward.
class TestBus
{
public:
    enum class Transactions { Offered, Refused };

    explicit TestBus(std::string_view project, Transactions transactions = Transactions::Offered,
                     std::int64_t sequenceBase = 0);

    const bus::Endpoint &endpoint() const { return m_sandbox->endpoint(); }
    const Scratch &folder() const { return m_folder; }
    const workspace::Workspace &operator*() const { return *m_workspace; }
    std::shared_ptr<const workspace::Workspace> workspace() const { return m_workspace; }
    /// The same bus and data folder, reached on another port.
    std::shared_ptr<const workspace::Workspace> workspaceVia(std::uint16_t port) const;
    std::unique_ptr<bus::Connection> connect() const;

    void advanceClock(Milliseconds step) { m_offsetMs += step.count(); }
    void setFaults(const sandbox::Faults &faults) const
    {
        m_options.faults->update([&faults](sandbox::Faults &current) { current = faults; });
    }
    const sandbox::Spending &spending() const { return *m_options.spending; }
    void expireLocks() { advanceClock(std::chrono::seconds(61)); }
    /// Stops the sandbox and starts it again, with another project if one is given.
    void restart(std::string_view project = {});

    /// Runs a fresh engine until its inputs are empty.
    metrics::EngineSnapshot runUntilIdle() const;

private:
    Scratch m_folder;
    std::atomic<std::int64_t> m_offsetMs = 0;
    sandbox::Options m_options;
    project::Project m_project;
    std::unique_ptr<sandbox::Sandbox> m_sandbox;
    std::shared_ptr<const workspace::Workspace> m_workspace;
};

/// The same bus and project, with another data folder.
std::shared_ptr<const workspace::Workspace> deskAt(const std::string &dataFolder,
                                                   const workspace::Workspace &other);
metrics::EngineSnapshot runUntilIdle(const std::shared_ptr<const workspace::Workspace> &workspace);
/// Of its first stage.
inline metrics::StageStatus statusOf(const engine::Engine &engine)
{
    return engine.snapshot().stages.at(0);
}

/// Gives up if a stage fails first.
void waitForIdle(const engine::Engine &engine);
/// "new 2, duplicate 1"
std::string textOf(const metrics::Tally &tally);
/// "completed 2, retried 1", for a consumer.
std::string textOf(const metrics::StageStatus &consumer);

} // namespace weir::testing
