#pragma once

#include "core/bus/endpoint.h"
#include "core/support/threads/future.h"
#include "core/support/time.h"

#include "core/bus/budget.h"
#include "core/bus/capabilities.h"
#include "core/bus/dialect/layout.h"
#include "core/support/threads/guarded.h"
#include <any>
#include <list>
#include <set>
#include <vector>

class QTimer;
struct pn_event_t;
struct pn_session_t;

namespace weir::amqp {
class Driver;
struct Condition;
} // namespace weir::amqp

namespace weir::bus {

class Link;
class Management;

/// Why messages are held. Where holding them leaves a mark, a look is refused sooner than a move or
/// a purge that an operator has asked for.
enum class Purpose { Looking, Taking };

/// One connection to a bus, owned by the worker thread that opened it.
///
/// Calls block, and while they wait they run the thread's event loop, so that replies arrive and
/// locks and tokens are renewed. Links must be destroyed before their connection.
class Connection
{
public:
    struct Options
    {
        /// After a stop request, waits go on for a few seconds, to finish what was begun.
        std::stop_token stop;
        Milliseconds tokenLifetime = std::chrono::hours(1);
        std::shared_ptr<Budget> budget = std::make_shared<Budget>();
        std::shared_ptr<const dialect::Layout> layout = std::make_shared<dialect::Layout>();
        /// What a transport has found out about queues, for later connections to the same bus.
        std::shared_ptr<Guarded<std::set<std::string>>> findings =
            std::make_shared<Guarded<std::set<std::string>>>();
        Clock clock = now;
        Milliseconds idleTimeout = std::chrono::minutes(1); ///< So long may the bus be silent.
    };

    static Result<std::unique_ptr<Connection>> open(const Endpoint &endpoint,
                                                    const Options &options);
    /// Drops the socket, as a crash would. Call `close` first for an orderly end.
    ~Connection();

    void close();
    /// The first reason stands.
    void failWith(Error error);
    const Endpoint &endpoint() const { return m_endpoint; }
    const Options &options() const { return m_options; }
    bool isOpen() const { return !m_failure; }
    Result<> health() const { return m_failure ? Failure(*m_failure) : Result<>(); }
    const Transport &transport() const { return *m_endpoint.transport; }
    const Capabilities &capabilities() const;
    Purpose purpose() const { return m_purpose; }
    void setPurpose(Purpose purpose) { m_purpose = purpose; }
    /// What the transport keeps for this connection.
    std::any &transportState() { return m_transportState; }
    /// The broker's name and version, if it gave them.
    const std::string &product() const { return m_product; }
    void noteProduct(const std::string &name, const std::string &version);
    /// The address on the wire.
    std::string nodeOf(const std::string &address) const;
    /// By address, those that the transport had to ask the broker for.
    std::map<std::string, std::string> &foundNodes() { return m_foundNodes; }
    Result<std::unique_ptr<Management>> openManagement(const std::string &address);
    const dialect::Layout &layout() const { return *m_options.layout; }

    /// How long it took to open: a few round trips.
    Milliseconds handshakeTime() const { return m_handshakeTime; }
    /// The entity that its transactions pass through, if they span entities. Only the links of its
    /// first AMQP session do that unasked.
    const std::string &via() const { return m_via; }
    /// How many more links that AMQP session takes.
    std::size_t roomForLinks() const;

    /// Gives false if the condition is still unmet after `timeout`.
    Result<bool> waitFor(const std::function<bool()> &condition, Milliseconds timeout);
    /// Fails if the bus takes longer than a minute.
    Result<> waitUntil(const std::function<bool()> &condition);
    /// For the first answer on a new socket. Its failure names the bus.
    Result<> awaitOpening(const std::function<bool()> &isOpened);
    /// After a stop request, lets waits go on for another few seconds.
    void extendGrace() { m_stopDeadline.reset(); }
    /// Writes what is queued, without waiting.
    void flush();

    template<typename T>
    Result<T> await(const Future<T> &pending)
    {
        WEIR_TRY(waitUntil([&pending] { return pending.ready(); }));
        return pending.result();
    }

    Result<> authorize(const std::string &address);

    const Budget &budget() const { return *m_options.budget; }
    void spend(std::int64_t credits) { m_readyAt = m_options.budget->spend(credits); }
    bool maySpend() const { return budget().waitFor(m_readyAt).count() == 0; }
    Result<> awaitBudget();
    void noteThrottling() { m_options.budget->noteThrottling(); }

    /// For the bus's refusal of a transfer or a settlement. Gives its error.
    Error noteRefusal(const amqp::Condition &condition, bool inTransaction);
    /// A refusal that was not about its message: throttling, or an objection to transactions.
    /// Work in hand is then better given back and begun again.
    const std::optional<Error> &setback() const { return m_setback; }

    /// They run before each write, and so at least ten times a second. None may wait.
    std::list<std::function<void()>> &chores() { return m_chores; }

private:
    friend class Link;

    Connection(Endpoint endpoint, Options options);
    Result<> greet();
    void recogniseBroker();

    pn_session_t *sessionFor(const std::string &address);
    void handle(pn_event_t *event);
    void keepHouse();
    bool graceIsOver();

    Endpoint m_endpoint;
    Options m_options;
    std::unique_ptr<amqp::Driver> m_driver; ///< Null on a bus without AMQP 1.0.
    std::unique_ptr<QTimer> m_housekeeping;
    std::vector<pn_session_t *> m_entitySessions;
    pn_session_t *m_tokenSession = nullptr;
    std::vector<Link *> m_links;
    std::list<std::function<void()>> m_chores;
    Purpose m_purpose = Purpose::Looking;
    std::any m_transportState;
    std::map<std::string, std::string> m_foundNodes;
    std::string m_product;
    Milliseconds m_handshakeTime{};
    bool m_beganWithCoordinator = false;
    std::string m_via;
    Budget::Time m_readyAt;
    SteadyClock::duration m_clockOffset; ///< Between wall and steady time. It jumps after a sleep.
    std::optional<Error> m_setback;
    bool m_opened = false;
    std::optional<Error> m_failure;
    std::optional<SteadyClock::time_point> m_stopDeadline;
};

} // namespace weir::bus
