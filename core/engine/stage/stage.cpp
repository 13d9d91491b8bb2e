#include "core/engine/stage/stage.h"
#include "core/bus/queue_queries.h"

namespace weir::engine {

using metrics::StageStatus;

StageContext::StageContext(const StageStatus &status, const Tuning &tuning, Controls &controls)
    : m_controls(controls)
{
    m_status.set(status);
    m_tuning.set(tuning);
}

void StageContext::setHold(const Hold &hold)
{
    m_hold.set(hold);
    m_isHeld = hold.isOn();
    wake();
}

void StageContext::waitWhilePaused(const Hold &cause)
{
    m_tuning.waitUntil(
        [&](const Tuning &own) {
            return hold() != cause || !(own.paused || m_controls.paused || m_isHeld);
        },
        m_stop);
}

void StageContext::warn(const std::string &topic, const std::string &text)
{
    m_status.update([&](metrics::StageStatus &status) {
        if (text.empty())
            status.warnings.erase(topic);
        else
            status.warnings[topic] = text;
    });
}

Result<> StageContext::reached(Step step) const
{
    return m_controls.observer ? m_controls.observer(step) : Result<>();
}

void StageContext::noteReceipt()
{
    m_looksSinceReceipt = 0;
    ++m_controls.activity;
    m_status.update([](StageStatus &status) {
        status.waitsForLocks = false;
        status.firstReceipt = status.firstReceipt.value_or(SteadyClock::now());
    });
}

void StageContext::noteSettlement()
{
    ++m_controls.activity;
    ++m_settlements;
    m_status.update([](StageStatus &status) { status.lastSettlement = SteadyClock::now(); });
}

void StageContext::noteInDoubt(std::int64_t messages)
{
    m_status.update([messages](StageStatus &status) { status.unknownOutcomes = messages; });
}

void StageContext::noteWaiting(const std::optional<Error> &reason)
{
    m_status.update([&reason](StageStatus &status) {
        status.state = reason ? StageStatus::State::Waiting : StageStatus::State::Running;
        status.problem = reason;
    });
}

void StageContext::noteResending(std::string why)
{
    m_status.update([&why](StageStatus &status) {
        status.whyResending = std::move(why);
        status.resendingSince = now();
    });
}

void StageContext::addOutputCheck(std::function<Result<>()> look, Milliseconds interval)
{
    m_outputChecks.push_back({std::move(look), interval, m_settlements});
}

Result<> StageContext::checkOutputs(bool isUrgent)
{
    for (OutputCheck &check : m_outputChecks) {
        if (m_obstacle || check.settlements == m_settlements
            || (!isUrgent && SteadyClock::now() < check.due))
            continue;
        check.settlements = m_settlements;
        check.due = SteadyClock::now() + check.interval;
        Result<> arrived = check.look();
        if (!arrived && arrived.error().condition != bus::destinationDown)
            return arrived;
        if (!arrived)
            stepAside(arrived.error());
    }
    return {};
}

Result<> StageContext::lookForIdle(bus::Receiver &receiver)
{
    if (!m_controls.detectsIdle || isIdle())
        return {};
    // Locks can take minutes to end, and each look costs credits.
    constexpr int eagerLooks = 10;
    const bool isLongWait = ++m_looksSinceReceipt > eagerLooks;
    if (isLongWait && m_looksSinceReceipt % 5 != 0)
        return {};
    const std::uint64_t activity = m_controls.activity;
    WEIR_TRY(checkOutputs(true));
    WEIR_ASSIGN(const bool isEmpty, bus::isEmpty(receiver));
    m_status.update([&](StageStatus &status) {
        status.waitsForLocks = isLongWait && !isEmpty;
        status.seesLockedMessages =
            !receiver.connection().capabilities().safePeek || receiver.management().answersPeeks();
    });
    if (isEmpty && !m_obstacle) {
        m_emptyAtActivity = activity;
        m_controls.hasChanged.set(true);
        m_looksSinceReceipt = 0;
    }
    return {};
}

} // namespace weir::engine
