#pragma once

#include "core/bus/dialect/entity.h"
#include "core/bus/endpoint.h"
#include "core/bus/sandbox/faults.h"
#include "core/bus/sandbox/spending.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"
#include "core/support/time.h"

#include <memory>
#include <optional>

namespace weir::sandbox {

/// What clients reach a sandbox by.
const bus::Transport &transport();

struct Options
{
    std::string storePath;
    std::vector<dialect::EntitySettings> entities;
    /// 0 picks a free one. Unset, it is the port of the last run if that is free.
    std::optional<std::uint16_t> port;
    bool offersTransactions = true;
    /// Added to every sequence number, as a partition of a Service Bus entity does.
    std::int64_t sequenceBase = 0;
    /// For locks, transactions and enqueued times. Called on the sandbox's thread.
    Clock clock = now;
    std::shared_ptr<Guarded<Faults>> faults = std::make_shared<Guarded<Faults>>();
    std::shared_ptr<Spending> spending = std::make_shared<Spending>();
};

/// A small, durable Service Bus on loopback, running on a thread of its own until destroyed.
class Sandbox
{
public:
    /// Returns once it listens.
    static Result<std::unique_ptr<Sandbox>> start(Options options);

    const bus::Endpoint &endpoint() const { return m_endpoint; }

private:
    Sandbox() = default;

    bus::Endpoint m_endpoint;
    std::unique_ptr<Worker> m_worker;
};

} // namespace weir::sandbox
