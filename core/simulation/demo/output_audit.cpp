#include "core/simulation/demo/output_audit.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/receiver.h"

namespace weir::demo {

Result<> OutputAudit::run(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    constexpr std::size_t atOnce = 200;
    WEIR_ASSIGN(const auto connection, workspace.connect(stop));
    WEIR_ASSIGN(const auto receiver,
                bus::Receiver::open(*connection, workspace.project().consumer(consumer)->to));
    while (!stop.stop_requested()) {
        receiver->prefetch(atOnce);
        WEIR_TRY(connection->waitFor([&] { return receiver->available() > 0; }, Milliseconds(100)));
        WEIR_TRY(receiver->health());
        for (const bus::Received &output : receiver->take(atOnce)) {
            observe(output.message);
            receiver->settle(output.lock, bus::settlement::complete());
        }
    }
    return {};
}

void OutputAudit::setMode(std::optional<bool> usesTransactions)
{
    m_state.update([&](State &state) {
        if (std::exchange(state.mode, usesTransactions) != usesTransactions)
            state.since = now();
    });
}

// A repeat belongs to the mode in which its first copy was sent: that is the one that let it out.
void OutputAudit::observe(const Message &output)
{
    constexpr std::size_t idsKept = 20'000;
    const std::string id = output.field(Message::Field::MessageId).toText();
    const Timestamp sent =
        fromUnixMs(dialect::positionOf(output).value_or(dialect::Position()).enqueuedMs);
    m_state.update([&](State &state) {
        const auto [entry, isFirst] =
            m_firstSeenIn.try_emplace(id, sent > state.since ? state.mode : std::nullopt);
        if (isFirst)
            m_order.push_back(id);
        if (!entry->second)
            return;
        Count &count = *entry->second ? state.counts.withTransactions : state.counts.without;
        ++count.outputs;
        count.repeats += isFirst ? 0 : 1;
    });
    for (; m_order.size() > idsKept; m_order.pop_front())
        m_firstSeenIn.erase(m_order.front());
}

} // namespace weir::demo
