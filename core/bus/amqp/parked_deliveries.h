#pragma once

#include "core/bus/amqp/frame.h"

#include <map>

struct pn_delivery_t;

namespace weir::amqp {

/// Incoming deliveries that stay unsettled on the wire, and of which only the numbers are kept.
///
/// Proton keeps a kilobyte and the whole body for each that it knows of, and cannot forget one
/// without telling the peer. So it is told that the peer has settled them, and their release is
/// written past it. Owned by a connection's `Driver`.
class ParkedDeliveries
{
public:
    /// Each frame from the peer, before Proton has it.
    void notice(const Frame &frame);
    /// While the event of a delivery's first frame is in hand.
    static void label(pn_delivery_t *delivery, const Frame &frame);

    /// Gives the frame after which Proton lets the delivery go in silence. Without an owner it is
    /// left to the connection's end.
    std::string add(pn_delivery_t *delivery, const void *owner);
    /// Gives the frames for the peer. Unless they settle, the peer's answer is awaited.
    std::string release(const void *owner, bool settles);
    bool hasAny(const void *owner) const;
    void forget(const void *owner);

private:
    /// The peer's channel, and below it the delivery-id.
    using Id = std::uint64_t;

    std::map<Id, const void *> m_owners;
    std::map<std::uint16_t, std::uint16_t> m_ownChannels; ///< By the peer's.
};

} // namespace weir::amqp
