#pragma once

#include "core/bus/amqp/outcome.h"

#include <QAbstractSocket>

#include <functional>
#include <memory>

class QTcpSocket;
class QWebSocket;

namespace weir::amqp {

/// The condition of a server that closed the socket before it sent one byte.
constexpr const char *hungUpUnheard = "weir:hung-up";

/// A stream of bytes under an AMQP connection. Owned by its socket's thread. Destroying it drops
/// the socket without a goodbye.
class Wire
{
public:
    struct Handlers
    {
        std::function<void()> readable;
        /// These two come from the event loop, never in the middle of a write.
        std::function<void()> written;
        std::function<void()> failed;
    };

    static std::unique_ptr<Wire> over(std::unique_ptr<QTcpSocket> socket);
    static std::unique_ptr<Wire> over(std::unique_ptr<QWebSocket> socket);
    virtual ~Wire() = default;

    virtual void listen(const Handlers &handlers) = 0;
    virtual QByteArray readAll() = 0;
    virtual bool isWritable() const = 0;
    virtual qint64 unsentBytes() const = 0;
    virtual void write(std::string_view bytes) = 0;
    virtual void flush() = 0;
    /// Waits a moment for the socket, reading nothing. False if waiting cannot help.
    virtual bool awaitWriting() { return false; }
    /// After `failed`.
    virtual Condition problem() const = 0;

    static constexpr qint64 bufferBytes = 1 << 20;

protected:
    static Condition problemOf(QAbstractSocket::SocketError error, const QString &text);
};

} // namespace weir::amqp
