#include "core/bus/plain/transport.h"

#include <QString>

namespace weir::plain {
namespace {

constexpr const char *name = "A plain AMQP 1.0 broker";

class Plain : public bus::Transport
{
public:
    Plain() : Transport({.name = name, .transactions = true, .sendsToSubscriptions = true}) {}

    std::string dialect() const override { return "plain"; }

    bool recognises(const std::string &, const std::string &) const override { return true; }

    // Brokers count in annotations of their own.
    std::int64_t earlierDeliveries(const Message &message) const override
    {
        std::int64_t count = 0;
        for (const Transport *other : all())
            count = std::max(count, other == this ? 0 : other->earlierDeliveries(message));
        return count;
    }

    amqp::Outcome translated(amqp::Outcome outcome) const override
    {
        if (outcome.kind == amqp::Outcome::Kind::Modified)
            outcome.details.clear();
        return outcome;
    }
};

class Unrecognised : public bus::Transport
{
public:
    Unrecognised() : Transport({.name = name, .isAssumed = true, .sendsToSubscriptions = true}) {}

    Result<std::optional<bus::Endpoint>> readEndpoint(const QString &text) const override
    {
        WEIR_ASSIGN(bus::Endpoint endpoint, bus::Endpoint::fromUrl(text));
        endpoint.transport = endpoint.transport ? endpoint.transport : this;
        return endpoint;
    }

    // The greeting comes before the broker's name. Most URLs lead to one that wants this prefix.
    Greeting greetingFor(const bus::Endpoint &endpoint) const override
    {
        return {endpoint.virtualHost.empty() ? endpoint.host : "vhost:" + endpoint.virtualHost,
                endpoint.keyName};
    }
};

} // namespace

const bus::Transport &transport()
{
    static const Plain instance;
    return instance;
}

const bus::Transport &unrecognised()
{
    static const Unrecognised instance;
    return instance;
}

} // namespace weir::plain
