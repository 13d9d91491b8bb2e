#pragma once

#include "core/bus/sandbox/options.h"
#include "core/bus/sandbox/peer.h"

#include <QTcpServer>
#include <QTimer>

#include <list>

namespace weir::sandbox {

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

} // namespace weir::sandbox
