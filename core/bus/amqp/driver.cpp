#include "core/bus/amqp/driver.h"

#include "core/bus/amqp/wire.h"
#include "core/support/time.h"

#include <QTcpSocket>
#include <QtEndian>
#include <proton/engine.h>

#include <cstring>

namespace weir::amqp {
namespace {

constexpr std::size_t maxFrameBytes = 256 << 10;

/// The frame or protocol header that the bytes start with; empty until all of it is there.
std::string_view firstFrame(std::string_view bytes)
{
    if (bytes.size() < frameHeaderBytes)
        return {};
    if (bytes.starts_with("AMQP"))
        return bytes.substr(0, frameHeaderBytes);
    const std::size_t size = qFromBigEndian<quint32>(bytes.data());
    if (size < frameHeaderBytes || size > maxFrameBytes)
        return bytes; // Proton refuses it with the proper error.
    return size <= bytes.size() ? bytes.substr(0, size) : std::string_view();
}

} // namespace

Driver::Driver(Role role, std::unique_ptr<QTcpSocket> socket, Handlers handlers)
    : Driver(role, Wire::over(std::move(socket)), std::move(handlers))
{}

Driver::Driver(Role role, std::unique_ptr<Wire> wire, Handlers handlers)
    : m_wire(std::move(wire)), m_handlers(std::move(handlers))
{
    pn_connection_driver_init(&m_driver, nullptr, nullptr);
    if (role == Role::Server)
        pn_transport_set_server(transport());
    pn_transport_set_max_frame(transport(), maxFrameBytes);
    setIdleTimeout(std::chrono::minutes(1));

    m_wire->listen({[this] { read(); },
                    [this] {
                        if (m_backedUp)
                            m_handlers.caughtUp();
                    },
                    [this] { socketFailed(); }});
}

Driver::~Driver()
{
    m_wire.reset();
    pn_connection_driver_destroy(&m_driver);
}

void Driver::setIdleTimeout(std::chrono::milliseconds timeout) const
{
    pn_transport_set_idle_timeout(transport(), pn_millis_t(timeout.count()));
}

void Driver::read()
{
    m_input += m_wire->readAll();
    std::string_view rest(m_input.constData(), m_input.size());
    for (std::string_view frame = firstFrame(rest); !frame.empty(); frame = firstFrame(rest)) {
        dispatch();
        m_frame = Frame(frame);
        m_parked.notice(m_frame);
        feed(frame);
        dispatch();
        m_frame = {};
        rest.remove_prefix(frame.size());
    }
    m_input = m_input.right(qsizetype(rest.size()));
    m_handlers.caughtUp();
}

void Driver::feed(std::string_view frame)
{
    while (!frame.empty()) {
        const pn_rwbytes_t room = pn_connection_driver_read_buffer_sized(&m_driver, frame.size());
        if (room.size == 0)
            return;
        const std::size_t count = std::min(room.size, frame.size());
        std::memcpy(room.start, frame.data(), count);
        pn_connection_driver_read_done(&m_driver, count);
        frame.remove_prefix(count);
    }
}

void Driver::dispatch()
{
    while (pn_event_t *event = pn_connection_driver_next_event(&m_driver))
        m_handlers.event(event);
}

void Driver::flush()
{
    dispatch();
    while (m_wire->isWritable() && m_wire->unsentBytes() < Wire::bufferBytes) {
        const pn_bytes_t output = pn_connection_driver_write_buffer(&m_driver);
        if (output.size == 0) {
            if (!m_ownFrames.empty() && !pn_connection_driver_write_closed(&m_driver))
                m_wire->write(m_ownFrames);
            m_ownFrames.clear();
            break;
        }
        m_wire->write({output.start, output.size});
        pn_connection_driver_write_done(&m_driver, output.size);
    }
    m_wire->flush();
    m_backedUp = unsentBytes() > 0 || pn_transport_pending(transport()) > 0 || !m_ownFrames.empty();
    dispatch();
}

void Driver::park(pn_delivery_t *delivery, const void *owner)
{
    if (!pn_delivery_settled(delivery))
        feed(m_parked.add(delivery, owner));
    pn_delivery_settle(delivery);
}

void Driver::releaseParked(const void *owner, bool settles)
{
    m_ownFrames += m_parked.release(owner, settles);
}

std::size_t Driver::unsentBytes() const
{
    return m_wire->unsentBytes();
}

void Driver::tick()
{
    const auto sinceStart = SteadyClock::now().time_since_epoch();
    pn_transport_tick(transport(), std::chrono::duration_cast<Milliseconds>(sinceStart).count());
}

void Driver::finishWriting()
{
    const auto deadline = SteadyClock::now() + std::chrono::seconds(1);
    while (unsentBytes() > 0 && SteadyClock::now() < deadline && m_wire->awaitWriting())
        flush();
}

void Driver::socketFailed()
{
    read();
    if (!pn_condition_is_set(pn_transport_condition(transport())))
        setCondition(pn_transport_condition(transport()), m_wire->problem());
    pn_connection_driver_close(&m_driver);
    dispatch();
    m_handlers.caughtUp();
}

} // namespace weir::amqp
