#pragma once

#include "core/bus/sandbox/faults.h"
#include "core/bus/transport.h"
#include "core/project/profiles/keychain.h"
#include "core/project/project.h"
#include "core/support/threads/guarded.h"
#include <atomic>
#include <map>
#include <set>

class QUrl;

namespace weir::workspace {

class SharedSandbox;

/// The global options of both programs. Each may be empty.
struct Choices
{
    std::string dataFolder;
    std::string projectFile;
    std::string bus;
    std::optional<std::uint16_t> sandboxPort;
    // These three add to what the connection string or the profile says.
    std::string caFile;
    std::string proxy;
    bool usesWebSockets = false;
    profiles::SecretPrompt askForSecret;

    /// The chosen one, or else the user's usual one.
    std::string folder() const;
    /// Of a connection string; a profile's may need the keychain, and so the main thread.
    Result<bus::Endpoint> endpointOf(const std::optional<profiles::Profile> &profile = {}) const;
};

/// A data folder, a project and a bus. Any thread may call it.
class Workspace
{
public:
    /// Reads the project. It connects to nothing and writes nothing.
    static Result<std::shared_ptr<Workspace>> open(const Choices &choices);
    Workspace(std::string dataFolder, project::Project project, std::optional<bus::Endpoint> bus,
              std::optional<std::uint16_t> sandboxPort = {},
              std::optional<profiles::Profile> profile = {});
    ~Workspace();

    /// The same folder, bus, secret and sandbox with another project. It changes nothing.
    std::shared_ptr<Workspace> withProject(project::Project project) const;
    /// Gives this project's entities to the sandbox that it shares by `withProject`. If that is
    /// hosted here and they differ, its clients must connect again.
    Result<> shapeSandbox() const;

    const std::string &dataFolder() const { return m_dataFolder; }
    const project::Project &project() const { return m_project; }
    /// For people. It holds no secret.
    std::string busName() const;
    bool usesSandbox() const { return !m_bus || m_bus->isSandbox(); }
    bool hasChosenBus() const { return m_bus.has_value(); }
    bool hostsSandbox() const;
    const std::optional<profiles::Profile> &profile() const { return m_profile; }
    bool isReadOnly() const { return m_bus && m_bus->isReadOnly; }
    /// The EntityPath of the connection string, if it has one.
    std::string onlyEntity() const { return m_bus ? m_bus->entityPath : std::string(); }
    bool isProduction() const { return m_profile && m_profile->isProduction; }
    Result<> checkWritable() const { return m_bus ? m_bus->checkWritable() : Result<>(); }
    /// On a production profile, fails unless the operator has typed the entity's name.
    Result<> checkConfirmed(const std::string &entity, const std::string &typed) const;
    bool hasChosenProject() const { return m_isProjectChosen; }
    /// Fails if the project is the built-in one only for want of another, and the bus is no
    /// sandbox.
    Result<> checkProjectChosen() const;
    /// The proxy and the CA file for a server other than the bus.
    http::Way wayTo(const QUrl &server) const;
    /// What all of this process's work on the bus shares.
    const std::shared_ptr<bus::Budget> &budget() const { return m_budget; }
    /// They are assumed until a broker behind a URL has been reached.
    const bus::Capabilities &capabilities() const { return m_transport.load()->can; }

    const std::string &sandboxStorePath() const;
    /// They strike only a sandbox that this workspace hosts.
    Guarded<sandbox::Faults> &sandboxFaults() const;

    // These may start the sandbox, so they wait on the disk.
    Result<bus::Endpoint> endpoint() const;
    Result<std::unique_ptr<bus::Connection>> connect(const std::stop_token &stop) const;
    // These ask the bus once, and remember.
    Result<bus::Capabilities> learnCapabilities(const std::stop_token &stop) const;
    /// Fails on a bus that has no management.
    Result<std::unique_ptr<bus::Catalog>> catalog(const std::stop_token &stop) const;
    /// "Basic", "Standard" or "Premium"; empty if it cannot be known.
    std::string tier(const std::stop_token &stop) const;
    /// As the bus has them, or else as the project does.
    dialect::EntitySettings settingsOf(const std::string &path, const std::stop_token &stop) const;
    /// What will not work as the project's author probably meant it to.
    std::vector<std::string> warnings() const;
    /// Where a stage keeps its state. Each bus has a folder of its own, so that a trial can never
    /// make production's messages look like duplicates.
    Result<std::string> statePath(const std::string &stage, const char *ending = ".sqlite") const;
    // No stage's name starts with @.
    Result<std::string> readModelPath() const { return statePath("@read-model"); }

private:
    std::string m_dataFolder;
    project::Project m_project;
    std::optional<bus::Endpoint> m_bus;
    bool m_isProjectChosen = true;
    std::string m_proxy;
    std::string m_caFile;
    std::shared_ptr<SharedSandbox> m_sandbox;
    std::optional<profiles::Profile> m_profile;
    std::shared_ptr<bus::Budget> m_budget = std::make_shared<bus::Budget>();
    std::shared_ptr<const dialect::Layout> m_layout;
    std::shared_ptr<Guarded<std::set<std::string>>> m_findings =
        std::make_shared<Guarded<std::set<std::string>>>();
    mutable std::atomic<const bus::Transport *> m_transport;
    mutable Guarded<std::map<std::string, std::optional<dialect::EntitySettings>>> m_settings;
    mutable std::mutex m_tierMutex; ///< For the two below. It is held while the bus is asked.
    mutable std::string m_tier;
    mutable SteadyClock::time_point m_tierValidUntil;
};

} // namespace weir::workspace
