#pragma once

#include "core/engine/stage/stage.h"

#include <set>

namespace weir::engine {

/// A commit does not prove arrival: what a destination cannot take, Service Bus puts into the
/// transfer dead-letter queue of the stage's input. This finds such outputs and sends them on.
/// Owned by the stage's thread, for the life of one connection. Each call blocks.
class DivertedOutputs
{
public:
    DivertedOutputs(const workspace::Workspace &workspace, bus::Route &route, std::stop_token stop);

    /// Before the stage takes anything, so that nothing overtakes them. It fails for as long as a
    /// destination takes no messages. An output that is refused for what it is stays a dead letter.
    Result<> sendOn();
    /// Fails if there are new ones.
    Result<> look();

private:
    using Sequences = std::set<std::int64_t>;

    Result<> browse(const std::function<Result<>(Message &, const std::string &to)> &visit);
    Result<std::vector<Message>> findSendable();
    Result<Sequences> overtakenAmong(const std::vector<Message> &outputs) const;
    Result<Sequences> withdrawKeysOf(const std::vector<Message> &outputs) const;
    Result<std::unique_ptr<bus::Route>> open(bool wantsTransactions) const;
    Result<> move(Sequences wanted, bool wantsTransactions) const;
    Failure destinationIsDown(const std::string &to, std::string_view why) const;

    const workspace::Workspace &m_workspace;
    bus::Route &m_route;
    std::stop_token m_stop;
    std::string m_queue;
    std::unique_ptr<bus::Management> m_management; ///< Null if the bus has no such queue.
    std::int64_t m_next = 0;
    Sequences m_known; ///< In a partitioned queue a new one can have any number.
};

} // namespace weir::engine
