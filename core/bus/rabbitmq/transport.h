#pragma once

#include "core/bus/transport.h"

namespace weir::rabbitmq {

const bus::Transport &transport();

// Its larger parts.
std::unique_ptr<bus::Catalog> makeCatalog(const bus::Catalog::Access &access);
/// By the locations of their bindings.
Result<std::map<std::string, bus::Transport::Baton>> boundBatons(bus::Connection &connection,
                                                                 const std::string &address);
Result<> bindBaton(bus::Connection &connection, const std::string &address,
                   const bus::Transport::Baton &baton);

} // namespace weir::rabbitmq
