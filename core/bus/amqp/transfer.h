#pragma once

#include "core/message/value.h"
#include <string>
#include <string_view>

struct pn_data_t;
struct pn_delivery_t;
struct pn_link_t;

// Bytes into and out of Proton's C objects.
namespace weir::amqp {

/// Queues one whole message on a sending link.
pn_delivery_t *transfer(pn_link_t *link, std::string_view tag, std::string_view bytes);

/// Whether the last frame of an incoming delivery has come, and its bytes are not yet taken.
bool hasArrived(pn_delivery_t *delivery);
std::string takeBytes(pn_delivery_t *delivery);
std::string_view tagOf(pn_delivery_t *delivery);

std::string encodedFrom(pn_data_t *data);
void decodeInto(pn_data_t *data, std::string_view encoded);

/// Of a link's properties or a terminus's filters, which may be null.
std::optional<Value> entryOf(pn_data_t *map, std::string_view name);
/// Makes this the map's only entry.
void setEntry(pn_data_t *map, const char *name, const Value &value);

} // namespace weir::amqp
