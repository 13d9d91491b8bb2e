#pragma once

#include "core/bus/endpoint.h"
#include "core/bus/sandbox/options.h"
#include "core/support/threads/worker.h"

namespace weir::sandbox {

/// What clients reach a sandbox by.
const bus::Transport &transport();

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
