#pragma once

#include "core/bus/catalog.h"
#include "core/support/result.h"

#include <map>

// An entity as a project file spells it.
namespace weir::project {

/// The keys that its kind has, except the filter, with their values. Text has no quotes.
std::map<std::string, std::string> valuesOf(const dialect::EntitySettings &entity);
/// The entity with these values in place of its own, checked as in a project file. "never", "off"
/// and "none" stand for zero and for no forwarding, and `max_deliveries` may be "unlimited".
Result<dialect::EntitySettings> withValues(const dialect::EntitySettings &entity,
                                           const std::map<std::string, std::string> &changes);
/// Its table, without the keys that have their default. What a project cannot say becomes a
/// comment, and is added to `notes` unless it is among the definition's remarks.
std::string tableOf(const bus::Catalog::Definition &definition,
                    const std::vector<dialect::Rule> &rules, std::vector<std::string> &notes);

} // namespace weir::project
