#pragma once

#include "core/bus/sandbox/sandbox.h"

#include <mutex>

namespace weir::storage {
class FileLock;
}

namespace weir::workspace {

/// The sandbox of a data folder, hosted by whichever process holds its lock. Any thread may call.
class SharedSandbox
{
public:
    SharedSandbox(const std::string &folder, sandbox::Options options);
    ~SharedSandbox();

    /// Becomes the host if there is none. Asking before each connection is what takes over from
    /// a host that has gone.
    Result<bus::Endpoint> endpoint();
    bool isHost() const;
    /// In place of the options' entities. A host keeps its lock, its port and its messages.
    Result<> want(const std::vector<dialect::EntitySettings> &entities);
    const std::string &storePath() const { return m_options.storePath; }
    Guarded<sandbox::Faults> &faults() const { return *m_options.faults; }
    /// Only the host's project shapes the sandbox, and it may not be ours.
    std::optional<std::string> firstEntityNotAsWanted();

private:
    Result<bus::Endpoint> host(std::unique_ptr<storage::FileLock> lock);

    const std::string m_lockPath;
    const std::string m_connectionPath;
    sandbox::Options m_options;
    mutable std::mutex m_mutex;
    std::unique_ptr<storage::FileLock> m_lock;
    std::unique_ptr<sandbox::Sandbox> m_hosted;
};

} // namespace weir::workspace
