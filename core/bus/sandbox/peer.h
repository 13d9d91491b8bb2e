#pragma once

#include "core/bus/amqp/driver.h"
#include "core/bus/sandbox/links.h"
#include "core/bus/sandbox/requests.h"
#include "core/bus/sandbox/transactions.h"

struct pn_session_t;

namespace weir::sandbox {

/// One client's AMQP connection. Owned by the sandbox's thread.
///
/// Whatever it would tell the client about a change waits until the store has committed.
class Peer
{
public:
    struct Surroundings
    {
        Broker &broker;
        const bus::Endpoint &identity;
        bool offersTransactions;
        std::function<void()> requestCommit;
    };

    Peer(std::unique_ptr<QTcpSocket> socket, Surroundings surroundings);
    ~Peer();

    /// The store has committed: answers the client and fills its credit.
    void committed();
    void tick();
    /// Drops the answers that still wait, and says goodbye with the reason.
    void close(const amqp::Condition &reason);
    bool isFinished() const { return m_finished; }

private:
    void letGo(LinkEnd &end);
    void handle(pn_event_t *event);
    void attach(pn_link_t *link);
    void grantSessions();
    void detach(pn_link_t *link, const amqp::Condition &reason);
    void endSession(pn_session_t *session);

    void receive(pn_delivery_t *delivery, LinkEnd &end);
    Ruling<amqp::Outcome> perform(pn_delivery_t *delivery, const LinkEnd &end);
    Ruling<> accept(std::string_view bytes, const LinkEnd &end, const std::string &transaction);
    Ruling<amqp::Outcome> coordinate(std::string_view bytes);
    void reply(const Reply &reply);

    void dispatch(pn_link_t *link, LinkEnd &end);
    void settle(pn_delivery_t *delivery, LinkEnd &end);
    void confirm(const LockToken &token, const amqp::Outcome &outcome);

    Surroundings m_surroundings;
    Broker &m_broker;
    Access m_access;
    Transactions m_transactions;
    std::map<pn_session_t *, SessionState> m_sessions;
    std::map<pn_link_t *, LinkEnd> m_links;
    std::vector<std::function<void()>> m_afterCommit;
    SteadyClock::time_point m_connectedAt = SteadyClock::now();
    bool m_finished = false;
    amqp::Driver m_driver;
};

} // namespace weir::sandbox
