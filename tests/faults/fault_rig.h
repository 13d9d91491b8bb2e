#pragma once

#include "core/support/threads/guarded.h"
#include "tests/contract/any_bus.h"
#include "tests/support/fault_proxy.h"

namespace weir::testing {

enum class Fault {
    Crash,
    LostRequests, ///< What the worker sends from this step on never lands, and the line breaks.
    LostReplies,  ///< It lands, but the worker never hears of it.
    Silence,      ///< Nothing passes either way, and the line stays open.
    LostLock,
};

/// A line to a bus, and a fault that strikes when a worker on that line reaches a step.
class FaultRig
{
public:
    explicit FaultRig(EveryBusTest::Bus &bus);
    ~FaultRig();

    /// Those that this bus can have.
    std::vector<Fault> faults() const;
    const std::shared_ptr<const workspace::Workspace> &workspace() const { return m_workspace; }
    bus::StepObserver observer()
    {
        return [this](bus::Step step) { return strike(step); };
    }

    /// So many batches pass the step unharmed first.
    void arm(Fault fault, bus::Step step, int spared = 0);
    /// Returns once the fault has struck and run its course.
    void awaitStrike(Fault fault);
    /// Meanwhile the locks of dead connections run out.
    void waitForRecovery(const std::function<bool()> &hasRecovered, Milliseconds firstExpiry = {});

private:
    Result<> strike(bus::Step step);

    EveryBusTest::Bus &m_bus;
    FaultProxy m_proxy;
    std::shared_ptr<const workspace::Workspace> m_workspace;
    Guarded<std::optional<std::pair<Fault, bus::Step>>> m_armed;
    std::atomic<int> m_spared = 0;
    std::string m_history;
    std::atomic<bool> m_cutsAtNextStep = false;
};

} // namespace weir::testing
