#pragma once

#include "core/message/message.h"

#include <stop_token>

namespace weir::handlers {

enum class FailureKind { Transient, Permanent };

struct HandlerFailure
{
    FailureKind kind = FailureKind::Transient;
    std::string reason;        ///< The kind of fault, in a word: "ValidationFailed".
    std::string description;   ///< For the operator. Never holds a secret.
    Milliseconds retryAfter{}; ///< The least time to wait, if the backend named one.
    bool isOutage = false;     ///< It says that the backend is down, and nothing of the message.
};

/// "Reason: description", of bounded length.
std::string textOf(const HandlerFailure &failure);

/// A handler's verdict. Success is `{}`.
using Handled = tl::expected<void, HandlerFailure>;

/// Trying again cannot help: the message becomes a dead letter at once.
inline auto permanentFailure(std::string reason, std::string description)
{
    return tl::unexpected(
        HandlerFailure{FailureKind::Permanent, std::move(reason), std::move(description)});
}

/// The message comes again after a pause, until its deliveries are used up.
inline auto transientFailure(std::string reason, std::string description,
                             Milliseconds retryAfter = {})
{
    return tl::unexpected(HandlerFailure{FailureKind::Transient, std::move(reason),
                                         std::move(description), retryAfter});
}

/// What a handler may know and do besides reading its message. All that it asks for is held, and
/// happens only if it succeeds.
class HandlerContext
{
public:
    struct Facts
    {
        std::string destination; ///< The consumer's `to`; may be empty.
        std::string idempotencyKey;
        int attempt = 1;
        std::stop_token stop;
    };
    struct Effects
    {
        std::vector<Outgoing> outputs;
        std::optional<std::string> searchText;
    };

    explicit HandlerContext(Facts facts) : m_facts(std::move(facts)) {}

    /// From 1.
    int attempt() const { return m_facts.attempt; }
    /// The same on every attempt at this message, and different for every other.
    const std::string &idempotencyKey() const { return m_facts.idempotencyKey; }
    /// Requested when the time is up or the engine stops. Slow work should watch it.
    const std::stop_token &stop() const { return m_facts.stop; }
    bool hasDestination() const { return !m_facts.destination.empty(); }

    /// To the consumer's `to`. Without one, nothing is sent.
    void publish(Message message)
    {
        if (hasDestination())
            publish(m_facts.destination, std::move(message));
    }
    void publish(std::string entity, Message message)
    {
        m_effects.outputs.push_back({std::move(entity), std::move(message)});
    }
    /// Puts the message into the read model, where this text finds it.
    void index(std::string searchText) { m_effects.searchText = std::move(searchText); }

    Effects takeEffects() { return std::exchange(m_effects, {}); }

private:
    Facts m_facts;
    Effects m_effects;
};

/// The logic behind a queue. Each worker thread has an instance of its own, so it needs no locks.
class Handler
{
public:
    virtual ~Handler() = default;

    virtual Handled handle(const Message &message, HandlerContext &context) = 0;
};

/// A message with this body, and the input's properties, correlation id and session id.
Message followUp(const Message &input, std::string_view body);

} // namespace weir::handlers
