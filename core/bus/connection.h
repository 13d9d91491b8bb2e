#pragma once

#include "core/base/time.h"
#include "core/bus/pending.h"
#include "core/dialect/endpoint.h"

#include <vector>

class QTimer;
struct pn_event_t;
struct pn_session_t;

namespace weir::amqp {
class Driver;
}

namespace weir::bus {

class Link;
class Tokens;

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
    };

    static Result<std::unique_ptr<Connection>> open(const dialect::Endpoint &endpoint,
                                                    const Options &options);
    /// Drops the socket, as a crash would. Call `close` first for an orderly end.
    ~Connection();

    void close();
    const dialect::Endpoint &endpoint() const { return m_endpoint; }
    bool isOpen() const { return !m_failure; }

    /// Gives false if the condition is still unmet after `patience`.
    Result<bool> waitFor(const std::function<bool()> &condition, Milliseconds patience);
    /// Fails if the bus takes longer than a minute.
    Result<> waitUntil(const std::function<bool()> &condition);
    /// After a stop request, lets waits go on for another few seconds.
    void extendGrace() { m_stopDeadline.reset(); }
    /// Writes what is queued, without waiting.
    void flush();

    template<typename T>
    Result<T> await(const Pending<T> &pending)
    {
        WEIR_TRY(waitUntil([&pending] { return pending.ready(); }));
        return pending.result();
    }

    /// Puts a token for the address, and renews it from then on.
    Result<> authorize(const std::string &address);

private:
    friend class Link;

    Connection(dialect::Endpoint endpoint, Options options);

    pn_session_t *sessionFor(const std::string &address);
    void handle(pn_event_t *event);
    void failWith(Error error);
    void keepHouse();
    bool graceIsOver();

    dialect::Endpoint m_endpoint;
    Options m_options;
    std::unique_ptr<amqp::Driver> m_driver;
    std::unique_ptr<QTimer> m_housekeeping;
    pn_session_t *m_entitySession = nullptr;
    pn_session_t *m_tokenSession = nullptr;
    std::vector<Link *> m_links;
    std::unique_ptr<Tokens> m_tokens;
    bool m_opened = false;
    std::optional<Error> m_failure;
    std::optional<SteadyClock::time_point> m_stopDeadline;
};

} // namespace weir::bus
