#pragma once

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

    /// True while the event in hand comes from a transfer of an SDK's batch of messages.
    bool inBatchTransfer() const { return m_inBatchTransfer; }

private:
    void feed(std::string_view frame);
    void dispatch();
    void socketFailed();

    pn_connection_driver_t m_driver{};
    std::unique_ptr<Wire> m_wire;
    Handlers m_handlers;
    QByteArray m_input;
    bool m_backedUp = false;
    bool m_inBatchTransfer = false;
};

} // namespace weir::amqp
