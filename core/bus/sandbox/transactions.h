#pragma once

#include "core/bus/sandbox/broker.h"

namespace weir::sandbox {

/// The open transactions of one connection, with the limits of Service Bus. Their work waits in
/// memory, so a commit is the only step that the store sees.
class Transactions
{
public:
    struct Settlement
    {
        Place place;
        LockToken token;
        amqp::Outcome outcome;
    };

    explicit Transactions(Broker &broker) : m_broker(broker) {}

    Ruling<std::string> declare();
    /// `scope` is the top-level entity through which the operation passes.
    Ruling<> addSend(const std::string &id, const std::string &scope, Entity &to, Message message);
    Ruling<> addSettlement(const std::string &id, const std::string &scope, Settlement settlement);

    /// Gives the settlements that took effect.
    Ruling<std::vector<Settlement>> commit(const std::string &id);
    Ruling<> rollBack(const std::string &id);
    void rollBackAll() { m_open.clear(); }

private:
    struct Transaction
    {
        std::optional<Timestamp> deadline; ///< Runs from the first operation.
        std::string scope;
        std::optional<std::string> partitionKey;
        std::vector<std::pair<Entity *, Message>> sends;
        std::vector<Settlement> settlements;
    };

    Ruling<Transaction *> find(const std::string &id);
    Ruling<Transaction *> join(const std::string &id, const std::string &scope);
    Ruling<> keepToOnePartition(Transaction &transaction, const std::function<std::string()> &keyOf,
                                bool needsKey);

    Broker &m_broker;
    std::map<std::string, Transaction> m_open;
};

tl::unexpected<amqp::Condition> spansEntities(const std::string &first, const std::string &second);

tl::unexpected<amqp::Condition> basicHasNoTransactions();

} // namespace weir::sandbox
