#include "core/bus/link.h"

#include "core/support/digest.h"
#include "core/support/text.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include <proton/engine.h>

namespace weir::bus {

namespace {

std::string freshLinkName()
{
    return "weir-" + toHex(randomBytes(12));
}

} // namespace

Link::Link(Connection &connection, Direction direction, std::string address, std::string name)
    : m_connection(connection), m_address(std::move(address)),
      m_name(name.empty() ? freshLinkName() : std::move(name)),
      m_link((direction == Direction::Sending ? pn_sender : pn_receiver)(
          connection.sessionFor(m_address), m_name.c_str())),
      m_failure(connection.m_failure)
{
    const bool sends = direction == Direction::Sending;
    if (!m_address.empty())
        pn_terminus_set_address(sends ? pn_link_target(m_link) : pn_link_source(m_link),
                                connection.nodeOf(m_address).c_str());
    pn_terminus_set_address(sends ? pn_link_source(m_link) : pn_link_target(m_link),
                            m_name.c_str());
    pn_link_set_context(m_link, this);
    m_connection.m_links.push_back(this);
}

Link::~Link()
{
    std::erase(m_connection.m_links, this);
    pn_link_set_context(m_link, nullptr);
    pn_link_close(m_link);
    // Freeing would settle what it has sent, and some brokers end the AMQP session over a sender's
    // settlement. Such a link goes with its connection.
    const bool hasUnsettled = pn_link_is_sender(m_link) && pn_link_unsettled(m_link) > 0;
    if (pn_link_state(m_link) & PN_REMOTE_CLOSED && !hasUnsettled) // Or the bus's answer frees it.
        pn_link_free(m_link);
}

amqp::Driver &Link::driver() const
{
    return *m_connection.m_driver;
}

bool Link::isAttached() const
{
    pn_terminus_t *far =
        pn_link_is_sender(m_link) ? pn_link_remote_target(m_link) : pn_link_remote_source(m_link);
    return pn_terminus_get_type(far) != PN_UNSPECIFIED;
}

void Link::noteDetach(Error error)
{
    // The least age keeps a bus that detaches at once from making us spin.
    if (error.condition == dialect::condition::detachForced && isAttached()
        && SteadyClock::now() - m_madeAt > Milliseconds(200) && makeWay(error))
        return reattach();
    if (dialect::isThrottling(error))
        m_connection.noteThrottling();
    if (isAttached())
        error.kind = m_connection.transport().meaningOf(error, Transport::Occasion::LinkEnded);
    failWith(error);
}

void Link::reattach()
{
    m_name = freshLinkName();
    m_madeAt = SteadyClock::now();
    pn_link_t *old = m_link;
    m_link =
        (pn_link_is_sender(old) ? pn_sender : pn_receiver)(pn_link_session(old), m_name.c_str());
    pn_terminus_copy(pn_link_source(m_link), pn_link_source(old));
    pn_terminus_copy(pn_link_target(m_link), pn_link_target(old));
    pn_data_copy(pn_link_properties(m_link), pn_link_properties(old));
    pn_link_set_snd_settle_mode(m_link, pn_link_snd_settle_mode(old));
    pn_link_set_rcv_settle_mode(m_link, pn_link_rcv_settle_mode(old));
    pn_link_set_context(m_link, this);
    pn_link_set_context(old, nullptr);
    pn_link_close(old);
    // Proton writes attaches before detaches, and the AMQP session may have no handle to spare.
    pn_transport_pending(pn_connection_transport(pn_session_connection(pn_link_session(old))));
    pn_link_open(m_link);
    if (pn_link_is_receiver(old) && pn_link_credit(old) > 0)
        pn_link_flow(m_link, pn_link_credit(old));
    pn_link_free(old);
}

Result<> Link::health() const
{
    return m_failure ? Failure(*m_failure) : Result<>();
}

Result<> Link::attach()
{
    pn_link_open(m_link);
    // A refusal is an attach without a terminus, and then a detach with the reason. A sender is
    // known to be good only once it has credit.
    WEIR_TRY(m_connection.waitUntil([this] {
        if (pn_terminus_get_type(pn_link_target(m_link)) == PN_COORDINATOR
            && pn_terminus_get_type(pn_link_remote_target(m_link)) == PN_TARGET)
            failWith(dialect::errorFrom(
                dialect::condition::notImplemented,
                "The bus has no transactions: it took the coordinator for a queue."));
        if (m_failure || pn_link_is_sender(m_link))
            return m_failure || pn_link_credit(m_link) > 0;
        return isAttached();
    }));
    return health();
}

Link *Link::of(pn_link_t *link)
{
    return static_cast<Link *>(pn_link_get_context(link));
}

void Link::failWith(const Error &error)
{
    if (m_failure)
        return;
    m_failure = error;
    if (m_address.empty()) // A coordinator that is refused sets up no way through an entity.
        m_connection.m_beganWithCoordinator = false;
    abort(error);
}

} // namespace weir::bus
