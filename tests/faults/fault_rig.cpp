#include "tests/faults/fault_rig.h"

#include "tests/support/testing.h"

namespace weir::testing {

FaultRig::FaultRig(EveryBusTest::Bus &bus) : m_bus(bus), m_proxy(must(bus.subject->endpoint()).port)
{
    bus::Endpoint via = must(bus.subject->endpoint());
    via.port = m_proxy.port();
    m_workspace = std::make_shared<workspace::Workspace>(bus.subject->dataFolder(),
                                                         bus.subject->project(), via);
}

FaultRig::~FaultRig()
{
    if (std::uncaught_exceptions() > 0 || QTest::currentTestFailed())
        qWarning("Each fault and its step:%s", m_history.c_str());
}

void FaultRig::arm(Fault fault, bus::Step step, int spared)
{
    m_spared = spared;
    m_history += fmt::format(" {}@{}", int(fault), int(step));
    m_armed.set({{fault, step}});
}

std::vector<Fault> FaultRig::faults() const
{
    std::vector all{Fault::Crash, Fault::LostRequests, Fault::LostReplies, Fault::Silence};
    if (m_bus.can().locks)
        all.push_back(Fault::LostLock);
    return all;
}

Result<> FaultRig::strike(bus::Step step)
{
    if (m_cutsAtNextStep.exchange(false))
        m_proxy.cut();
    return m_armed.update([&](auto &armed) -> Result<> {
        if (!armed || armed->second != step || m_spared-- > 0)
            return {};
        const Fault fault = std::exchange(armed, std::nullopt)->first;
        if (fault == Fault::LostLock)
            m_bus.sandbox->expireLocks();
        if (fault == Fault::LostRequests || fault == Fault::Silence)
            m_proxy.dropRequests();
        if (fault == Fault::LostReplies || fault == Fault::Silence)
            m_proxy.dropReplies();
        m_cutsAtNextStep = fault == Fault::LostRequests || fault == Fault::LostReplies;
        if (fault != Fault::Crash)
            return {};
        m_proxy.cut(); // So that the worker's way out cannot reach the bus.
        return fail(ErrorKind::Storage, "crash");
    });
}

void FaultRig::awaitStrike(Fault fault)
{
    // The messages may have gone to the connection that the last fault ended.
    waitForRecovery([this] { return !m_armed.copy(); }, std::chrono::seconds(2));
    if (fault == Fault::Silence) {
        // The client must give up by itself. The cut then stands for the broker's own time-out.
        const int before = m_proxy.hangUps();
        waitUntil([&] {
            passTime(std::chrono::seconds(61), std::chrono::seconds(61));
            return m_proxy.hangUps() > before;
        });
        return m_proxy.cut();
    }
    // The next step may be out of reach without the answers, and then the cut comes from here.
    const QDeadlineTimer nextStep(40);
    waitUntil([&] { return !m_cutsAtNextStep || nextStep.hasExpired(); });
    if (m_cutsAtNextStep.exchange(false))
        m_proxy.cut();
}

void FaultRig::waitForRecovery(const std::function<bool()> &hasRecovered, Milliseconds firstExpiry)
{
    QDeadlineTimer stalled(firstExpiry);
    waitUntil([&] {
        if (m_bus.sandbox && stalled.hasExpired()) {
            m_bus.sandbox->expireLocks();
            stalled.setRemainingTime(m_bus.can().locks ? 500 : 3000);
        }
        return hasRecovered();
    });
}

} // namespace weir::testing
