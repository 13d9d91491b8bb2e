#pragma once

#include "core/bus/link.h"
#include "core/bus/source.h"
#include "core/support/time.h"

#include <QTimer>

namespace weir::bus {

/// The condition when a bus attaches a link that asks for a session, but names none.
constexpr const char *noSessionNamed = "weir:no-session";

/// One link on which a receiver gets messages: its only one, or one for each message session.
class ReceivingLink : public Link, public Source
{
public:
    static Result<std::unique_ptr<ReceivingLink>>
    open(Connection &connection, const std::string &address, Handlers handlers);
    ReceivingLink(Connection &connection, const std::string &address, Handlers handlers = {});
    ~ReceivingLink() override;

    /// Asks for this session, or for the next free one. It does not wait for the answer.
    void askForSession(const std::optional<std::string> &id, Milliseconds timeout);
    /// A link that has asked for a session is attached only once the bus has named one.
    bool isAttached() const override;
    // Once it is attached.
    std::string session() const;
    std::optional<Timestamp> sessionLockEnd() const;

    std::size_t credit() const override;
    void grant(std::size_t more) override;
    void revoke() override;
    void stop() override { drain(0); }
    /// The bus then sends what it has at hand, and takes the rest of the credit back. With 0 it
    /// may send nothing more.
    void drain(std::size_t more);
    bool isDraining() const override;
    Result<bool> fetchAtHand(std::size_t most) override;

    bool isTakenBack(Delivery delivery) const override;
    std::string tagOf(Delivery delivery) const override;
    void settle(Delivery delivery, const amqp::Outcome &outcome) override;
    void forget(Delivery delivery) override;
    void park(Delivery delivery) override;
    void releaseParked() override;
    bool hasParked() const override;
    std::string linkName() const override { return name(); }

private:
    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    void keepHouse() override;
    bool makeWay(const Error &) override { return held == 0 && !m_isForSession && !isDraining(); }

    Handlers m_handlers;
    bool m_isForSession = false;
    bool m_namesSession = false;
    bool m_hasRevoked = false;
    QTimer m_silence; ///< Runs while a drain is put off.
};

} // namespace weir::bus
