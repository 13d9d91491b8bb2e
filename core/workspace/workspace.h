#pragma once

#include "core/base/guarded.h"
#include "core/bus/connection.h"
#include "core/project/project.h"
#include "core/sandbox/faults.h"

namespace weir::workspace {

class SharedSandbox;

/// The global options of both programs. Each may be empty.
struct Choices
{
    std::string dataFolder;
    std::string projectFile;
    std::string bus;
    std::optional<std::uint16_t> sandboxPort;
};

/// A data folder, a project and a bus. Any thread may call it.
class Workspace
{
public:
    /// Reads the project. It connects to nothing and writes nothing.
    static Result<std::shared_ptr<Workspace>> open(const Choices &choices);
    Workspace(std::string dataFolder, project::Project project,
              std::optional<dialect::Endpoint> bus, std::optional<std::uint16_t> sandboxPort = {});
    ~Workspace();

    const std::string &dataFolder() const { return m_dataFolder; }
    const project::Project &project() const { return m_project; }
    /// For people. It holds no secret.
    std::string busName() const;
    bool usesSandbox() const { return !m_bus || m_bus->isSandbox(); }
    bool hasChosenBus() const { return m_bus.has_value(); }
    bool hostsSandbox() const;
    const std::string &sandboxStorePath() const;
    /// They strike only a sandbox that this workspace hosts.
    Guarded<sandbox::Faults> &sandboxFaults() const;

    // These may start the sandbox, so they wait on the disk.
    Result<dialect::Endpoint> endpoint() const;
    Result<std::unique_ptr<bus::Connection>> connect(const std::stop_token &stop) const;
    /// What will not work as the project's author probably meant it to.
    std::vector<std::string> warnings() const;
    /// Where a stage keeps its state. Each bus has a folder of its own, so that a trial can never
    /// make production's messages look like duplicates.
    Result<std::string> statePath(const std::string &stage) const;
    // No stage's name starts with @.
    Result<std::string> readModelPath() const { return statePath("@read-model"); }

private:
    std::string m_dataFolder;
    project::Project m_project;
    std::optional<dialect::Endpoint> m_bus;
    std::unique_ptr<SharedSandbox> m_sandbox;
};

} // namespace weir::workspace
