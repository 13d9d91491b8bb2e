#include "core/bus/connection.h"

#include "core/bus/amqp/driver.h"
#include "core/bus/dialect/address.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/link.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include "core/bus/amqp/transfer.h"
#include "core/bus/dial.h"
#include "core/bus/management.h"
#include "core/bus/transport.h"
#include <QAbstractEventDispatcher>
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

SteadyClock::duration offsetOf(const Clock &wall)
{
    return wall().time_since_epoch() - SteadyClock::now().time_since_epoch();
}

Error errorOf(pn_condition_t *source, std::string_view whenUnset)
{
    const amqp::Condition condition = amqp::conditionOf(source);
    if (condition.name.empty())
        return {ErrorKind::Transient, std::string(whenUnset)};
    return errorOnTheWay(condition);
}

// Proton and RabbitMQ give an idle time-out the condition of a full entity.
Error endOf(pn_condition_t *source, std::string_view whenUnset)
{
    Error error = errorOf(source, whenUnset);
    if (dialect::isSilence(error))
        return {ErrorKind::Transient, "The line to the bus went silent.",
                dialect::condition::timeout};
    return error;
}

// The transport's condition is our own side's, so it is no answer of the bus to anything.
Error lossOf(pn_transport_t *transport)
{
    Error error = endOf(pn_transport_condition(transport), "The connection was lost.");
    if (error.kind == ErrorKind::Denied || error.kind == ErrorKind::Transient)
        return error;
    return {ErrorKind::Transient, error.message};
}

// A link that we have closed keeps its handle until the bus has answered.
std::size_t roomIn(pn_session_t *session)
{
    std::size_t room = dialect::limit::linksPerAmqpSession;
    for (pn_link_t *link = pn_link_head(pn_session_connection(session), 0); link && room > 0;
         link = pn_link_next(link, 0))
        room -= pn_link_session(link) == session ? 1 : 0;
    return room;
}

} // namespace

Connection::Connection(Endpoint endpoint, Options options)
    : m_endpoint(std::move(endpoint)), m_options(std::move(options)),
      m_housekeeping(std::make_unique<QTimer>()), m_readyAt(m_options.budget->spend(0)),
      m_clockOffset(offsetOf(m_options.clock))
{
    m_housekeeping->callOnTimeout([this] { keepHouse(); });
    m_housekeeping->start(housekeepingInterval);
}

Connection::~Connection() = default;

Result<std::unique_ptr<Connection>> Connection::open(const Endpoint &endpoint,
                                                     const Options &options)
{
    std::unique_ptr<Connection> connection(new Connection(endpoint, options));
    const Result<> greeted = endpoint.transport->can.amqp10 ? connection->greet() : Result<>();
    if (connection->m_driver && !connection->capabilities().amqp10) {
        connection->close();
        WEIR_ASSIGN(auto again, open(connection->endpoint(), options));
        // After a wordless hang-up the broker was a guess, which its own name must bear out.
        const bool wasGuessed = !greeted && greeted.error().condition == amqp::hungUpUnheard;
        if (wasGuessed && !again->product().starts_with("RabbitMQ 3."))
            return Failure(greeted.error());
        return again;
    }
    WEIR_TRY(greeted);
    WEIR_TRY(connection->transport().signIn(*connection));
    return connection;
}

Result<> Connection::greet()
{
    WEIR_ASSIGN(auto wire, dial(m_endpoint));
    m_driver = std::make_unique<amqp::Driver>(
        amqp::Driver::Role::Client, std::move(wire),
        amqp::Driver::Handlers{[this](pn_event_t *event) { handle(event); }, [] {}});
    pn_connection_t *connection = m_driver->connection();
    m_driver->setIdleTimeout(m_options.idleTimeout);
    pn_sasl_t *sasl = pn_sasl(m_driver->transport());
    const auto [host, user] = transport().greetingFor(m_endpoint);
    const bool logsIn = !user.empty();
    pn_sasl_allowed_mechs(sasl, logsIn ? "PLAIN" : "ANONYMOUS");
    if (logsIn) {
        pn_sasl_set_allow_insecure_mechs(sasl, true); // Proton cannot know of TLS that Qt does.
        pn_connection_set_user(connection, user.c_str());
        pn_connection_set_password(connection, m_endpoint.key.c_str());
    }
    pn_connection_set_container(connection, ("weir-" + toHex(randomBytes(8))).c_str());
    pn_connection_set_hostname(connection, host.c_str());
    pn_connection_open(connection);

    const auto start = SteadyClock::now();
    Result<> opened = awaitOpening([this] { return m_opened; });
    m_handshakeTime = std::chrono::ceil<Milliseconds>(SteadyClock::now() - start);
    recogniseBroker();
    return opened;
}

Result<> Connection::awaitOpening(const std::function<bool()> &isOpened)
{
    const Result<bool> answered =
        waitFor([&] { return isOpened() || m_options.stop.stop_requested(); }, openTimeout);
    WEIR_TRY(unlessStopped(m_options.stop));
    if (answered.value_or(false) && isOpen())
        return {};
    Error error = m_failure.value_or(Error{ErrorKind::Transient, "it does not answer."});
    if (error.condition == dialect::condition::unauthorized && !isOpened())
        error.message = "the user name or the password is wrong.";
    error.message = fmt::format("Cannot connect to {}: {}", m_endpoint.authority(), error.message);
    return Failure(error);
}

