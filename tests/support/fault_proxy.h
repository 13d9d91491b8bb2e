#pragma once

#include "core/support/threads/serial_executor.h"
#include "core/support/time.h"

#include <QTcpServer>

namespace weir::testing {

/// Stands between clients and a bus on loopback. Any thread may call; each call has taken effect
/// when it returns.
class FaultProxy
{
public:
    explicit FaultProxy(std::uint16_t busPort);
    ~FaultProxy();

    std::uint16_t port() const { return m_port; }

    // These two last until the next cut.
    void dropRequests();
    void dropReplies();
    /// How many clients have hung up.
    int hangUps() const { return m_hangUps; }
    std::int64_t droppedBytes() const { return m_droppedBytes; }
    /// Every client has hung up, and all that it sent has been passed on.
    bool isDrained();
    /// Each way.
    void setDelay(Milliseconds delay);
    /// Holds all bytes back, and then lets them go on.
    void stallFor(Milliseconds duration);
    /// Both have the same length. It finds what arrives in one piece.
    void rewriteRequests(const QByteArray &before, const QByteArray &after);
    /// Breaks every connection. What clients have sent so far lands first, unless it is dropped.
    void cut();

private:
    void relay(QTcpSocket *client, std::uint16_t busPort);
    void pipe(QTcpSocket *from, QTcpSocket *to, const bool *drops);

    std::unique_ptr<QTcpServer> m_listener;
    std::uint16_t m_port = 0;
    std::vector<std::pair<QTcpSocket *, QTcpSocket *>> m_pairs; ///< Client, then bus.
    std::atomic<int> m_hangUps = 0;
    std::atomic<std::int64_t> m_droppedBytes = 0;
    bool m_dropsRequests = false;
    bool m_dropsReplies = false;
    std::pair<QByteArray, QByteArray> m_rewriting;
    Milliseconds m_delay{};
    SteadyClock::time_point m_stalledUntil;
    SerialExecutor m_thread{"fault proxy"};
};

} // namespace weir::testing
