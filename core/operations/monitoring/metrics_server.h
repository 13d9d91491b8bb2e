#pragma once

#include "core/support/result.h"
#include "core/support/threads/worker.h"

namespace weir::monitoring {

class AlertMonitor;

/// Serves an alert monitor's metrics at /metrics and its health at /healthz, on a thread of its
/// own.
class MetricsServer
{
public:
    /// `address` is PORT, :PORT or HOST:PORT. Without a host it is loopback, and port 0 picks one.
    static Result<std::unique_ptr<MetricsServer>> start(const std::string &address,
                                                        const AlertMonitor &monitor);

    const std::string &url() const { return m_url; }

private:
    std::string m_url;
    std::unique_ptr<Worker> m_worker;
};

} // namespace weir::monitoring
