#pragma once

#include "core/bus/lease.h"
#include "core/bus/link.h"
#include "core/support/time.h"

#include <QTimer>

#include <functional>

namespace weir::bus {

/// The condition when a bus attaches a link that asks for a session, but names none.
constexpr const char *noSessionNamed = "weir:no-session";

/// One link on which a receiver gets messages: its only one, or one for each message session.
class ReceivingLink : public Link
{
public:
    struct Handlers
    {
        std::function<void(ReceivingLink &, pn_delivery_t *)> delivery;
        std::function<void(ReceivingLink &, const Error &)> failure;
    };

    ReceivingLink(Connection &connection, const std::string &address, Handlers handlers = {});

    using Link::attach;
    /// Asks for this session, or for the next free one. It does not wait for the answer.
    void askForSession(const std::optional<std::string> &id, Milliseconds timeout);
    /// A link that has asked for a session is attached only once the bus has named one.
    bool isAttached() const override;
    // Once it is attached.
    std::string session() const;
    std::optional<Timestamp> sessionLockEnd() const;

    std::size_t credit() const;
    void grant(std::size_t more);
    /// The bus then sends what it has at hand, and takes the rest of the credit back. With 0 it
    /// may send nothing more.
    void drain(std::size_t more);
    bool isDraining() const;
    /// Takes the credit back at once. What is on its way still arrives.
    void revoke();

    std::size_t held = 0;    ///< Its messages that are not settled.
    std::size_t arrived = 0; ///< Ever.
    std::size_t owed = 0;    ///< Given back, so that they come again once there is credit.
    std::optional<Lease> sessionLease; ///< Once its session has been granted.

private:
    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    void keepHouse() override;
    bool makeWay(const Error &) override { return held == 0 && !m_isForSession && !isDraining(); }

    Handlers m_handlers;
    bool m_isForSession = false;
    bool m_namesSession = false;
    QTimer m_silence; ///< Runs while a drain is put off.
};

} // namespace weir::bus
