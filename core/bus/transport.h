#pragma once

#include "core/bus/account.h"
#include "core/bus/amqp/outcome.h"
#include "core/bus/capabilities.h"
#include "core/bus/catalog.h"
#include "core/bus/dialect/team_logs.h"
#include "core/bus/source.h"
#include "core/message/message.h"

#include <span>

class QUrl;

namespace weir::bus {

class LogReader;
class Management;
class Sender;

/// All that differs between kinds of bus. Each has one, in its own folder, and the defaults are
/// what AMQP 1.0 alone allows. It has no state, so any thread may call. A call that is given a
/// connection may block.
class Transport
{
public:
    /// Those that know a text or a broker come before those that take any.
    static std::span<const Transport *const> all();

    explicit Transport(const Capabilities &capabilities) : can(capabilities) {}
    virtual ~Transport() = default;

    const Capabilities can;

    // Addresses.

    /// Empty if the text is in none of its forms.
    virtual Result<std::optional<Endpoint>> readEndpoint(const QString &) const { return {}; }
    virtual std::string textOf(const Endpoint &endpoint) const;
    /// What a URL's `dialect` asks for it by.
    virtual std::string dialect() const { return {}; }
    /// Whether it is for a broker that gave this name.
    virtual bool recognises(const std::string & /*product*/, const std::string & /*version*/) const
    {
        return false;
    }
    /// Or for one that has answered AMQP 1.0 with this.
    virtual bool recognisesRefusal(const Error &) const { return false; }
    virtual std::string identityOf(const Endpoint &endpoint) const;
    virtual bool isSandbox(const Endpoint &) const { return false; }
    virtual Result<QUrl> webSocketUrl(const Endpoint &endpoint) const;
    /// The address of a link to an entity or to its dead letters.
    virtual std::string nodeOf(const dialect::Layout &layout, const std::string &address) const;

    // Signing in.

    struct Greeting
    {
        std::string host;
        std::string user; ///< Empty for an anonymous connection.
    };
    virtual Greeting greetingFor(const Endpoint &endpoint) const;
    /// Once the connection is open.
    virtual Result<> signIn(Connection &) const { return {}; }
    /// Before it closes in good order.
    virtual void signOut(Connection &) const {}
    /// Before a link to the address is attached.
    virtual Result<> authorize(Connection &, const std::string & /*address*/) const { return {}; }
    /// For `Account`, which is how others ask for it.
    virtual Result<Login> signInPerson(const Endpoint &, const Invite &,
                                       const std::stop_token &) const
    {
        return fail(ErrorKind::BadInput, "This bus has no sign-in for people.");
    }
    /// For an operator whose sign-in has failed.
    virtual std::string signInAdvice(const Endpoint &endpoint) const;

    // Sending and receiving.

    virtual Result<std::unique_ptr<Sender>> openSender(Connection &connection,
                                                       const std::string &address) const;
    virtual Result<std::unique_ptr<Source>> openSource(Connection &connection,
                                                       const std::string &address, Source::Use use,
                                                       const Source::Handlers &handlers) const;
    /// Once a source is open for consuming: what its messages could lose unnoticed, if anything.
    virtual std::string caveatOnConsuming(const Connection &, const std::string & /*address*/) const
    {
        return {};
    }

    /// It takes no message.
    virtual Result<> checkMayListen(Connection &connection, const std::string &address) const;

    // Entities, and looking into them.

    virtual Result<std::unique_ptr<Catalog>> openCatalog(const Catalog::Access &access) const;
    virtual Result<std::unique_ptr<Management>> openManagement(Connection &connection,
                                                               const std::string &address) const;
    struct QueueState
    {
        std::int64_t ready = 0; ///< Without the messages in consumers' hands.
        std::int64_t consumers = 0;
        bool hasSpareDeliveries = false;
    };
    /// Empty if the bus does not tell. An answer proves that it has all that was sent before.
    virtual Result<std::optional<QueueState>> stateOf(Connection &,
                                                      const std::string & /*address*/) const
    {
        return {};
    }
    /// Fails if holding the queue's messages and letting them go could harm them.
    virtual Result<> checkMayHold(Connection &connection, const std::string &address) const;
    /// What holding them does to the live messages that stay, if anything.
    virtual std::optional<std::string> markOfHolding(Connection &,
                                                     const std::string & /*address*/) const
    {
        return {};
    }

    // A team's logs.

    /// It begins at about that time. Fails with NotFound if the log has not been created.
    virtual Result<std::unique_ptr<LogReader>>
    openLog(Connection &connection, const dialect::TeamLog &log, Timestamp from) const;
    /// Removes what is past its time, where the bus does not see to that.
    virtual Result<> trimLog(Connection &, const dialect::TeamLog &) const { return {}; }

    // Dead letters.

    /// Fails if the bus would delete a message that is dead-lettered from here.
    virtual Result<> checkKeepsDeadLetters(Connection &, const std::string & /*address*/) const
    {
        return {};
    }
    /// Gives a message from a scan the reason, description and source that a peek would show, and a
    /// stand-in for a position. `place` counts the messages before it in the queue.
    virtual void present(Message &, std::int64_t /*place*/) const {}

    // What stands in for positions.

    /// How often it was handed out before, whatever became of it then.
    virtual std::int64_t earlierDeliveries(const Message &message) const;
    struct Baton
    {
        std::string token;
        std::string holder;
    };
    /// More than one are left by a failure in the middle of `replaceBatons`.
    virtual Result<std::vector<Baton>> batonsOf(Connection &, const std::string & /*address*/) const
    {
        return {};
    }
    virtual Result<> replaceBatons(Connection &, const std::string & /*address*/,
                                   const Baton &) const
    {
        return {};
    }

    // Messages and refusals.

    /// Those that the broker adds to a message.
    virtual encoding::Slices annotations() const { return {}; }
    /// How a consumer could tell a copy from this letter, a sentence each.
    virtual std::vector<std::string> differencesOfCopy(Connection &, const Message &) const
    {
        return {};
    }
    /// Fails if the bus could never take the message.
    virtual Result<> checkMessage(const Message &message, std::size_t maxBytes) const;
    /// What means here what `settlement` has made.
    virtual amqp::Outcome translated(amqp::Outcome outcome) const { return outcome; }
    /// The end of a connection, in words for an operator.
    virtual Error explained(Error error) const { return error; }
    enum class Occasion { LinkEnded, CoordinatorRefused };
    virtual ErrorKind meaningOf(const Error &error, Occasion occasion) const;
};

} // namespace weir::bus
