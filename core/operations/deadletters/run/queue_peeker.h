#pragma once

#include "core/operations/deadletters/run/job_progress.h"

#include "core/bus/catalog.h"
#include <map>
#include <set>
#include <stop_token>

namespace weir::bus {
class Connection;
class Management;
} // namespace weir::bus

namespace weir::deadletters {

/// Peeks for a job's copies. It has its own connection, since the job's is tied to one entity.
/// Owned by the job's thread.
class QueuePeeker
{
public:
    using Visitor = std::function<void(const std::string &id, const Message &message)>;

    QueuePeeker(const workspace::Workspace &workspace, std::stop_token stop);
    ~QueuePeeker();

    /// From now on, `look` leaves out what the queue holds already.
    Result<> skipPresent(const std::string &queue);
    Result<> look(const std::string &queue, const Visitor &visit);
    /// Without a safe peek, `look` is a scan of the whole queue, and only dead letters allow that.
    bool canPeek() const;
    /// For a bus that cannot peek.
    Result<std::int64_t> depthOf(const std::string &queue);

private:
    Result<> withManagement(const std::string &queue,
                            const std::function<Result<>(bus::Management &)> &work);

    const workspace::Workspace &m_workspace;
    std::stop_token m_stop;
    std::unique_ptr<bus::Connection> m_connection;
    std::map<std::string, std::unique_ptr<bus::Management>> m_managements;
    std::map<std::string, std::map<std::int64_t, std::int64_t>> m_starts; ///< By partition.
    std::unique_ptr<bus::Catalog> m_catalog;
};

} // namespace weir::deadletters
