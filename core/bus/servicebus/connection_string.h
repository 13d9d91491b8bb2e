#pragma once

#include "core/bus/endpoint.h"

namespace weir::servicebus {

using bus::Endpoint;

/// Any text that is not the URL of another broker is taken for one.
Result<std::optional<Endpoint>> readConnectionString(const QString &text);
std::string connectionStringOf(const Endpoint &endpoint);
/// Of the Atom API, without a slash at its end.
std::string webUrlOf(Endpoint endpoint);

} // namespace weir::servicebus
