#pragma once

#include "core/support/time.h"

#include <atomic>
#include <string>
#include <thread>

namespace weir::testing {

/// An HTTP/1.1 server on loopback that keeps connections alive, and answers each request with its
/// body after a latency. Each connection has a thread, since Qt's timers are too coarse for 1 ms.
class EchoServer
{
public:
    explicit EchoServer(Milliseconds latency);
    ~EchoServer();

    std::string url() const;
    /// How many have been opened.
    int connections() const { return m_connections; }
    /// The answers a second that so many bare clients get.
    double ceiling(int clients, const std::string &body) const;

private:
    void acceptAll();

    Milliseconds m_latency;
    int m_listener;
    std::uint16_t m_port = 0;
    std::atomic<int> m_connections = 0;
    std::thread m_acceptor;
};

} // namespace weir::testing
