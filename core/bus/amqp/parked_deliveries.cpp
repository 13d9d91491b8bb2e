#include "core/bus/amqp/parked_deliveries.h"

#include "core/message/value.h"

#include <proton/engine.h>

#include <algorithm>
#include <bit>

namespace weir::amqp {
namespace {

enum DispositionField { IsReceivers, First, Last, IsSettled };

constexpr int idBits = 32;

std::uint64_t idOf(const Frame &frame, std::uint32_t delivery)
{
    return std::uint64_t(frame.channel()) << idBits | delivery;
}

std::string disposition(std::uint16_t channel, bool isReceivers, std::uint64_t first,
                        std::uint64_t last, bool isSettled)
{
    return Frame::encode(
        channel, Frame::Kind::Disposition,
        {Value::boolean(isReceivers).encoded(), Value::uint32(std::uint32_t(first)).encoded(),
         Value::uint32(std::uint32_t(last)).encoded(), Value::boolean(isSettled).encoded(),
         encoding::described(PN_RELEASED, encoding::list({}))});
}

} // namespace

void ParkedDeliveries::notice(const Frame &frame)
{
    if (frame.kind() == Frame::Kind::Begin)
        m_ownChannels[frame.channel()] = std::uint16_t(frame.number(0).value_or(0));
    if (m_owners.empty() || frame.kind() != Frame::Kind::Disposition
        || frame.flag(IsReceivers) != false || frame.flag(IsSettled) != true)
        return;
    const auto erase = [&](std::uint32_t first, std::uint32_t last) {
        m_owners.erase(m_owners.lower_bound(idOf(frame, first)),
                       m_owners.upper_bound(idOf(frame, last)));
    };
    const std::uint32_t first = frame.number(First).value_or(0);
    const std::uint32_t last = frame.number(Last).value_or(first);
    if (last < first) // The numbers have wrapped round.
        erase(0, last);
    erase(first, last < first ? UINT32_MAX : last);
}

// One is added, since a delivery without a label has a null context.
void ParkedDeliveries::label(pn_delivery_t *delivery, const Frame &frame)
{
    constexpr std::size_t idField = 1;
    if (frame.kind() == Frame::Kind::Transfer && !pn_delivery_get_context(delivery))
        pn_delivery_set_context(
            delivery, std::bit_cast<void *>(idOf(frame, frame.number(idField).value_or(0)) + 1));
}

std::string ParkedDeliveries::add(pn_delivery_t *delivery, const void *owner)
{
    const Id id = std::bit_cast<Id>(pn_delivery_get_context(delivery)) - 1;
    if (owner)
        m_owners.emplace_hint(m_owners.end(), id, owner);
    return disposition(std::uint16_t(id >> idBits), false, id, id, true);
}

std::string ParkedDeliveries::release(const void *owner, bool settles)
{
    std::vector<std::pair<Id, Id>> runs;
    for (const auto &[id, itsOwner] : m_owners) {
        if (itsOwner != owner)
            continue;
        if (runs.empty() || runs.back().second + 1 != id || std::uint32_t(id) == 0)
            runs.emplace_back(id, id);
        runs.back().second = id;
    }
    std::string frames;
    for (const auto &[first, last] : runs)
        frames +=
            disposition(m_ownChannels[std::uint16_t(first >> idBits)], true, first, last, settles);
    if (settles)
        forget(owner);
    return frames;
}

bool ParkedDeliveries::hasAny(const void *owner) const
{
    return std::ranges::any_of(m_owners,
                               [owner](const auto &entry) { return entry.second == owner; });
}

void ParkedDeliveries::forget(const void *owner)
{
    std::erase_if(m_owners, [owner](const auto &entry) { return entry.second == owner; });
}

} // namespace weir::amqp
