#pragma once

#include "core/base/time.h"
#include "core/bus/link.h"

#include <functional>

namespace weir::bus {

/// One link on which a receiver gets messages: its only one, or one for each message session.
class Inlet : public Link
{
public:
    struct Handlers
    {
        std::function<void(Inlet &, pn_delivery_t *)> delivery;
        std::function<void(Inlet &, const Error &)> failure;
    };

    Inlet(Connection &connection, const std::string &address, Handlers handlers = {});

    using Link::attach;
    /// Asks for this session, or for the next free one. It does not wait for the answer.
    void askForSession(const std::optional<std::string> &id, Milliseconds patience);
    // Once it is attached.
    std::string session() const;
    std::optional<Timestamp> sessionLockEnd() const;

    std::size_t credit() const;
    void grant(std::size_t more);
    /// The bus then sends what it has at hand, and takes the rest of the credit back.
    void drain(std::size_t more);
    bool isDraining() const;

    std::size_t held = 0;    ///< Its messages that are not settled.
    std::size_t arrived = 0; ///< Ever.
    std::size_t owed = 0;    ///< Given back, so that they come again once there is credit.

private:
    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    bool makeWay(const Error &) override { return held == 0 && !m_isForSession && !isDraining(); }

    Handlers m_handlers;
    bool m_isForSession = false;
};

} // namespace weir::bus