void Connection::recogniseBroker()
{
    pn_data_t *facts = pn_connection_remote_properties(m_driver->connection());
    const std::string name = amqp::entryOf(facts, "product").value_or(Value()).toText();
    const std::string version = amqp::entryOf(facts, "version").value_or(Value()).toText();
    noteProduct(name, version);
    for (const Transport *each : Transport::all()) {
        if (capabilities().isAssumed
            && (m_opened ? each->recognises(name, version)
                         : m_failure && each->recognisesRefusal(*m_failure)))
            m_endpoint.transport = each;
    }
}

void Connection::noteProduct(const std::string &name, const std::string &version)
{
    m_product = oneLine(trimmed(name + ' ' + version), 100);
}

const Capabilities &Connection::capabilities() const
{
    return transport().can;
}

std::string Connection::nodeOf(const std::string &address) const
{
    const auto found = m_foundNodes.find(address);
    return found == m_foundNodes.end() ? transport().nodeOf(layout(), address) : found->second;
}

Result<std::unique_ptr<Management>> Connection::openManagement(const std::string &address)
{
    return transport().openManagement(*this, address);
}

Result<> Connection::awaitBudget()
{
    if (!maySpend())
        WEIR_TRY(waitFor([this] { return maySpend(); }, 1h));
    return {};
}

Error Connection::noteRefusal(const amqp::Condition &condition, bool inTransaction)
{
    Error error = dialect::errorFrom(condition.name, condition.description);
    if (dialect::isThrottling(error))
        noteThrottling();
    if (dialect::isThrottling(error) || (inTransaction && dialect::objectsToTransactions(error)))
        m_setback = m_setback.value_or(error);
    return error;
}

void Connection::close()
{
    transport().signOut(*this);
    if (!m_driver)
        return failWith({ErrorKind::Transient, "The connection is closed."});
    pn_connection_close(m_driver->connection());
    // The bus's own close proves that all we sent before has landed.
    std::ignore = waitFor([this] { return !isOpen(); }, stopGrace);
}

Result<bool> Connection::waitFor(const std::function<bool()> &condition, Milliseconds timeout)
{
    QAbstractEventDispatcher *events = QAbstractEventDispatcher::instance();
    const auto deadline = SteadyClock::now() + timeout;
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
    for (const std::function<void()> &chore : m_chores)
        chore();
    if (m_driver)
        m_driver->flush();
}

Result<> Connection::authorize(const std::string &address)
{
    return transport().authorize(*this, address);
}

std::size_t Connection::roomForLinks() const
{
    return m_entitySessions.empty() ? dialect::limit::linksPerAmqpSession
                                    : roomIn(m_entitySessions.front());
}

// Entity links share one AMQP session while they fit, which is how a transaction comes to span
// them.
pn_session_t *Connection::sessionFor(const std::string &address)
{
    const auto begin = [this] {
        pn_session_t *session = pn_session(m_driver->connection());
        pn_session_open(session);
        return session;
    };
    if (address == dialect::tokenNode)
        return m_tokenSession = m_tokenSession ? m_tokenSession : begin();
    if (m_entitySessions.empty())
        m_beganWithCoordinator = address.empty() && capabilities().sessions;
    else if (m_beganWithCoordinator && m_via.empty())
        m_via = dialect::topLevelEntity(dialect::Address::parse(address).entity);
    const auto roomy = std::ranges::find_if(
        m_entitySessions, [](pn_session_t *session) { return roomIn(session) > 0; });
    return roomy != m_entitySessions.end() ? *roomy : m_entitySessions.emplace_back(begin());
}

void Connection::handle(pn_event_t *event)
{
    switch (pn_event_type(event)) {
    case PN_CONNECTION_REMOTE_OPEN:
        m_opened = true;
        break;
    case PN_CONNECTION_REMOTE_CLOSE:
        failWith(endOf(pn_connection_remote_condition(pn_event_connection(event)),
                       "The bus closed the connection."));
        break;
    case PN_SESSION_REMOTE_CLOSE:
        failWith(endOf(pn_session_remote_condition(pn_event_session(event)),
                       "The bus ended the AMQP session."));
        break;
    case PN_TRANSPORT_ERROR:
    case PN_TRANSPORT_CLOSED:
        failWith(lossOf(m_driver->transport()));
        break;
    case PN_LINK_REMOTE_CLOSE:
    case PN_LINK_REMOTE_DETACH:
        if (Link *link = Link::of(pn_event_link(event)))
            link->noteDetach(errorOf(pn_link_remote_condition(pn_event_link(event)),
                                     "The bus closed the link."));
        else
            pn_link_free(pn_event_link(event));
        break;
    case PN_LINK_FLOW:
        if (Link *link = Link::of(pn_event_link(event)))
            link->noteCredit();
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
    m_failure = transport().explained(std::move(error));
    for (Link *link : m_links)
        link->failWith(*m_failure);
}

void Connection::keepHouse()
{
    // The bus gave up on us long ago, and the socket might take a minute to find that out.
    const SteadyClock::duration before = std::exchange(m_clockOffset, offsetOf(m_options.clock));
    if (m_clockOffset - before > 30s)
        failWith({ErrorKind::Transient, "This machine has woken from sleep.",
                  dialect::condition::forced});

    if (m_driver)
        m_driver->tick();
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
