#include "core/bus/sandbox/transactions.h"

#include "core/bus/dialect/names.h"
#include "core/support/digest.h"

#include "core/bus/dialect/partition.h"
#include "core/support/text.h"
#include <algorithm>

namespace weir::sandbox {
namespace {

using namespace dialect;

constexpr std::size_t maxOpen = 128;

auto tooManyMessages()
{
    return refuse(condition::quotaExceeded, "A transaction may hold at most {} messages.",
                  limit::messagesPerTransaction);
}

} // namespace

Ruling<std::string> Transactions::declare()
{
    if (m_broker.faults().refusesTransactions(Faults::Refusal::OnDeclare))
        return basicHasNoTransactions();
    if (m_open.size() >= maxOpen)
        std::erase_if(m_open, [this](const auto &entry) {
            return entry.second.deadline && *entry.second.deadline < m_broker.time();
        });
    if (m_open.size() >= maxOpen)
        return refuse(condition::quotaExceeded,
                      "A connection may have at most {} open transactions.", maxOpen);
    return m_open.try_emplace(randomBytes(12)).first->first;
}

Ruling<Transactions::Transaction *> Transactions::find(const std::string &id)
{
    const auto found = m_open.find(id);
    if (found == m_open.end())
        return refuse(condition::transactionUnknown,
                      "The transaction is not open on this connection.");
    if (found->second.deadline && *found->second.deadline < m_broker.time()) {
        m_open.erase(found);
        return refuse(condition::transactionTimedOut,
                      "The transaction took more than {} minutes and was rolled back.",
                      limit::transactionTime.count());
    }
    return &found->second;
}

Ruling<Transactions::Transaction *> Transactions::join(const std::string &id,
                                                       const std::string &scope)
{
    if (m_broker.faults().refusesTransactions(Faults::Refusal::OnSettlement))
        return basicHasNoTransactions();
    WEIR_ASSIGN(Transaction * transaction, find(id));
    if (!transaction->deadline) {
        transaction->deadline = m_broker.time() + limit::transactionTime;
        transaction->scope = scope;
    }
    if (transaction->scope != scope)
        return spansEntities(transaction->scope, scope);
    return transaction;
}

Ruling<> Transactions::keepToOnePartition(Transaction &transaction,
                                          const std::function<std::string()> &keyOf, bool needsKey)
{
    const Entity *scope = m_broker.directory().find(transaction.scope);
    if (!scope || !scope->settings.isPartitioned)
        return {};
    const std::string key = keyOf();
    if (key.empty() && needsKey)
        return refuse(condition::notAllowed,
                      "A send in a transaction on a partitioned entity needs a partition key.");
    if (transaction.partitionKey.value_or(key) != key)
        return refuse(condition::notAllowed, "A transaction cannot span several partitions.");
    transaction.partitionKey = key;
    return {};
}

Ruling<> Transactions::addSend(const std::string &id, const std::string &scope, Entity &to,
                               Message message)
{
    WEIR_ASSIGN(Transaction * transaction, join(id, scope));
    if (transaction->sends.size() >= limit::messagesPerTransaction)
        return tooManyMessages();
    const auto keyOf = [&] {
        return equalIgnoringCase(scope, to.settings.path)
                   ? partitionKeyOf(message)
                   : message.annotation(annotation::viaPartitionKey).value_or(Value()).toText();
    };
    WEIR_TRY(keepToOnePartition(*transaction, keyOf, true));
    transaction->sends.emplace_back(&to, std::move(message));
    return {};
}

Ruling<> Transactions::addSettlement(const std::string &id, const std::string &scope,
                                     Settlement settlement)
{
    WEIR_ASSIGN(Transaction * transaction, join(id, scope));
    std::vector<Settlement> &settlements = transaction->settlements;
    if (settlements.size() >= limit::messagesPerTransaction)
        return tooManyMessages();
    if (std::ranges::find(settlements, settlement.token, &Settlement::token) != settlements.end())
        return refuse(condition::notAllowed, "The transaction settles this message already.");
    const auto keyOf = [&] {
        // A store that has failed gives nothing, and reports that when it commits.
        const auto stored = settlement.place.queue().read(settlement.token.sequence);
        return stored ? partitionKeyOf(presented(*stored)) : std::string();
    };
    WEIR_TRY(keepToOnePartition(*transaction, keyOf, false));
    settlements.push_back(std::move(settlement));
    return {};
}

Ruling<std::vector<Transactions::Settlement>> Transactions::commit(const std::string &id)
{
    WEIR_TRY(find(id));
    Transaction transaction = std::move(m_open.extract(id).mapped());
    for (const auto &[place, token, outcome] : transaction.settlements) {
        if (!m_broker.maySettle(place, token, outcome))
            return refuse(condition::transactionRolledBack,
                          "A lock was lost, so the transaction was rolled back.");
    }
    for (const auto &[entity, message] : transaction.sends) {
        if (entity->isDeleted)
            WEIR_TRY(m_broker.router().checkRoom(*entity));
    }
    // A subscription has a transfer queue, and its topic has none.
    const Place via = transaction.settlements.empty()
                          ? m_broker.find({transaction.scope}).value_or(Place())
                          : transaction.settlements.front().place;
    for (auto &[entity, message] : transaction.sends) {
        if (const Ruling<> room = m_broker.router().checkRoom(*entity);
            !room && via.entity && !via.entity->queues.empty())
            m_broker.router().divert(*via.entity, message, room.error());
        else
            m_broker.router().publish(*entity, std::move(message));
    }
    for (const auto &[place, token, outcome] : transaction.settlements)
        m_broker.settle(place, token, outcome);
    return std::move(transaction.settlements);
}

Ruling<> Transactions::rollBack(const std::string &id)
{
    WEIR_TRY(find(id));
    m_open.erase(id);
    return {};
}

tl::unexpected<amqp::Condition> spansEntities(const std::string &first, const std::string &second)
{
    return refuse(condition::notAllowed,
                  "Local transactions cannot span multiple top-level entities: '{}' and '{}'.",
                  first, second);
}

tl::unexpected<amqp::Condition> basicHasNoTransactions()
{
    return refuse(condition::notAllowed, "The Basic tier has no transactions.");
}

} // namespace weir::sandbox
