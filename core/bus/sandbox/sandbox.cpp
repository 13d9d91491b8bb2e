#include "core/bus/sandbox/sandbox.h"

#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/http_api.h"
#include "core/bus/sandbox/peer.h"
#include "core/bus/servicebus/transport.h"
#include "core/support/error_text.h"
#include "core/support/threads/event_loop.h"
#include "core/support/threads/future.h"

#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>

#include <list>

namespace weir::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr qint64 maxHttpRequestBytes = 32 << 10;
constexpr std::size_t maxPeers = 500;

/// The listener and the commit loop. Lives on the sandbox's thread.
class Server
{
public:
    static Result<std::unique_ptr<Server>> start(Options options);
    /// Answers all that was received, then says goodbye to each client.
    ~Server();

    const bus::Endpoint &endpoint() const { return m_identity; }

private:
    Server(Options options, std::unique_ptr<Store> store);

    Result<> loadBroker(const std::vector<dialect::EntitySettings> &wanted);
    Result<> listen();
    void greet(QTcpSocket *socket);
    void identify(QTcpSocket *socket);
    void requestCommit();
    void commit();
    void tick();
    void closePeers(const amqp::Condition &reason);

    Options m_options;
    std::unique_ptr<Store> m_store;
    std::unique_ptr<Broker> m_broker; ///< Null while the store cannot be read.
    bus::Endpoint m_identity;
    std::list<Peer> m_peers;
    QTcpServer m_listener;
    QTimer m_commitTimer;
    QTimer m_tickTimer;
    int m_forcedCloses = 0;
};

Server::Server(Options options, std::unique_ptr<Store> store)
    : m_options(std::move(options)), m_store(std::move(store)), m_identity(m_store->identity())
{
    // One commit serves everything that arrived in the same turn of the event loop.
    m_commitTimer.setSingleShot(true);
    m_commitTimer.callOnTimeout([this] { commit(); });
    m_tickTimer.callOnTimeout([this] { tick(); });
    m_tickTimer.start(100ms);
    m_listener.setProxy(QNetworkProxy::NoProxy);
    QObject::connect(&m_listener, &QTcpServer::newConnection, [this] {
        while (QTcpSocket *socket = m_listener.nextPendingConnection())
            greet(socket);
    });
}

Server::~Server()
{
    m_listener.close();
    commit();
    closePeers({dialect::condition::forced, "The sandbox's host has stopped."});
}

Result<std::unique_ptr<Server>> Server::start(Options options)
{
    WEIR_ASSIGN(auto store, Store::open(options.storePath, options.sequenceBase));
    std::unique_ptr<Server> server(new Server(std::move(options), std::move(store)));
    WEIR_TRY(server->loadBroker(server->m_options.entities));
    WEIR_TRY(server->listen());
    return server;
}

Result<> Server::loadBroker(const std::vector<dialect::EntitySettings> &wanted)
{
    WEIR_ASSIGN(m_broker, Broker::load(*m_store, m_options.clock, wanted));
    m_broker->throttle().countIn(m_options.spending);
    return {};
}

Result<> Server::listen()
{
    const std::optional<std::uint16_t> port = m_options.port;
    const bool listens = m_listener.listen(QHostAddress::LocalHost, port.value_or(m_identity.port))
                         || (!port && m_listener.listen(QHostAddress::LocalHost));
    if (!listens)
        return fail(ErrorKind::Refused, "The sandbox cannot listen on port {}: {}.",
                    port.value_or(0), errorTextOf(m_listener));
    m_identity.port = m_listener.serverPort();
    m_store->savePort(m_identity.port);
    return m_store->commit();
}

void Server::greet(QTcpSocket *socket)
{
    socket->setReadBufferSize(maxHttpRequestBytes);
    QObject::connect(socket, &QTcpSocket::readyRead, &m_listener,
                     [this, socket] { identify(socket); });
    QObject::connect(socket, &QTcpSocket::disconnected, &m_listener,
                     [socket] { socket->deleteLater(); });
    QTimer::singleShot(20s, socket, [socket] {
        if (socket->parent()) // It has not become a peer.
            socket->deleteLater();
    });
}

// One port serves both protocols, so that one connection string suits all of an SDK's clients.
void Server::identify(QTcpSocket *socket)
{
    const QByteArray start = socket->peek(maxHttpRequestBytes);

    if (!m_broker || m_peers.size() >= maxPeers) {
        socket->abort();
    } else if (start.startsWith("AMQP")) {
        socket->disconnect(&m_listener);
        socket->setParent(nullptr);
        m_broker->setFaults(m_options.faults->copy());
        m_peers.emplace_back(std::unique_ptr<QTcpSocket>(socket),
                             Peer::Surroundings{*m_broker, m_identity, m_options.offersTransactions,
                                                [this] { requestCommit(); }});
    } else if (isWholeHttpRequest(start)) {
        m_broker->setFaults(m_options.faults->copy());
        const QByteArray answer = answerHttpRequest(socket->readAll(), *m_broker, m_identity);
        commit();
        if (m_broker)
            socket->write(answer);
        socket->disconnectFromHost();
    }
}

void Server::requestCommit()
{
    if (!m_commitTimer.isActive())
        m_commitTimer.start(0);
}

void Server::commit()
{
    if (!m_broker)
        return;
    if (const Result<> stored = m_broker->commit(); !stored) {
        closePeers({dialect::condition::quotaExceeded, stored.error().message});
        m_broker.reset();
        return tick();
    }
    m_broker->setFaults(m_options.faults->copy());
    if (std::exchange(m_forcedCloses, m_broker->faults().forcedCloses)
        < m_broker->faults().forcedCloses)
        closePeers({dialect::condition::forced, "The connection was closed for maintenance."});
    for (Peer &peer : m_peers)
        peer.committed();
    m_peers.remove_if([](const Peer &peer) { return peer.isFinished(); });
    if (!m_peers.empty()) // Competing receivers take turns at being served first.
        m_peers.splice(m_peers.end(), m_peers, m_peers.begin());
}

void Server::tick()
{
    if (!m_broker) {
        std::ignore = loadBroker({}); // The next tick tries again.
        return;
    }
    m_broker->expire();
    for (Peer &peer : m_peers)
        peer.tick();
    commit();
}

void Server::closePeers(const amqp::Condition &reason)
{
    for (Peer &peer : m_peers)
        peer.close(reason);
    m_peers.clear();
}

} // namespace

const bus::Transport &transport()
{
    return servicebus::transport();
}

Result<std::unique_ptr<Sandbox>> Sandbox::start(Options options)
{
    const Future<bus::Endpoint> started;
    const auto serve = [started, options = std::move(options)](const std::stop_token &stop) {
        const Result<std::unique_ptr<Server>> server = Server::start(options);
        if (!server)
            return started.resolve(Failure(server.error()));
        started.resolve((*server)->endpoint());

        QEventLoop loop;
        runUnlessStopped(loop, stop);
    };

    std::unique_ptr<Sandbox> sandbox(new Sandbox);
    sandbox->m_worker = std::make_unique<Worker>("sandbox", serve);
    WEIR_ASSIGN(sandbox->m_endpoint, Result<bus::Endpoint>(started.result()));
    return sandbox;
}

} // namespace weir::sandbox
