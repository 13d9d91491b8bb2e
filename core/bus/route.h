#pragma once

#include "core/bus/connection.h"
#include "core/bus/receiver.h"
#include "core/bus/sending_link.h"

namespace weir::bus {

/// On an output that passes through its input's transfer queue: where it is going.
constexpr const char *destinationAnnotation = "x-weir-to";
/// The condition of an error that ends when the destination takes messages again.
constexpr const char *destinationDown = "weir:destination-down";
/// The condition of an input that cannot be read without a loss. Asking again costs it nothing.
constexpr const char *needsConsent = "weir:needs-consent";

/// Whether a refused send says something about its message, which would be refused again.
bool isAboutTheMessage(const Error &refusal);

/// A connection that receives from one entity and sends to another, in transactions if the bus
/// has them. Each stage has its own, because the bus ties a connection's transactions to the
/// entity that it receives from.
class Route
{
public:
    struct Ends
    {
        std::string from;
        std::string to; ///< May be empty.
        bool wantsTransactions = true;
        bool mayUseTransactions = true; ///< False once the bus is known to have none.
        bool usesSessions = false;
        bool toIsPartitioned = false;
        bool needsSoleUse = false;
        bool picks = false; ///< It takes only some of the messages.
    };

    static Result<std::unique_ptr<Route>> open(std::unique_ptr<Connection> connection,
                                               const Ends &ends);

    /// One that only sends.
    explicit Route(std::unique_ptr<Connection> connection);

    Connection &connection() const { return *m_connection; }
    Receiver &receiver() const { return *m_receiver; }
    Sender &sender() const { return *m_sender; }
    /// To any entity. The first call for one waits for the bus.
    Result<Sender *> senderTo(const std::string &entity);
    /// Rises whenever the bus ends the link of one of those.
    std::size_t lostSenders() const;
    bool wantsTransactions() const { return m_wantsTransactions; }
    bool hasTransactions() const { return m_coordinator != nullptr; }
    /// Whether what a destination cannot take lands in the input's transfer dead-letter queue.
    bool mayDivert() const { return hasTransactions() && m_connection->capabilities().sessions; }
    Result<> health() const;

    /// So that it can be sent on if it is diverted.
    void markOutput(Outgoing &output) const;

    /// For a route that was opened without. Its transactions can span entities only by send-via.
    Result<> openCoordinator();
    /// Without transactions the id is empty, and committing does nothing.
    Answer declare();
    Answer commit(const std::string &transaction) { return discharge(transaction, true); }
    Answer rollBack(const std::string &transaction) { return discharge(transaction, false); }

    /// Rolls back what is open, gives back every locked message and closes the connection.
    void close();

private:
    Answer discharge(const std::string &transaction, bool commits);

    std::unique_ptr<Connection> m_connection;
    std::unique_ptr<SendingLink> m_coordinator;
    std::unique_ptr<Receiver> m_receiver;
    std::unique_ptr<Sender> m_sender;
    std::map<std::string, std::unique_ptr<Sender>> m_otherSenders;
    std::size_t m_replacedSenders = 0;
    std::vector<Answer> m_declared;
    bool m_wantsTransactions = true;
};

} // namespace weir::bus
