#pragma once

#include "core/engine/dedupe/azure_table/account.h"
#include "core/engine/dedupe/azure_table/transaction.h"
#include "core/support/http/way.h"
#include "core/support/json/node.h"
#include "core/support/threads/serial_executor.h"

#include <functional>
#include <optional>
#include <stop_token>

namespace weir::http {
class Client;
}

namespace weir::tables {

using Entity = json::Node;

/// One table of Azure Table Storage. Calls block, from one thread at a time. Each runs its requests
/// side by side, and tries them again for a few seconds while the service is busy or out of reach.
class Table
{
public:
    Table(Account account, std::string name, std::stop_token stop, http::Way way = {});
    ~Table();

    const std::string &name() const { return m_name; }

    /// It is no failure if the table exists.
    Result<> create();
    /// `columns` is a list for $select; empty means all. A missing table has no entities.
    Result<std::vector<std::optional<Entity>>> read(const std::vector<Address> &addresses,
                                                    const std::string &columns = {});
    /// Streams the entities that pass an OData filter. A missing table is NotFound.
    Result<> query(const std::string &filter, const std::string &columns,
                   const std::function<Result<>(const Entity &)> &visit);
    /// For each, the new ETags. None mean that an entity was not as it had been read, which is also
    /// so after a try that went through and lost its answer.
    Result<std::vector<std::vector<std::string>>>
    submit(const std::vector<Transaction> &transactions);

private:
    struct Call;
    struct Reply;

    Result<std::vector<Reply>> perform(const std::vector<Call> &calls);
    std::vector<Result<Reply>> performOnce(const std::vector<const Call *> &calls);
    Failure refusal(const Reply &reply) const;

    Account m_account;
    std::string m_name;
    std::stop_token m_stop;
    http::Way m_way;
    std::unique_ptr<http::Client> m_client;
    SerialExecutor m_thread{"table"}; ///< Sockets belong to one thread, and callers come from many.
};

} // namespace weir::tables
