#include "tests/support/fault_proxy.h"

#include "core/support/os/sockets.h"
#include "tests/support/system.h"

#include <QNetworkProxy>
#include <QTcpSocket>
#include <QTimer>

#include <algorithm>
#include <deque>

namespace weir::testing {

FaultProxy::FaultProxy(std::uint16_t busPort)
{
    m_thread.call([this, busPort] {
        m_listener = std::make_unique<QTcpServer>();
        m_listener->setProxy(QNetworkProxy::NoProxy);
        QObject::connect(m_listener.get(), &QTcpServer::newConnection,
                         [this, busPort] { relay(m_listener->nextPendingConnection(), busPort); });
        m_listener->listen(QHostAddress::LocalHost);
        m_port = m_listener->serverPort();
    });
}

FaultProxy::~FaultProxy()
{
    cut();
    m_thread.call([this] { m_listener.reset(); });
}

void FaultProxy::rewriteRequests(const QByteArray &before, const QByteArray &after)
{
    m_thread.call([&] { m_rewriting = {before, after}; });
}

void FaultProxy::dropRequests()
{
    m_thread.call([this] { m_dropsRequests = true; });
}

void FaultProxy::dropReplies()
{
    m_thread.call([this] { m_dropsReplies = true; });
}

bool FaultProxy::isDrained()
{
    bool areClosed = false;
    m_thread.call([&] {
        areClosed = std::ranges::all_of(m_pairs, [](const auto &pair) {
            return pair.second->state() == QTcpSocket::UnconnectedState;
        });
    });
    return areClosed;
}

void FaultProxy::setDelay(Milliseconds delay)
{
    m_thread.call([&] { m_delay = delay; });
}

void FaultProxy::stallFor(Milliseconds duration)
{
    m_thread.call([&] { m_stalledUntil = SteadyClock::now() + duration; });
}

void FaultProxy::cut()
{
    m_thread.call([this] {
        m_dropsReplies = true;
        for (const auto &[client, bus] : std::exchange(m_pairs, {})) {
            while (client->state() == QTcpSocket::ConnectedState && client->waitForReadyRead(1)) {
            }
            if (bus->state() == QTcpSocket::ConnectedState) {
                while (bus->waitForBytesWritten()) {
                }
                // The bus hangs up in turn once it has handled all that came before.
                shutDownWriting(*bus);
                while (bus->waitForReadyRead()) {
                }
            }
            bus->disconnect();
            client->disconnect();
            delete bus;
            delete client;
        }
        m_dropsRequests = m_dropsReplies = false;
    });
}

void FaultProxy::relay(QTcpSocket *client, std::uint16_t busPort)
{
    auto *bus = new QTcpSocket(m_listener.get());
    bus->setProxy(QNetworkProxy::NoProxy);
    bus->connectToHost(QHostAddress::LocalHost, busPort);
    bus->waitForConnected();
    m_pairs.emplace_back(client, bus);
    QObject::connect(client, &QTcpSocket::disconnected, client, [this] { ++m_hangUps; });
    pipe(client, bus, &m_dropsRequests);
    pipe(bus, client, &m_dropsReplies);
    if (os::resetDropsInput()) { // Wine may give no notice of the reset after RabbitMQ 3's
                                 // greeting.
        auto *watch = new QTimer(bus);
        watch->callOnTimeout([bus] {
            if (bus->state() == QTcpSocket::ConnectedState
                && os::isReadable(bus->socketDescriptor()))
                bus->waitForReadyRead(0);
        });
        watch->start(50);
    }
}

void FaultProxy::pipe(QTcpSocket *from, QTcpSocket *to, const bool *drops)
{
    // No bytes stand for hanging up.
    const auto underWay =
        std::make_shared<std::deque<std::pair<SteadyClock::time_point, QByteArray>>>();
    auto *timer = new QTimer(to);
    timer->setSingleShot(true);
    timer->setTimerType(Qt::PreciseTimer);
    const auto deliver = [=] {
        for (; !underWay->empty() && underWay->front().first <= SteadyClock::now();
             underWay->pop_front()) {
            if (underWay->front().second.isEmpty())
                to->disconnectFromHost();
            else if (to->state() == QTcpSocket::ConnectedState)
                to->write(underWay->front().second);
        }
        if (!underWay->empty())
            timer->start(std::max(
                std::chrono::ceil<Milliseconds>(underWay->front().first - SteadyClock::now()),
                Milliseconds()));
    };
    const auto pass = [=, this](QByteArray bytes) {
        if (*drops) {
            m_droppedBytes += bytes.size();
            return;
        }
        if (drops == &m_dropsRequests && !m_rewriting.first.isEmpty())
            bytes.replace(m_rewriting.first, m_rewriting.second);
        underWay->emplace_back(std::max(SteadyClock::now() + m_delay, m_stalledUntil), bytes);
        deliver();
    };
    timer->callOnTimeout(to, deliver);
    from->setSocketOption(QTcpSocket::LowDelayOption, 1);
    QObject::connect(from, &QTcpSocket::readyRead, to, [=] {
        if (from->bytesAvailable() > 0)
            pass(from->readAll());
    });
    QObject::connect(
        from, &QTcpSocket::disconnected, to, [=] { pass({}); }, Qt::QueuedConnection);
}

} // namespace weir::testing
