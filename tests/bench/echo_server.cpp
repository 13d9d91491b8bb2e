#include "tests/bench/echo_server.h"

#include "tests/support/testing.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

namespace weir::testing {
namespace {

sockaddr_in loopbackAt(std::uint16_t port)
{
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// Of the next request or response. Empty once the other side has hung up.
std::optional<std::string> readHttpBody(int peer)
{
    std::string bytes;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(peer, piece.data(), piece.size())) > 0;) {
        bytes.append(piece.data(), size);
        const std::size_t headEnd = bytes.find("\r\n\r\n");
        const char *header = strcasestr(bytes.c_str(), "\r\nContent-Length:");
        if (headEnd != std::string::npos && header
            && bytes.size()
                   >= headEnd + 4 + std::strtoul(std::strchr(header, ':') + 1, nullptr, 10))
            return bytes.substr(headEnd + 4);
    }
    return std::nullopt;
}

void writeHttp(int peer, const char *firstLine, const std::string &body)
{
    const std::string bytes =
        fmt::format("{}\r\nContent-Length: {}\r\n\r\n{}", firstLine, body.size(), body);
    ::send(peer, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

} // namespace

EchoServer::EchoServer(Milliseconds latency)
    : m_latency(latency), m_listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
{
    sockaddr_in address = loopbackAt(0);
    socklen_t size = sizeof address;
    auto *name = reinterpret_cast<sockaddr *>(&address);
    const int on = 1;
    setsockopt(m_listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on); // Connections inherit it.
    if (bind(m_listener, name, size) != 0 || listen(m_listener, SOMAXCONN) != 0
        || getsockname(m_listener, name, &size) != 0)
        giveUp("the web server cannot listen");
    m_port = ntohs(address.sin_port);
    m_acceptor = std::thread([this] { acceptAll(); });
}

EchoServer::~EchoServer()
{
    shutdown(m_listener, SHUT_RDWR);
    m_acceptor.join();
    close(m_listener);
}

std::string EchoServer::url() const
{
    return fmt::format("http://127.0.0.1:{}/apply", m_port);
}

void EchoServer::acceptAll()
{
    for (int peer = 0; (peer = accept4(m_listener, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        ++m_connections;
        std::thread([peer, latency = m_latency] { // It ends with its client.
            while (const std::optional<std::string> body = readHttpBody(peer)) {
                std::this_thread::sleep_for(latency);
                writeHttp(peer, "HTTP/1.1 200 OK", *body);
            }
            close(peer);
        })
            .detach();
    }
}

double EchoServer::ceiling(int clients, const std::string &body) const
{
    std::atomic<double> rate = 0;
    const auto askForAWhile = [&] {
        const int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        const sockaddr_in address = loopbackAt(m_port);
        if (connect(peer, reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0) {
            int answers = 0;
            const auto start = SteadyClock::now();
            do {
                writeHttp(peer, "POST /apply HTTP/1.1", body);
                answers += readHttpBody(peer) == body ? 1 : 0;
            } while (SteadyClock::now() - start < Milliseconds(500));
            rate += answers / toSeconds(SteadyClock::now() - start);
        }
        close(peer);
    };
    std::vector<std::jthread> threads(clients);
    for (std::jthread &thread : threads)
        thread = std::jthread(askForAWhile);
    threads.clear();
    return rate;
}

} // namespace weir::testing
