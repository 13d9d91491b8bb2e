#include "core/bus/link.h"

#include "core/base/digest.h"
#include "core/base/text.h"

#include <proton/engine.h>

namespace weir::bus {

Link::Link(Connection &connection, Direction direction, std::string address)
    : m_connection(connection), m_address(std::move(address)),
      m_name("weir-" + toHex(randomBytes(12))),
      m_link((direction == Direction::Sending ? pn_sender : pn_receiver)(
          connection.sessionFor(m_address), m_name.c_str())),
      m_failure(connection.m_failure)
{
    const bool sends = direction == Direction::Sending;
    if (!m_address.empty())
        pn_terminus_set_address(sends ? pn_link_target(m_link) : pn_link_source(m_link),
                                m_address.c_str());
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
        if (m_failure || pn_link_is_sender(m_link))
            return m_failure || pn_link_credit(m_link) > 0;
        return pn_terminus_get_type(pn_link_remote_source(m_link)) != PN_UNSPECIFIED;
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
    abort(error);
}

} // namespace weir::bus
