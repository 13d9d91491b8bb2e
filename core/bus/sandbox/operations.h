#pragma once

#include "core/bus/amqp/control.h"
#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/broker.h"

// The operations of a `$management` node. Each takes the request's body and gives the reply's.
namespace weir::sandbox::operations {

using Body = Ruling<proton::value>;

template<typename T>
Ruling<T> argument(const proton::value &request, const char *name)
{
    if (std::optional<T> value = amqp::entryAs<T>(request, name))
        return std::move(*value);
    return refuse(dialect::condition::argumentError, "The request needs '{}'.", name);
}

/// Null if there is no such operation.
using Operation = Body (*)(const proton::value &request, Broker &broker, Place place);
Operation onMessages(std::string_view name);
Operation onSessions(std::string_view name);
Operation onRules(std::string_view name);

/// The session that the request names. It must be locked.
Ruling<std::string> lockedSession(const proton::value &request, Broker &broker, Place place);

} // namespace weir::sandbox::operations
