#include "core/engine/stage.h"

namespace weir::engine {

using metrics::StageStatus;

StageContext::StageContext(const std::string &name, const std::string &input, Controls &controls)
    : m_controls(controls)
{
    m_status.update([&](StageStatus &status) {
        status.name = name;
        status.input = input;
    });
}

Result<> StageContext::reached(Step step) const
{
    return m_controls.observer ? m_controls.observer(step) : Result<>();
}

void StageContext::noteReceipt()
{
    ++m_controls.activity;
    m_status.update([](StageStatus &status) {
        status.firstReceipt = status.firstReceipt.value_or(SteadyClock::now());
    });
}

void StageContext::noteSettlement()
{
    ++m_controls.activity;
    ++m_settlements;
    m_status.update([](StageStatus &status) { status.lastSettlement = SteadyClock::now(); });
}

Result<> StageContext::lookForIdle(bus::Receiver &receiver)
{
    if (!m_controls.watchesForIdle || isIdle())
        return {};
    const std::uint64_t activity = m_controls.activity;
    bool isEmpty = true;
    WEIR_TRY(receiver.management().browse(0, 5, [&isEmpty](const Message &message) {
        isEmpty = !dialect::isActive(message);
        return isEmpty;
    }));
    if (isEmpty)
        m_emptyAtActivity = activity;
    return {};
}

} // namespace weir::engine
