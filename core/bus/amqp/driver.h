#pragma once

#include "core/bus/amqp/parked_deliveries.h"
#include "core/support/result.h"

#include <QByteArray>
#include <proton/connection_driver.h>

#include <chrono>
#include <functional>
#include <memory>

class QTcpSocket;

namespace weir::amqp {

class Wire;

/// Moves bytes between one Qt socket and Proton's engine. Owned by the socket's thread.
class Driver
{
public:
    enum class Role { Client, Server };

    struct Handlers
    {
        std::function<void(pn_event_t *)> event;
        /// All input at hand has been handled, or there is room to write again. Nothing is
        /// written until `flush` is called.
        std::function<void()> caughtUp;
    };

    Driver(Role role, std::unique_ptr<QTcpSocket> socket, Handlers handlers);
    Driver(Role role, std::unique_ptr<Wire> wire, Handlers handlers);
    Driver(const Driver &) = delete;
    Driver &operator=(const Driver &) = delete;
    /// Drops the socket without a goodbye.
    ~Driver();

    pn_connection_t *connection() const { return m_driver.connection; }
    pn_transport_t *transport() const { return m_driver.transport; }

    /// A minute, unless this is called before the connection opens.
    void setIdleTimeout(std::chrono::milliseconds timeout) const;

    void read();
    void flush();
    std::size_t unsentBytes() const;
    /// Keeps the idle timeouts of both ends. Call it a few times a second.
    void tick();
    /// Blocks until what was flushed has left, for at most a second.
    void finishWriting();

    /// The frame that the event in hand comes from.
    const Frame &frameInHand() const { return m_frame; }

    /// Frees an incoming delivery that has been labelled, and leaves it unsettled on the wire.
    void park(pn_delivery_t *delivery, const void *owner);
    void releaseParked(const void *owner, bool settles);
    ParkedDeliveries &parked() { return m_parked; }

private:
    void feed(std::string_view frame);
    void dispatch();
    void socketFailed();

    pn_connection_driver_t m_driver{};
    std::unique_ptr<Wire> m_wire;
    Handlers m_handlers;
    QByteArray m_input;
    bool m_backedUp = false;
    Frame m_frame;
    ParkedDeliveries m_parked;
    std::string m_ownFrames; ///< They go out between two of Proton's.
};

} // namespace weir::amqp
