#pragma once

#include "core/bus/dialect/entity.h"
#include "core/support/result.h"

namespace weir::servicebus {

using dialect::Availability, dialect::EntityCounts, dialect::EntityKind, dialect::EntitySettings,
    dialect::EntityStatus, dialect::Rule;

// The documents of the Atom management API. `baseUrl` has no slash at its end.
std::string writeAtomFeed(const std::vector<EntityStatus> &entities, const std::string &baseUrl,
                          const std::string &nextPage = {});
std::string writeAtomEntry(const EntityStatus &entity, const std::string &baseUrl);
std::string writeAtomError(int status, const std::string &detail);

std::string writeAtomRules(const std::vector<Rule> &rules, const std::string &subscriptionUrl = {});
std::string writeAtomRule(const Rule &rule, const std::string &subscriptionUrl = {});
std::string writeAtomTier(const std::string &tier);
/// "Basic", "Standard" or "Premium"; empty if it does not say.
std::string readAtomTier(const std::string &xml);
bool hasNextPage(const std::string &xml);
Result<std::vector<Rule>> readAtomRules(const std::string &xml);
/// Each path is the entry's title: a subscription's bare name.
Result<std::vector<EntityStatus>> readAtomFeed(const std::string &xml);
std::string readAtomError(const std::string &xml);

} // namespace weir::servicebus
