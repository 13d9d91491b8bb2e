#include "core/bus/amqp/wire.h"

#include "core/support/http/way.h"
#include "core/support/os/sockets.h"

#include <QTcpSocket>
#include <QTimer>
#include <QWebSocket>

namespace weir::amqp {
namespace {

class SocketWire : public Wire
{
public:
    explicit SocketWire(std::unique_ptr<QTcpSocket> socket) : m_socket(std::move(socket)) {}

    ~SocketWire() override
    {
        m_socket->disconnect();
        m_socket->abort();
    }

    void listen(const Handlers &handlers) override
    {
        QTcpSocket *source = m_socket.get();
        const auto sendAtOnce = [source] {
            source->setSocketOption(QTcpSocket::LowDelayOption, 1);
        };
        sendAtOnce();
        source->setReadBufferSize(bufferBytes);
        QObject::connect(source, &QTcpSocket::connected, source, sendAtOnce);
        QObject::connect(source, &QTcpSocket::connected, source, handlers.written,
                         Qt::QueuedConnection);
        QObject::connect(source, &QTcpSocket::readyRead, source, handlers.readable);
        if (os::resetDropsInput())
            watchForReset();
        QObject::connect(source, &QTcpSocket::bytesWritten, source, handlers.written,
                         Qt::QueuedConnection);
        QObject::connect(source, &QTcpSocket::errorOccurred, source,
                         [this, source, failed = handlers.failed](auto error) {
                             if (m_isProbing && error == QAbstractSocket::SocketTimeoutError)
                                 return; // Only part of a TLS record has come.
                             m_problem =
                                 m_problem.value_or(problemOf(error, m_socket->errorString()));
                             QMetaObject::invokeMethod(source, failed, Qt::QueuedConnection);
                         });
        if (source->state()
            == QTcpSocket::UnconnectedState) // It failed while it was being dialled.
            QMetaObject::invokeMethod(source, handlers.failed, Qt::QueuedConnection);
    }

    QByteArray readAll() override
    {
        return m_socket->bytesAvailable() > 0 ? m_socket->readAll() : QByteArray();
    }
    bool isWritable() const override
    {
        return m_socket->state() == QTcpSocket::ConnectedState && !m_problem;
    }
    qint64 unsentBytes() const override { return m_socket->bytesToWrite(); }
    void write(std::string_view bytes) override
    {
        m_socket->write(bytes.data(), qint64(bytes.size()));
    }

    void flush() override
    {
        if (isWritable())
            m_socket->flush();
    }

    bool awaitWriting() override
    {
        if (m_socket->state() != QTcpSocket::ConnectedState)
            return false;
        const QSignalBlocker noMoreInput(m_socket.get());
        m_socket->waitForBytesWritten(100);
        return true;
    }

    Condition problem() const override
    {
        return m_problem.value_or(problemOf(m_socket->error(), m_socket->errorString()));
    }

private:
    // RabbitMQ 3 names its protocol and resets at once, so its answer may be lost. Under Wine the
    // notice of any reset may be.
    void watchForReset()
    {
        QTcpSocket *source = m_socket.get();
        auto *watch = new QTimer(source);
        watch->callOnTimeout([source, this] {
            m_isProbing = true;
            if (isWritable() && os::isReadable(source->socketDescriptor()))
                source->waitForReadyRead(0);
            m_isProbing = false;
        });
        QObject::connect(source, &QTcpSocket::errorOccurred, watch, [this](auto error) {
            if (!m_hasHeard && error == QAbstractSocket::RemoteHostClosedError)
                m_problem = {hungUpUnheard, "It hung up without a word"};
        });
        QObject::connect(source, &QTcpSocket::readyRead, watch, [this, watch] {
            if (!std::exchange(m_hasHeard, true))
                watch->setInterval(250);
        });
        watch->start(50);
    }

    bool m_isProbing = false;
    bool m_hasHeard = false;
    std::unique_ptr<QTcpSocket> m_socket;
    std::optional<Condition> m_problem; ///< The first; later ones only follow from it.
};

class WebSocketWire : public Wire
{
public:
    explicit WebSocketWire(std::unique_ptr<QWebSocket> socket) : m_socket(std::move(socket)) {}

    ~WebSocketWire() override
    {
        m_socket->disconnect();
        m_socket->abort();
    }

    void listen(const Handlers &handlers) override
    {
        QWebSocket *source = m_socket.get();
        QObject::connect(source, &QWebSocket::binaryMessageReceived, source,
                         [this, readable = handlers.readable](const QByteArray &bytes) {
                             m_input += bytes;
                             readable();
                         });
        QObject::connect(source, &QWebSocket::bytesWritten, source, handlers.written,
                         Qt::QueuedConnection);
        const auto errorOccurred = qOverload<QAbstractSocket::SocketError>(&QWebSocket::error);
        QObject::connect(source, errorOccurred, source, [this](auto error) {
            m_problem = m_problem.value_or(problemOf(error, m_socket->errorString()));
        });
        QObject::connect(source, errorOccurred, source, handlers.failed, Qt::QueuedConnection);
        QObject::connect(source, &QWebSocket::disconnected, source, handlers.failed,
                         Qt::QueuedConnection);
    }

    QByteArray readAll() override { return std::exchange(m_input, {}); }
    bool isWritable() const override
    {
        return m_socket->state() == QAbstractSocket::ConnectedState;
    }
    qint64 unsentBytes() const override { return m_socket->bytesToWrite(); }
    void write(std::string_view bytes) override
    {
        m_socket->sendBinaryMessage({bytes.data(), qsizetype(bytes.size())});
    }

    void flush() override
    {
        if (isWritable() && !m_problem)
            m_socket->flush();
    }

    Condition problem() const override
    {
        return m_problem.value_or(Condition{"proton:io", "The WebSocket was closed"});
    }

private:
    std::unique_ptr<QWebSocket> m_socket;
    QByteArray m_input;
    std::optional<Condition> m_problem;
};

} // namespace

std::unique_ptr<Wire> Wire::over(std::unique_ptr<QTcpSocket> socket)
{
    return std::make_unique<SocketWire>(std::move(socket));
}

std::unique_ptr<Wire> Wire::over(std::unique_ptr<QWebSocket> socket)
{
    return std::make_unique<WebSocketWire>(std::move(socket));
}

Condition Wire::problemOf(QAbstractSocket::SocketError error, const QString &text)
{
    return {error == QAbstractSocket::SslHandshakeFailedError            ? http::tlsFailed
            : error == QAbstractSocket::ProxyAuthenticationRequiredError ? http::proxyRefused
                                                                         : "proton:io",
            text.toStdString()};
}

} // namespace weir::amqp
