#pragma once

#include "core/simulation/demo/output_audit.h"
#include "core/support/threads/worker.h"

namespace weir::demo {

/// The made-up world around the demo's pipelines: three source systems that send their snapshots
/// round and round, agencies that upload documents, a receiver of the notifications, and a shop.
class Traffic
{
public:
    /// The workspace must have the built-in project.
    explicit Traffic(const std::shared_ptr<const workspace::Workspace> &workspace);
    ~Traffic();

    OutputAudit &audit() { return m_audit; }

private:
    OutputAudit m_audit;
    std::vector<std::unique_ptr<Worker>> m_workers;
};

} // namespace weir::demo
