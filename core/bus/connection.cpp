#include "core/bus/connection.h"

#include "core/amqp/driver.h"
#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/bus/link.h"
#include "core/bus/tokens.h"
#include "core/dialect/conditions.h"
#include "core/dialect/names.h"

#include <QAbstractEventDispatcher>
#include <QNetworkProxy>
#include <QSslSocket>
#include <QTimer>
#include <proton/engine.h>
#include <proton/sasl.h>

namespace weir::bus {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds answerTimeout = 60s;
constexpr Milliseconds openTimeout = 10s;
constexpr Milliseconds stopGrace = 3s;
constexpr Milliseconds housekeepingInterval = 100ms;

std::unique_ptr<QTcpSocket> dial(const dialect::Endpoint &endpoint)
{
    const QString host = QString::fromStdString(endpoint.host);
    if (endpoint.useTls) {
        auto socket = std::make_unique<QSslSocket>();
        socket->connectToHostEncrypted(host, endpoint.port != 0 ? endpoint.port : 5671);
        return socket;
    }
    auto socket = std::make_unique<QTcpSocket>();
    socket->setProxy(QNetworkProxy::NoProxy); // Clear text is for this machine's own emulators.
    socket->connectToHost(host, endpoint.port != 0 ? endpoint.port : 5672);
    return socket;
}

Error errorOf(pn_condition_t *source, std::string_view whenUnset)
{
    const amqp::Condition condition = amqp::conditionOf(source);
    if (condition.name.empty())
        return {ErrorKind::Transient, std::string(whenUnset)};
    return dialect::errorFrom(condition.name, condition.description);
}

} // namespace

Connection::Connection(dialect::Endpoint endpoint, Options options)
    : m_endpoint(std::move(endpoint)), m_options(std::move(options)),
      m_driver(std::make_unique<amqp::Driver>(
          amqp::Driver::Role::Client, dial(m_endpoint),
          amqp::Driver::Handlers{[this](pn_event_t *event) { handle(event); }, [] {}})),
      m_housekeeping(std::make_unique<QTimer>())
{
    pn_sasl_allowed_mechs(pn_sasl(m_driver->transport()), "ANONYMOUS");
    pn_connection_t *connection = m_driver->connection();
    pn_connection_set_container(connection, ("weir-" + toHex(randomBytes(8))).c_str());
    pn_connection_set_hostname(connection, m_endpoint.host.c_str());
    pn_connection_open(connection);

    m_housekeeping->callOnTimeout([this] { keepHouse(); });
    m_housekeeping->start(housekeepingInterval);
}

Connection::~Connection() = default;

Result<std::unique_ptr<Connection>> Connection::open(const dialect::Endpoint &endpoint,
                                                     const Options &options)
{
    std::unique_ptr<Connection> connection(new Connection(endpoint, options));
    const Result<bool> answered = connection->waitFor(
        [&] { return connection->m_opened || options.stop.stop_requested(); }, openTimeout);
    if (options.stop.stop_requested())
        return fail(ErrorKind::Cancelled, "Stopped.");
    if (!answered || !*answered)
        return fail(answered ? ErrorKind::Transient : answered.error().kind,
                    "Cannot connect to {}: {}", endpoint.authority(),
                    answered ? "it does not answer." : answered.error().message);
    WEIR_ASSIGN(connection->m_tokens, Tokens::open(*connection, options.tokenLifetime));
    return connection;
}

void Connection::close()
{
    pn_connection_close(m_driver->connection());
    // The bus's own close proves that all we sent before has landed.
    std::ignore = waitFor([this] { return !isOpen(); }, stopGrace);
}

Result<bool> Connection::waitFor(const std::function<bool()> &condition, Milliseconds patience)
{
    QAbstractEventDispatcher *events = QAbstractEventDispatcher::instance();
    const auto deadline = SteadyClock::now() + patience;
    for (flush(); !condition(); flush()) {
        if (m_failure)
            return Failure(*m_failure);
        if (graceIsOver())
            return fail(ErrorKind::Cancelled, "Stopped before the bus answered.");
        if (SteadyClock::now() >= deadline)
            return false;
        events->processEvents(QEventLoop::WaitForMoreEvents);
    }
    return true;
}

Result<> Connection::waitUntil(const std::function<bool()> &condition)
{
    WEIR_ASSIGN(const bool met, waitFor(condition, answerTimeout));
    if (!met)
        return fail(ErrorKind::Transient, "The bus did not answer within a minute.");
    return {};
}

void Connection::flush()
{
    m_driver->flush();
}

Result<> Connection::authorize(const std::string &address)
{
    return m_tokens->authorize(address);
}

// Entity links share one AMQP session, which is how a transaction comes to span them.
pn_session_t *Connection::sessionFor(const std::string &address)
{
    pn_session_t *&session = address == dialect::tokenNode ? m_tokenSession : m_entitySession;
    if (!session) {
        session = pn_session(m_driver->connection());
        pn_session_open(session);
    }
    return session;
}

void Connection::handle(pn_event_t *event)
{
    switch (pn_event_type(event)) {
    case PN_CONNECTION_REMOTE_OPEN:
        m_opened = true;
        break;
    case PN_CONNECTION_REMOTE_CLOSE:
        failWith(errorOf(pn_connection_remote_condition(pn_event_connection(event)),
                         "The bus closed the connection."));
        break;
    case PN_SESSION_REMOTE_CLOSE:
        failWith(errorOf(pn_session_remote_condition(pn_event_session(event)),
                         "The bus ended the AMQP session."));
        break;
    case PN_TRANSPORT_ERROR:
    case PN_TRANSPORT_CLOSED:
        failWith(
            errorOf(pn_transport_condition(m_driver->transport()), "The connection was lost."));
        break;
    case PN_LINK_REMOTE_CLOSE:
    case PN_LINK_REMOTE_DETACH:
        if (Link *link = Link::of(pn_event_link(event)))
            link->failWith(errorOf(pn_link_remote_condition(pn_event_link(event)),
                                   "The bus closed the link."));
        else
            pn_link_free(pn_event_link(event));
        break;
    case PN_DELIVERY:
        if (Link *link = Link::of(pn_event_link(event)))
            link->handle(pn_event_delivery(event));
        break;
    default:
        break;
    }
}

void Connection::failWith(Error error)
{
    if (m_failure)
        return;
    if (!error.message.ends_with('.'))
        error.message += '.';
    m_failure = std::move(error);
    for (Link *link : m_links)
        link->failWith(*m_failure);
}

void Connection::keepHouse()
{
    m_driver->tick();
    if (m_tokens && isOpen())
        m_tokens->renew();
    for (Link *link : m_links)
        link->keepHouse();
    flush();
}

bool Connection::graceIsOver()
{
    if (!m_stopDeadline && m_options.stop.stop_requested())
        m_stopDeadline = SteadyClock::now() + stopGrace;
    return m_stopDeadline && SteadyClock::now() > *m_stopDeadline;
}

} // namespace weir::bus
