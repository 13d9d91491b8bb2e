#pragma once

#include "core/base/worker.h"
#include "core/workspace/workspace.h"

namespace weir::demo {

/// Sends made-up snapshots of three source systems, round and round, most of them unchanged.
class Traffic
{
public:
    /// The workspace must have the built-in project.
    explicit Traffic(std::shared_ptr<const workspace::Workspace> workspace);

private:
    Worker m_worker;
};

} // namespace weir::demo
