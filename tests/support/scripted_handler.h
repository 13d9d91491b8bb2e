#pragma once

#include "core/handlers/handler.h"
#include "core/support/threads/guarded.h"
#include "tests/support/bus_probe.h"
#include <atomic>

namespace weir::testing {

/// While it lives, it is what the handler "script" of a project does. Any thread may call.
class Script
{
public:
    using Action = std::function<handlers::Handled(const Message &, handlers::HandlerContext &)>;

    explicit Script(Action action);

    /// The body of each message that it was called with, in order.
    Texts calls() const { return m_calls->copy(); }

private:
    std::shared_ptr<Guarded<Texts>> m_calls = std::make_shared<Guarded<Texts>>();
};

/// Publishes the message as it is.
handlers::Handled echo(const Message &message, handlers::HandlerContext &context);

/// A script that keeps each call waiting until it is opened, or the handler is told to stop.
struct Gate
{
    std::atomic<bool> isOpen = false;
    Script script{[this](const Message &message, handlers::HandlerContext &context) {
        while (!isOpen && sleepFor(Milliseconds(2), context.stop())) {
        }
        return echo(message, context);
    }};
};

/// A project with the consumer "c" from the queue "in" to the queue "out". Unless the settings say
/// otherwise, its handler is the script and it does not back off.
std::string consumerProject(const std::string &settings = {},
                            const std::string &inputSettings = "max_deliveries = 3");

std::vector<Message> withBodies(const Texts &bodies);
/// "0", "1" and so on.
Texts numbers(int count);
Texts sorted(Texts texts);

} // namespace weir::testing
