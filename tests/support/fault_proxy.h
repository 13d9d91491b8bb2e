#pragma once

#include <QTcpServer>
#include <QThread>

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
    /// Breaks every connection. What clients have sent so far lands first, unless it is dropped.
    void cut();

private:
    void call(const std::function<void()> &step);
    void relay(QTcpSocket *client, std::uint16_t busPort);

    QThread m_thread;
    QTcpServer *m_listener;
    std::uint16_t m_port = 0;
    std::vector<std::pair<QTcpSocket *, QTcpSocket *>> m_pairs; ///< Client, then bus.
    bool m_dropsRequests = false;
    bool m_dropsReplies = false;
};

} // namespace weir::testing
