#pragma once

#include "core/bus/servicebus/atom.h"

// The document that creates an entity.
namespace weir::servicebus {

/// A subscription gets its filter as its first rule, so that it never accepts everything meanwhile.
std::string writeAtomCreation(const EntitySettings &settings, const std::string &baseUrl);
/// Without a path, which is the request's.
Result<EntitySettings> readAtomCreation(const std::string &xml);

/// The entity's entry as the bus gave it, with only its status changed.
Result<std::string> withAvailability(const std::string &entry, Availability availability);
/// The same, with only those settings changed in which `from` and `to` differ.
Result<std::string> withSettings(const std::string &entry, const EntitySettings &from,
                                 const EntitySettings &to, const std::string &baseUrl);

} // namespace weir::servicebus
