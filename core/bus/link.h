#pragma once

#include "core/bus/transport.h"
#include "core/support/time.h"

struct pn_link_t;

namespace weir::amqp {
class Driver;
}

namespace weir::bus {

/// What senders and receivers share: attaching, and failing with the bus's reason.
class Link
{
public:
    Link(const Link &) = delete;
    Link &operator=(const Link &) = delete;
    virtual ~Link();

    const std::string &address() const { return m_address; }
    const std::string &name() const { return m_name; }
    /// The reason, once the link or its connection has ended.
    Result<> health() const;
    /// Whether the bus has accepted the link.
    virtual bool isAttached() const;

protected:
    enum class Direction { Sending, Receiving };

    /// A name is made up unless one is given.
    Link(Connection &connection, Direction direction, std::string address, std::string name = {});

    Result<> attach();
    Connection &connection() const { return m_connection; }
    pn_link_t *link() const { return m_link; }
    amqp::Driver &driver() const;

    void failWith(const Error &error);

    virtual void handle(pn_delivery_t *delivery) = 0;
    virtual void noteCredit() {}
    /// No answer that is outstanding will come.
    virtual void abort(const Error &reason) = 0;
    virtual void keepHouse() {}
    /// The bus has closed the link as idle. False if no new link can take its place.
    virtual bool makeWay(const Error &) { return false; }

private:
    friend class Connection;

    static Link *of(pn_link_t *link);
    void noteDetach(Error error);
    void reattach();

    Connection &m_connection;
    std::string m_address;
    std::string m_name;
    pn_link_t *m_link = nullptr;
    std::optional<Error> m_failure;
    SteadyClock::time_point m_madeAt = SteadyClock::now();
};

} // namespace weir::bus
